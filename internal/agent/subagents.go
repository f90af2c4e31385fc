package agent

import (
	"slices"
	"time"
)

const (
	// mostSubagents bounds the record. The oldest that has stopped is forgotten first.
	mostSubagents = 100
	// spawnWait is how long a subagent that was asked for may take to start.
	spawnWait = 10 * time.Minute
)

// Subagents remembers the roles under which Claude Code's subagents started,
// so that they hold after the session has switched to another agent.
type Subagents struct {
	Known []Subagent `json:"known,omitempty"`
	// The host does not say who started a subagent. So while a restricted subagent's child is expected,
	// each one that starts is restricted, and the starts that others asked for are counted off first.
	Expected           []Role    `json:"expected,omitempty"`
	ExpectedRestricted int       `json:"expected_held,omitempty"`
	ExpectedFree       int       `json:"expected_free,omitempty"`
	ExpectedUntil      time.Time `json:"expected_until,omitzero"`
}

// Subagent is one subagent and the roles that restrict it, if any.
type Subagent struct {
	ID      string `json:"id"`
	Roles   []Role `json:"roles,omitempty"`
	Stopped bool   `json:"stopped,omitempty"`
	// OwnModel is true if its agent's file names a model.
	OwnModel bool `json:"own_model,omitempty"`
}

// NoteOwnModel notes that a subagent which has started runs on its own model.
func (s *Subagents) NoteOwnModel(id string) {
	if at := s.index(id); at >= 0 {
		s.Known = slices.Clone(s.Known)
		s.Known[at].OwnModel = true
	}
}

// HasOwnModel reports whether a subagent is known to run on its own model.
func (s Subagents) HasOwnModel(id string) bool {
	at := s.index(id)
	return at >= 0 && s.Known[at].OwnModel
}

// Roles returns the roles that restrict a subagent, and whether it has been seen before.
func (s Subagents) Roles(id string) ([]Role, bool) {
	if at := s.index(id); at >= 0 {
		return s.Known[at].Roles, true
	}
	return nil, false
}

// Restricted lists the restricted subagents that are running.
func (s Subagents) Restricted() []Subagent {
	return slices.DeleteFunc(slices.Clone(s.Known), func(known Subagent) bool { return len(known.Roles) == 0 || known.Stopped })
}

// AnyRestricted reports whether a restricted subagent is running.
func (s Subagents) AnyRestricted() bool { return len(s.Restricted()) > 0 }

// Start notes that a subagent runs under roles. One that is resumed keeps those that it had.
func (s *Subagents) Start(id string, roles []Role, now time.Time) {
	had, resumed := s.Roles(id)
	if !resumed {
		had = s.countOff(now)
	}
	known := slices.DeleteFunc(slices.Clone(s.Known), func(known Subagent) bool { return known.ID == id })
	if len(known) >= mostSubagents {
		if at := slices.IndexFunc(known, func(known Subagent) bool { return known.Stopped || len(known.Roles) == 0 }); at >= 0 {
			known = slices.Delete(known, at, at+1)
		}
	}
	s.Known = slices.Concat(known, []Subagent{{ID: id, Roles: merged(had, roles)}})
}

// Stop notes that a subagent has stopped. A restricted one is remembered, since it can be woken.
func (s *Subagents) Stop(id string) {
	at := s.index(id)
	if at < 0 {
		return
	}
	s.Known = slices.Clone(s.Known)
	if s.Known[at].Stopped = true; len(s.Known[at].Roles) == 0 {
		s.Known = slices.Delete(s.Known, at, at+1)
	}
}

// StopAll notes that the host's process is a new one, in which no earlier subagent runs.
func (s *Subagents) StopAll() {
	for _, known := range s.Known {
		s.Stop(known.ID)
	}
}

// Expect notes a call that will start a subagent, made by a caller whom roles restrict.
func (s *Subagents) Expect(roles []Role, now time.Time) {
	s.expire(now)
	switch {
	case len(roles) > 0:
		s.Expected, s.ExpectedRestricted, s.ExpectedUntil = merged(s.Expected, roles), s.ExpectedRestricted+1, now.Add(spawnWait)
	case s.ExpectedRestricted > 0:
		s.ExpectedFree++
	}
}

func (s *Subagents) countOff(now time.Time) []Role {
	s.expire(now)
	roles := s.Expected
	switch {
	case s.ExpectedFree > 0:
		s.ExpectedFree--
	case s.ExpectedRestricted > 1:
		s.ExpectedRestricted--
	default:
		*s = Subagents{Known: s.Known}
	}
	return roles
}

func (s *Subagents) expire(now time.Time) {
	if now.After(s.ExpectedUntil) {
		*s = Subagents{Known: s.Known}
	}
}

func (s Subagents) index(id string) int {
	return slices.IndexFunc(s.Known, func(known Subagent) bool { return known.ID == id })
}

// merged is a and the restricting roles of b that a does not name.
func merged(a, b []Role) []Role {
	for _, role := range b {
		if role.Restricts() && !slices.ContainsFunc(a, role.Same) {
			a = append(slices.Clip(a), role)
		}
	}
	return a
}
