package hook

import (
	"cmp"

	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/autohook"
	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/conversation"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/planhook"
	"marchas/internal/hook/readonlyhook"
	"marchas/internal/hook/vxhook"
)

// toolCall answers PreToolUse. Each guard may refuse or ask, and the strictest ruling wins.
// In a session with no restriction it does not see the calls of [declarePasses].
func toolCall(d *decision.Decision, ev *event.ToolCall) {
	// The agents that bind the caller: their lists of tools, and read-only.
	onRecord(d, func() {
		conversation.FindCaller(d)
		agenthook.Guard(d, ev.Call)
		budgethook.GuardDelegation(d, ev.Call)
		planhook.Propose(d, ev)
	})

	// Landing, shipping, discarding work and changing a budget are for the person to decide.
	needsPerson := cmp.Or(vxhook.NeedsPerson(d, ev.Call), budgethook.NeedsPerson(d, ev.Call))
	vxhook.AskPerson(d, needsPerson)

	// A run comes after those, so that no approval is spent on a call that will not run.
	autohook.Guard(d, ev, needsPerson)

	// A shell command that may run goes into the kernel's sandbox if its agent is read-only.
	readonlyhook.Sandbox(d, ev.Call)

	d.Then(func(answer *event.Answer) {
		verdict := [...]string{"pass", "allow", "ask", "deny"}[answer.Ruling.Decision]
		answer.Logf("%s: %s %s", ev.Call.Name, verdict, answer.Ruling.Reason)
	})
}

// permissionRequest answers a call about which the host is asking the person.
func permissionRequest(d *decision.Decision, ev *event.PermissionRequest) {
	if ev.ProposesPlan() {
		onRecord(d, func() { planhook.Offer(d) })
	}
	autohook.OnCall(d, autohook.RelayPermission(ev))
}
