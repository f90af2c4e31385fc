package hook

import (
	"marchas/internal/guard/consent"
	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/module"
)

// briefCommandHooks leaves Claude Code's command hooks what they need to know of the module's session.
// Each turn does so anew, since the notes may have been removed, or the binary upgraded.
func briefCommandHooks(d *decision.Decision, ev event.Event) {
	from := d.Event
	if !from.FromAdapter || !from.Host.CommandHooks {
		return
	}
	mustAsk := d.Record.Guarded() || d.Record.ParentUnknown
	if mustAsk {
		module.WithdrawPasses(from.HostPID, from.SessionID)
	}
	if !from.ByPerson {
		return
	}
	switch ev.(type) {
	case *event.ModuleStart, *event.SessionLoad, *event.Refresh:
		noteModule(d)
	case *event.TurnStart:
		noteModule(d)
		if !mustAsk {
			declarePasses(d)
		}
	}
}

func noteModule(d *decision.Decision) {
	err := module.Note(d.Event.HostPID, d.Event.Managed)
	d.Answer.Announce = err != nil
	d.Answer.Logf("note of the module; error: %v", err)
}

// declarePasses describes calls to which [toolCall] has nothing to say for as long as the session has no
// restriction file and no run. The command hook then starts no process for them, so a guard that speaks
// in such a session must add its clue here.
func declarePasses(d *decision.Decision) {
	passes := event.Passes(d.Event.Host.EverydayTools, append(consent.Clues(), budgethook.Clue))
	err := module.DeclarePasses(d.Event.HostPID, d.Event.SessionID, passes)
	d.Answer.Logf("calls that start no binary; error: %v", err)
}
