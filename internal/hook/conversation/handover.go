package conversation

import (
	"time"

	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
)

// handoverLife is how long a handover counts. An older one is of a process whose id was reused.
const handoverLife = time.Hour

// End leaves word for the session that replaces this one in the same process.
func End(d *decision.Decision, ev *event.SessionEnd) {
	if ev.Next != event.Cleared && ev.Next != event.Resumed {
		return
	}
	ended := session.Ended{At: d.Now, Subagents: d.Record.Subagents.Restricted()}
	if ev.Next == event.Cleared && d.Record.Restricted() {
		ended.Agent = d.Record.Agent
	}
	if ev.Next == event.Cleared && ev.Host.ClearKeepsSelection {
		ended.UserModel = d.Record.UserModel
	}
	if ev.Next == event.Cleared && d.Record.Planning.Offered {
		ended.Planning = session.Planning{KeptBy: d.Record.Planning.KeptBy, Successor: agenthook.Successor(d)}
	}
	if ended.Agent != "" || ended.Planning.Successor != "" || len(ended.Subagents) > 0 || ended.UserModel.Model != "" {
		d.Then(func(answer *event.Answer) { answer.Logf("handover: %v", handoverFile(d).Save(ended)) })
	}
}

// acceptHandover is the new session's start taking over, which uses the handover up.
func acceptHandover(d *decision.Decision) {
	ended, ok := takeOver(d)
	if !ok {
		return
	}
	if ended.Planning.Successor != "" {
		d.Record.Planning = ended.Planning
	}
	if ended.Agent != "" && ended.Agent != d.Record.Agent { // default_agent may have brought it back
		tellEnded(d, ended.Agent, "this is a new session")
	}
	d.Then(func(*event.Answer) { _ = handoverFile(d).Remove() }) // at worst the person is told twice
}

// takeOver takes on what the session before this one in the process left, and reports whether it left anything.
func takeOver(d *decision.Decision) (session.Ended, bool) {
	ended, err := d.Facts.Handover()
	if err != nil || d.Now.Sub(ended.At).Abs() > handoverLife {
		return session.Ended{}, false
	}
	for _, subagent := range ended.Subagents {
		d.Record.Subagents.Start(subagent.ID, subagent.Roles, d.Now)
	}
	if ended.UserModel.Model != "" {
		d.Record.UserModel = ended.UserModel
	}
	return ended, true
}

func handoverFile(d *decision.Decision) session.Note {
	return session.Handover(d.Event.HostPID, d.Event.ProjectDir)
}
