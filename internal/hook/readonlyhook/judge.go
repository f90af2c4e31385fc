// Package readonlyhook holds a read-only agent's tool calls to the command guard,
// and puts the shell commands that pass into the kernel's sandbox.
package readonlyhook

import (
	"slices"

	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/guard/readonly"
	"marchas/internal/hook/decision"
	"marchas/internal/host/tool"
)

// Policy is the command guard's, for commands that run in loginShell, or in bash if that is "".
func Policy(settings config.ReadOnly, loginShell string) readonly.Policy {
	return readonly.Policy{Allow: settings.Allow, Deny: settings.Deny, Shell: loginShell}
}

// Judge refuses a call that is not read-only, and says how much one that passes needs the sandbox.
func Judge(d *decision.Decision, role agent.Role, call tool.Call) {
	settings := d.Facts.ReadOnly()
	policy := Policy(settings, d.Event.Env.LoginShell)
	unfamiliar := call.Job == tool.Other || call.Job == tool.External
	if unfamiliar && (role.Vouches(call) || talksToThePhone(call.Name) || declaresReadOnly(d, call)) {
		policy.Allow = append(slices.Clip(policy.Allow), call.Name)
	}
	verdict := readonly.JudgeTool(call, policy)

	switch {
	case verdict.Class == readonly.Unknown && !verdict.Unreadable && call.Job == tool.Shell && takesUnknown(d, verdict):
		d.Sandbox = max(d.Sandbox, needOf(verdict))
	case verdict.Class != readonly.Reads:
		d.Answer.Refuse(verdict.Refusal(role.Name))
		tellPerson(d, role.Name, call, verdict)
	case call.Job != tool.Shell:
	case settings.Sandbox == "require":
		d.Sandbox = max(d.Sandbox, decision.SandboxRequired)
	case settings.Sandbox == "auto":
		d.Sandbox = max(d.Sandbox, decision.SandboxIfPossible)
	}
}

// talksToThePhone is true of a run's tools that change no file, for a run whose agent has turned read-only.
func talksToThePhone(name string) bool {
	runTool := tool.RunTool(name)
	return runTool == "hwip_ask" || runTool == "hwip_notify"
}
