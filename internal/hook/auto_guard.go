package hook

import (
	"cmp"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/guard/readonly"
	"marchas/internal/guard/unattended"
	"marchas/internal/guard/unattended/survey"
	"marchas/internal/hook/event"
	"marchas/internal/host/tool"
	"marchas/internal/phone/local"
)

// guardRun holds a tool call to the run's rules, and hands over what the phone has said.
func (c *call) guardRun(run *auto.Run) {
	call := c.ev.Call()
	if tool.RunTool(call.Name) != "hwip_finish" && c.wrappedUp(run) {
		c.out.Rule(tool.Refuse(auto.Tag + " The time for wrapping up is over, and the run has ended. Change nothing more, and end your turn."))
		return
	}
	if c.out.Ruling.Decision == tool.Deny { // no grant is spent on a call that will not run
		return
	}
	act := c.actOf(run, call)
	if c.out.Ruling.Decision == tool.Ask && c.ev.Host == event.Pi { // pi would ask at the terminal, where nobody is
		act.NeedsGrant, c.out.Ruling = cmp.Or(act.NeedsGrant, strings.TrimSuffix(c.out.Ruling.Reason, ".")), tool.Ruling{}
	}
	var ruling tool.Ruling
	var steering string
	decide := func(run *auto.Run) (changed bool) {
		spent := run.Spent
		run.Spent = ""
		ruling, changed = run.Rule(c.now, act)
		steering = run.TakeSteering(c.ev.AgentID)
		return c.ev.AgentID == "" && run.Revive() || changed || steering != "" || spent != ""
	}
	// Most calls change nothing, and take no lock.
	if decide(run) && !c.changeRun(func(run *auto.Run) { decide(run) }) {
		return
	}
	if ruling.Decision == tool.Deny {
		ruling.Reason = strings.TrimSpace(ruling.Reason + "\n" + steering)
	} else {
		c.out.Tell(steering)
	}
	c.out.Rule(ruling)
}

func (c *call) actOf(run *auto.Run, call tool.Call) auto.Act {
	act := auto.Act{Call: call, Key: c.keyOf(call)}
	act.OnlyReads = func() bool { return readonly.JudgeTool(call, readonly.Policy{}).Class == readonly.Reads }
	scope := survey.Scope(run.Root, run.Protected, ledger.Guarded(run), local.Dirs())
	scope.Branch = run.Branch
	switch finding := unattended.Judge(call, scope); finding.Verdict {
	case unattended.Never:
		act.Never = finding.Reason
	case unattended.NeedsGrant:
		act.NeedsGrant = finding.Reason
	case unattended.Fine:
		if what := campNeedsPerson(c); what != "" {
			act.NeedsGrant = "it " + what
		}
	}
	return act
}

// keyOf spells a call as the person is asked about it, and as a grant must repeat it.
func (c *call) keyOf(call tool.Call) string {
	switch {
	case call.Job == tool.Shell || call.Job == tool.PowerShell:
		return strings.TrimSpace(call.Command)
	case call.Job.ChangesFiles():
		return call.Name + " " + call.Path
	}
	return call.Name + " " + c.ev.Get("tool_input").Get(`@pretty:{"sortKeys":true}|@ugly`).Raw
}

// relayPrompt answers a permission prompt of the host from the phone, so that a run never waits on the terminal.
func (c *call) relayPrompt(run *auto.Run) {
	call := c.ev.Call()
	key := c.keyOf(call)
	switch {
	case tool.RunTool(call.Name) != "":
		c.out.Rule(tool.Ruling{Decision: tool.Allow})
	case run.Paused: // the person is at the terminal
	case run.Spent == key: // they have just tapped for this very call
		c.changeRun(func(run *auto.Run) {
			if run.Spent == key {
				run.Spent = ""
				c.out.Rule(tool.Ruling{Decision: tool.Allow})
			}
		})
	case run.WrappingUp(c.now):
		c.out.Rule(tool.Refuse(auto.Tag + " " + run.Next(c.now)))
	default:
		outcome, err := c.send(auto.Request{Kind: auto.OnPermission, Tool: call.Name, Text: key, Agent: c.ev.AgentID})
		c.out.Notify(outcome.ToUser)
		switch {
		case err != nil:
			c.runFailed(err)
		case outcome.Allow:
			c.out.Rule(tool.Ruling{Decision: tool.Allow})
		default:
			c.out.Rule(tool.Refuse(cmp.Or(outcome.ToModel, auto.Tag+" The run has ended.")))
		}
	}
}
