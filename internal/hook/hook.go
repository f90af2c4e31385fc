// Package hook answers one event. Start with [Handle], then step.go and toolcall.go.
//
// # The path of an event
//
// Package event has decoded it. The function for its type lists the deciders in order. [onRecord] loads
// the session's record, lets them decide on a copy, and saves that if it changed; autohook.OnRun does
// the same with the session's run. Then the effects run, and package event encodes the answer.
//
// The deciders are in one package for each subject: gearhook, budgethook, agenthook, readonlyhook, planhook,
// vxhook, autohook and conversation. They read the world through package facts alone.
//
// # Failure
//
// Gears fail open: the request leaves as it was, and the person gets one notice. Guards fail closed:
// while a session has a restriction file or a run, a tool call that can't be judged is refused.
package hook

import (
	"fmt"

	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/autohook"
	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/conversation"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/facts"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/planhook"
	"marchas/internal/hook/readonlyhook"
	"marchas/internal/hook/vxhook"
	"marchas/internal/sys/clock"
)

// Handle answers an event.
func Handle(ev event.Event) event.Answer { return handle(newDecision(ev.Shared()), ev) }

func handle(d *decision.Decision, ev event.Event) (answer event.Answer) {
	defer func() {
		if cause := recover(); cause != nil {
			answer = afterCrash(d, ev, cause)
		}
	}()
	decide(d, ev)
	vxhook.NoteActivity(d, ev)
	for _, effect := range d.Effects {
		effect(&d.Answer)
	}
	show(d, ev)
	briefCommandHooks(d, ev)
	return d.Answer
}

func newDecision(ev *event.Common) *decision.Decision {
	now := clock.Now()
	return &decision.Decision{Event: ev, Facts: facts.OnDisk(ev, now), Now: now}
}

func decide(d *decision.Decision, ev event.Event) {
	switch ev := ev.(type) {
	case *event.Step:
		step(d, ev)
	case *event.Usage:
		response(d, ev)
	case *event.SideRequest:
		onRecord(d, func() { d.Answer.Halt = budgethook.Stopped(d).Notice })
	case *event.ToolCall:
		toolCall(d, ev)
	case *event.PermissionRequest:
		permissionRequest(d, ev)
	case *event.ToolList:
		onRecord(d, func() { agenthook.ListTools(d, ev) })
	case *event.ToolHints:
		onRecord(d, func() { readonlyhook.NoteHints(d, ev) })

	case *event.Command:
		command(d, ev)
	case *event.CommandOutput:
		onRecord(d, func() { gearhook.ReadEffortOutput(d, ev) })
	case *event.Ultracode:
		onRecord(d, func() { gearhook.FollowUltracode(d, ev) })
	case *event.Autonomy:
		onRecord(d, func() { d.Answer.ToUser(gearhook.RunWarning(d)) })

	case *event.Prompt:
		prompt(d, ev)
	case *event.Typed:
		autohook.Typed(d, ev)
	case *event.Refresh:
		refresh(d, ev)
	case *event.DialogOver:
		autohook.OnRun(d, autohook.DialogOver)

	case *event.PlanFile:
		onRecord(d, func() { planhook.NoteFile(d, ev) })
	case *event.PlanAnswered:
		onRecord(d, func() { planhook.Withdraw(d) })
	case *event.PlanAccepted:
		handOver(d, func() bool { return planhook.Approve(d, ev) })
	case *event.TurnStart:
		turnStart(d, ev)

	case *event.SubagentStart:
		onRecord(d, func() { agenthook.StartSubagent(d) })
	case *event.SubagentStop:
		onRecord(d, func() { d.Record.Subagents.Stop(ev.AgentID) })
		readonlyhook.EndTurn(d)

	case *event.Stop:
		stop(d, ev)
	case *event.StopFailure:
		autohook.OnRun(d, autohook.FailTurn(ev))
		readonlyhook.EndTurn(d)
	case *event.Interrupt:
		autohook.OnRun(d, autohook.Pause)
		turnEnd(d)
	case *event.TurnOver:
		autohook.OnRun(d, autohook.TurnOver)
	case *event.TurnEnd:
		turnEnd(d)

	case *event.SessionStart:
		sessionStart(d)
	case *event.SessionLoad:
		onRecord(d, func() { conversation.Load(d, ev) })
	case *event.Rejoin:
		autohook.OnRun(d, autohook.Attach)
	case *event.PreCompact:
		beforeCompaction(d)
	case *event.SessionEnd:
		sessionEnd(d, ev)
	}
}

// afterCrash forgets what was decided, since it may be half done.
func afterCrash(d *decision.Decision, ev event.Event, cause any) (answer event.Answer) {
	_, isCall := ev.(*event.ToolCall)
	if isCall && (d.Facts.HasRestrictionFile(d.Session()) || d.Facts.InRun()) {
		answer.Refuse(fmt.Sprintf("marchas failed (%v), so this restricted session's call is refused.", cause))
	} else {
		answer.ToUser(fmt.Sprintf("marchas failed on %s (%v) and changed nothing.", d.Event.Name, cause))
	}
	return answer
}
