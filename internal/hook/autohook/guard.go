package autohook

import (
	"cmp"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/guard/readonly"
	"marchas/internal/guard/unattended"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/host/tool"
)

// Guard holds a tool call to the rules of the session's run, and hands over what the phone has said.
// needsPerson is what vx would have asked the person about, or "".
func Guard(d *decision.Decision, ev *event.ToolCall, needsPerson string) {
	run := load(d, refuseOnFailure)
	if run == nil {
		return
	}
	if tool.RunTool(ev.Call.Name) != "hwip_finish" && wrapUpIfOverdue(d, run, refuseOnFailure) {
		d.Answer.Refuse(auto.Tag + " The time for wrapping up is over, and the run has ended. Change nothing more, and end your turn.")
		return
	}
	if !d.Answer.Refused() {
		decideAndSave(d, run, rule(actOf(d, ev, run, needsPerson)), refuseOnFailure)
	}
}

// actOf judges what a call would do. That is done once, and not under the run's lock.
func actOf(d *decision.Decision, ev *event.ToolCall, run *auto.Run, needsPerson string) auto.Act {
	act := auto.Act{Call: ev.Call, Key: keyOf(ev)}
	act.OnlyReads = func() bool { return readonly.JudgeTool(ev.Call, readonly.Policy{}).Class == readonly.Reads }
	switch finding := unattended.Judge(ev.Call, d.Facts.RunScope(run)); {
	case finding.Verdict == unattended.Never:
		act.Never = finding.Reason
	case finding.Verdict == unattended.NeedsGrant:
		act.NeedsGrant = finding.Reason
	case needsPerson != "":
		act.NeedsGrant = "it " + needsPerson
	}
	return act
}

func rule(act auto.Act) Decider {
	return func(d *decision.Decision, run *auto.Run) (changed bool) {
		// Such a host would ask at the terminal, where nobody is.
		if asked := d.Answer.Ruling; asked.Decision == tool.Ask && !d.Event.Host.RelaysPermissions {
			act.NeedsGrant = cmp.Or(act.NeedsGrant, strings.TrimSuffix(asked.Reason, "."))
			d.Answer.Ruling = tool.Ruling{}
		}
		hadSpent := run.Spent != ""
		run.Spent = ""
		ruling, changed := run.Rule(d.Now, act)
		steering := run.TakeSteering(d.Event.AgentID)
		revived := !d.Event.InSubagent() && run.Revive()

		if ruling.Decision == tool.Deny {
			ruling.Reason = strings.TrimSpace(ruling.Reason + "\n" + steering)
		} else {
			d.Answer.ToModel(steering)
		}
		d.Answer.Rule(ruling)
		return changed || hadSpent || revived || steering != ""
	}
}

// keyOf spells a call as the person is asked about it, and as a grant must repeat it.
func keyOf(ev *event.ToolCall) string {
	switch call := ev.Call; {
	case call.Job == tool.Shell, call.Job == tool.PowerShell:
		return strings.TrimSpace(call.Command)
	case call.Job.ChangesFiles():
		return call.Name + " " + call.Path
	default:
		return call.Name + " " + ev.Input()
	}
}

// RelayPermission answers a permission prompt of the host from the phone, so that a run never waits on the terminal.
func RelayPermission(ev *event.PermissionRequest) Decider {
	return func(d *decision.Decision, run *auto.Run) (changed bool) {
		key := keyOf(&ev.ToolCall)
		switch {
		case tool.RunTool(ev.Call.Name) != "":
			d.Answer.Rule(tool.Ruling{Decision: tool.Allow})
		case run.Paused: // the person is at the terminal
		case run.Spent == key: // they have just tapped for this very call
			run.Spent = ""
			d.Answer.Rule(tool.Ruling{Decision: tool.Allow})
			return true
		case run.WrappingUp(d.Now):
			d.Answer.Refuse(auto.Tag + " " + run.Next(d.Now))
		default:
			d.Then(askPhone(ev, key))
		}
		return false
	}
}

func askPhone(ev *event.PermissionRequest, key string) decision.Effect {
	return func(answer *event.Answer) {
		outcome, err := send(&ev.Common, answer, auto.Request{Kind: auto.OnPermission, Tool: ev.Call.Name, Text: key, Agent: ev.AgentID})
		answer.ToUser(outcome.ToUser)
		switch {
		case err != nil:
			refuseOnFailure(answer, err)
		case outcome.Allow:
			answer.Rule(tool.Ruling{Decision: tool.Allow})
		default:
			answer.Refuse(cmp.Or(outcome.ToModel, auto.Tag+" The run has ended."))
		}
	}
}
