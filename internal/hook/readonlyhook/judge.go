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

	sandboxTakesUnknown := settings.Unknown == "sandbox" && settings.Sandbox != "off"
	switch {
	case verdict.Class == readonly.Unknown && !verdict.Unreadable && sandboxTakesUnknown:
		d.Sandbox = decision.SandboxIsolated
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

// Describe says which guards hold a read-only agent here.
func Describe(d *decision.Decision) string {
	const first = "Read-only: the command guard is on, "
	settings, err := d.Facts.ReadOnly(), obstacle(d, false)
	switch {
	case settings.Sandbox == "off":
		return first + `and the kernel barrier is off (sandbox = "off").`
	case err == nil:
		return first + "and so is the kernel barrier (Landlock)."
	case settings.Sandbox == "require":
		return first + `and no shell command will run: sandbox = "require", but ` + err.Error() + "."
	}
	return first + "and stands alone: " + err.Error() + "."
}
