// Package decision holds what the hook's deciders work on while they answer one event.
//
// A decider is a function that takes a [Decision]. It reads the event, the record and the facts,
// and changes only the Decision. It may be run twice, so whatever else must change is an [Effect].
package decision

import (
	"slices"
	"time"

	"marchas/internal/gear"
	"marchas/internal/hook/event"
	"marchas/internal/hook/facts"
	"marchas/internal/hook/session"
	"marchas/internal/sys/store"
)

// mostReported bounds the memory of notices that are given once.
const mostReported = 40

// Decision is the answer to one event, in the making.
type Decision struct {
	Event *event.Common
	Facts *facts.Facts
	Now   time.Time

	// Record is the session's, as it is to be saved.
	Record session.Record
	// AgentPrompt is the active agent's, once it has been read or made anew.
	AgentPrompt *session.AgentPrompt
	// Sandbox is what the kernel must do for the shell command, if it runs.
	Sandbox Sandbox
	Answer  event.Answer
	Effects []Effect
}

// Effect is work on the world. It runs once, after the decision is saved, and its result joins the answer.
type Effect func(answer *event.Answer)

// Sandbox is how much a shell command needs the kernel's sandbox. A later one is stricter.
type Sandbox int

// The needs.
const (
	NoSandbox         Sandbox = iota
	SandboxIfPossible         // where the kernel and the host allow
	SandboxRequired           // or else refused
	SandboxWithTmp            // with a /tmp of its own, or else refused
	SandboxIsolated           // with no network, signals or sockets, or else refused
)

// Session is the id of the event's session.
func (d *Decision) Session() session.ID { return session.ID(d.Event.SessionID) }

// Then adds an effect.
func (d *Decision) Then(effect Effect) { d.Effects = append(d.Effects, effect) }

// ToUserOnce gives a notice unless this session has had it.
func (d *Decision) ToUserOnce(notice string) {
	if d.NoteTold(notice) {
		d.Answer.ToUser(notice)
	}
}

// NoteTold keeps [Decision.ToUserOnce] from repeating a notice, and reports whether it is new to this session.
func (d *Decision) NoteTold(notice string) (isNew bool) {
	digest := session.Digest(notice)
	if notice == "" || slices.Contains(d.Record.Reported, digest) {
		return false
	}
	d.Record.Reported = store.AppendKeeping(d.Record.Reported, digest, mostReported)
	return true
}

// Submit has the host send the prompt that came with a command, if there is one.
func (d *Decision) Submit(prompt string) {
	switch {
	case prompt == "":
	case d.Event.HeldBack:
		d.Answer.Reply("Your prompt was not sent, since only a plugin module can do that. Send it by itself:\n" + prompt)
	default:
		d.Answer.Submit = prompt
	}
}

// RequirePerson reports whether the person gave the command, and otherwise replies that only they do what it asks.
func (d *Decision) RequirePerson(does string) bool {
	if !d.Event.ByPerson {
		d.Answer.Reply("Nothing changed: only the person " + does + ".")
	}
	return d.Event.ByPerson
}

// Stamp gives the record what every stored one has, so that the session no longer counts as new.
func (d *Decision) Stamp() {
	record, isNew := &d.Record, !d.Record.Exists()
	if isNew {
		record.Gear = gear.Medium
	}
	if record.Host != "" {
		return
	}
	record.Host, record.Cwd = d.Event.Host.Name, d.Event.Cwd
	// A record that was only a gear's name has no date, and keeps having none.
	if isNew && record.ShiftedAt.IsZero() {
		record.CreatedAt = d.Now.UTC().Truncate(time.Second)
	}
}
