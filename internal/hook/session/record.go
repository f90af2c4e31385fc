// Package session keeps what marchas knows of each of a host's sessions. Start with [Record].
package session

import (
	"strings"
	"time"

	"marchas/internal/agent"
	"marchas/internal/gear"
	"marchas/internal/host/effort"
)

// Lifetime is how long a record lasts after the last shift or switch.
const Lifetime = 30 * 24 * time.Hour

// Names for the two embedded states, which share one.
type (
	// Gears is the session's gear.
	Gears = gear.State
	// Agents is the session's agent.
	Agents = agent.State
)

// Record is one session. Nothing in it is changed in place, so a copy is a snapshot.
type Record struct {
	Gears
	ShiftedAt time.Time `json:"shifted_at,omitzero"` // the last shift or switch
	CreatedAt time.Time `json:"created_at,omitzero"`
	Agents
	Host string `json:"host,omitempty"`
	Cwd  string `json:"cwd,omitempty"`
	// Levels are those of the session's model, if the host lists them.
	Levels []effort.Level `json:"levels,omitempty"`
	// Virtual is true while the session's model is only a router.
	Virtual bool `json:"virtual,omitempty"`
	// GearModels are the gears' models as the host takes them, where only some events list the host's.
	GearModels map[string]string `json:"gear_models,omitempty"`
	// SelectedFor is the gear's model, or "", for which the adapter last set the session's model.
	SelectedFor string `json:"selected_for,omitempty"`
	// LastSent is what the last main request went with, and so what the prompt cache is good for.
	LastSent Sent `json:"last_sent,omitzero"`
	// ShiftedMidTurn is true from a budget's shift, or the end of one prompt's gear in a run, until the next prompt or request.
	ShiftedMidTurn bool `json:"shifted_mid_turn,omitempty"`
	// Restarting is true from a turn that was ended to let a new gear take effect until it goes on.
	Restarting bool `json:"restarting,omitempty"`
	// Told is what the conversation holds.
	Told Told `json:"told,omitzero"`
	// Compacting is true from PreCompact until the posture is back.
	Compacting bool `json:"compacting,omitempty"`
	// StartUnreported is true from a start at which it was not known whether an adapter runs, until the first prompt.
	StartUnreported bool `json:"start_unreported,omitempty"`
	// ParentUnknown is true in a fork that has not found its parent yet.
	ParentUnknown bool `json:"orphan,omitempty"`
	// EffortUnchecked is true after a shift made before the session's level was known.
	EffortUnchecked bool           `json:"unweighed,omitempty"`
	Ultracode       gear.Ultracode `json:"ultracode,omitempty"`
	// StartedAs is the last MARCHAS_AGENT that applied, so that the same value does not undo a later switch.
	StartedAs string `json:"started_as,omitempty"`
	// RunsAs is the agent that Claude Code itself runs as (claude --agent).
	RunsAs agent.Role `json:"runs_as,omitzero"`
	// ReadOnlyTools are the MCP tools that declare readOnlyHint, as far as a restricted session has heard.
	ReadOnlyTools []string `json:"read_only_tools,omitempty"`
	// Planning is where the session stands with its plan.
	Planning Planning `json:"planning,omitzero"`
	Budget   Budget   `json:"budget,omitzero"`
	// Reported is a digest of each notice that is given only once.
	Reported []string `json:"reported,omitempty"`
}

// Sent is the model and the effort of a request.
type Sent struct {
	Model  string       `json:"model,omitempty"`
	Effort effort.Level `json:"effort,omitempty"`
}

// Exists reports whether the record was ever stored.
func (r Record) Exists() bool { return r.Gear != "" }

// Guarded reports whether any tool call of the session is under a restriction, and so needs the restriction file.
func (r Record) Guarded() bool {
	return r.Restricted() || r.RunsAs.ReadOnly || r.Subagents.AnyRestricted()
}

// Expired reports whether the record's time is up. A legacy record has no date, and never expires.
func (r Record) Expired(now time.Time) bool {
	since := r.ShiftedAt
	if since.IsZero() {
		since = r.CreatedAt
	}
	return !since.IsZero() && now.Sub(since) > Lifetime
}

// Touch restarts the record's lifetime.
func (r *Record) Touch(now time.Time) { r.ShiftedAt = now.UTC().Truncate(time.Second) }

// ForkOf is r carrying on from parent. A shift or a switch that the person has made in r already stands.
func (r Record) ForkOf(parent Record, now time.Time) Record {
	if !r.Shifted {
		r.Gears = parent.Gears
		r.Loans = gear.Loans{}
	}
	// MARCHAS_AGENT has had its say if the parent started with it too.
	if !r.Chosen || (r.StartedAs != "" && r.StartedAs == parent.StartedAs) {
		running := r.Subagents
		r.Agents, r.StartedAs = parent.Agents, parent.StartedAs
		r.Subagents = running
	}
	r.UserModel, r.ToolChanges, r.Reported, r.ParentUnknown = parent.UserModel, parent.ToolChanges, parent.Reported, false
	if r.Budget.Limit == 0 && !r.Budget.Off {
		r.Budget.Limit = parent.Budget.Limit // the fork spends from zero
	}
	r.Planning.KeptBy, r.Planning.Compacted = parent.Planning.KeptBy, parent.Planning.Compacted
	if r.CreatedAt.IsZero() {
		r.CreatedAt = now.UTC().Truncate(time.Second)
	}
	if !parent.ShiftedAt.IsZero() {
		r.Touch(now)
	}
	return r
}

// UnmarshalLegacy reads a record that is only a gear's name, bare or as a JSON string.
func (r *Record) UnmarshalLegacy(data []byte) bool {
	g, ok := gear.BuiltIn().Find(strings.TrimSpace(strings.Trim(string(data), `"`)))
	r.Gear = g.Name
	return ok
}
