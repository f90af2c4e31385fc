package vxhook

import (
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/host/tool"
	"marchas/internal/vx/task"
)

// NoteActivity tells vx status what the agent in a camp is doing. It goes last, since that depends on the answer.
func NoteActivity(d *decision.Decision, ev event.Event) {
	d.Then(func(answer *event.Answer) {
		activity := activityAfter(ev, answer)
		// A subagent may work on while its session is idle or waits, but its questions do reach the person.
		if activity == "" || (d.Event.InSubagent() && activity != task.Waiting) {
			return
		}
		if err := task.NoteActivity(d.Event.SessionID, activity); err != nil {
			answer.Logf("the agent's activity is not recorded: %v", err)
		}
	})
}

// activityAfter is what an event shows the agent to be doing, or "" if it shows nothing.
func activityAfter(ev event.Event, answer *event.Answer) task.Activity {
	switch ev := ev.(type) {
	case *event.Prompt, *event.Step, *event.DialogOver:
		return task.Working
	case *event.PermissionRequest:
		if answeredByRun := answer.Ruling.Decision == tool.Allow || answer.Ruling.Decision == tool.Deny; answeredByRun {
			return task.Working
		}
		return task.Waiting
	case *event.ToolCall:
		asksPerson := ev.Call.Job == tool.Question && answer.Ruling.Decision != tool.Deny
		if asksPerson || answer.Ruling.Decision == tool.Ask {
			return task.Waiting
		}
		return task.Working
	case *event.Stop:
		if ev.Background || answer.Continue != "" {
			return task.Working
		}
		return task.Idle
	case *event.StopFailure, *event.Interrupt, *event.TurnEnd:
		return task.Idle
	}
	return ""
}
