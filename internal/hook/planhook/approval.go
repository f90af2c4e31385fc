// Package planhook keeps a planner's latest plan, and hands the session to the next agent when the person approves it.
//
// An approval is the host's plan tool succeeding after the host has asked the person. A call that a
// rule or another hook let through was never asked about, and changes nothing.
package planhook

import (
	"strings"

	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
)

// NoteFile remembers the one file that plan mode may write outside the host's own folder.
func NoteFile(d *decision.Decision, ev *event.PlanFile) {
	if !ev.InSubagent() && ev.ByPerson {
		d.Record.Planning.File = ev.Path
	}
}

// Propose keeps the plan that the model is about to put forward, whatever the person will say to it.
func Propose(d *decision.Decision, ev *event.ToolCall) {
	if ev.ProposesPlan() && !d.Answer.Refused() && plans(d) {
		d.Record.Planning.Offered = false
		keep(d, session.Plan{Text: ev.Call.Arg("plan"), Offered: true})
	}
}

// Offer notes that the host is asking the person about the plan.
func Offer(d *decision.Decision) {
	personIsThere := d.Event.Attended || d.Event.HasAdapter // an adapter says so if a hook answers instead
	if personIsThere && plans(d) && rival(d) == "" {
		d.Record.Planning.Offered = true
	}
}

// rival names the file of a hook whose approval could not be told from the person's, or is "".
// A managed host does not show the adapter who answered.
func rival(d *decision.Decision) string {
	if !d.Event.Managed {
		return ""
	}
	return d.Facts.PlanHook()
}

// Withdraw notes that no approval can come of the plan that was last put forward.
func Withdraw(d *decision.Decision) {
	d.Record.Planning.Offered, d.Record.Planning.Successor = false, ""
}

// Approve hands the session on, and reports whether the agent has changed.
func Approve(d *decision.Decision, ev *event.PlanAccepted) (switched bool) {
	wasOffered := d.Record.Planning.Offered
	switch {
	case ev.InSubagent():
		return false
	case wasOffered && plans(d):
		Withdraw(d)
		keep(d, session.Plan{Text: ev.Plan, Offered: true}) // the person may have edited it
		return agenthook.HandTo(d, agenthook.Successor(d))
	case plans(d) && rival(d) != "":
		d.Answer.ToUser("A managed " + ev.Host.Title + " does not say whether you or the PermissionRequest hook in " + rival(d) +
			" approved the plan, so agent " + d.Record.Agent + " stays. /agent " + agenthook.Successor(d) + " carries the plan out.")
	case plans(d):
		d.Answer.ToUser("Plan mode has ended without your approval, so agent " + d.Record.Agent + " stays. /agent " + agenthook.Successor(d) + " carries the plan out.")
	case d.Record.Active.ReadOnly:
		d.Answer.ToUser("Agent " + d.Record.Agent + " stays read-only. /agent build carries the plan out; \"handoff: build\" in the agent's file would switch by itself.")
	}
	return false
}

// StartTurn covers the approval that also clears the context. The old session sees only a rejection;
// the host then starts the new one's first turn by itself, with no prompt before it.
func StartTurn(d *decision.Decision, ev *event.TurnStart) (switched bool) {
	successor, opening := d.Record.Planning.Successor, ev.Host.PlanMode.FreshStart
	if successor == "" || ev.InSubagent() {
		return false
	}
	Withdraw(d)
	return opening != "" && strings.HasPrefix(ev.Text, opening) && agenthook.HandTo(d, successor)
}
