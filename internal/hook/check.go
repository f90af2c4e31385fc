package hook

import (
	"os"

	"marchas/internal/config"
	"marchas/internal/guard/readonly"
	"marchas/internal/hook/event"
	"marchas/internal/hook/facts"
	"marchas/internal/hook/readonlyhook"
	"marchas/internal/host/tool"
)

// These two apply the read-only rule with no session and no state.

// Check judges a command line as a read-only agent's in that folder would be.
func Check(line, cwd string) readonly.Verdict {
	call := tool.Bash(line)
	call.Cwd = cwd
	settings := config.LoadReadOnly(facts.RootOf(cwd))
	if settings.Lost != nil {
		return readonly.Verdict{Class: readonly.Unknown, Unreadable: true, Why: "a fault may hide a restriction: " + settings.Lost.String()}
	}
	return readonly.JudgeTool(call, readonlyhook.Policy(settings, os.Getenv("SHELL")))
}

// Guard answers a tool call of vx's reviewer. Its folder is the work under review, so the user's
// allowances and that folder's settings play no part.
func Guard(ev event.Event) (answer event.Answer) {
	toolCall, ok := ev.(*event.ToolCall)
	if !ok {
		return answer
	}
	user, _ := config.LoadUser()
	if refusal := user.ReadOnly.Refusal(); refusal != "" {
		answer.Refuse("This session is stopped: " + refusal + ".")
		return answer
	}
	policy := readonlyhook.Policy(config.ReadOnly{Deny: user.ReadOnly.Deny}, toolCall.Env.LoginShell)
	if verdict := readonly.JudgeTool(toolCall.Call, policy); verdict.Class != readonly.Reads {
		answer.Refuse("This session is read-only: " + verdict.Reason() + ".")
	}
	return answer
}
