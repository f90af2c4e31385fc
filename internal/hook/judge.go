package hook

import (
	"os"
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/guard/readonly"
	"marchas/internal/hook/event"
	"marchas/internal/host/tool"
	"marchas/internal/shell"
)

// Check judges a command line as a read-only agent's in that folder would be.
func Check(line, cwd string) readonly.Verdict {
	call := tool.Bash(line)
	call.Cwd = cwd
	return readonly.JudgeTool(call, policyOf(config.LoadReadOnly(rootOf(cwd)), event.Claude))
}

// Guard holds one tool call to the read-only rule, with no session and no state. It serves vx's reviewer,
// whose folder is the work under review, so the user's allowances and that folder's settings play no part.
func Guard(ev *event.Event) *event.Answer {
	answer := &event.Answer{}
	user, _ := config.LoadUser()
	policy := policyOf(config.ReadOnly{Deny: user.ReadOnly.Deny}, ev.Host)
	if verdict := readonly.JudgeTool(ev.Call(), policy); verdict.Class != readonly.Reads {
		answer.Rule(tool.Refuse("This session is read-only: " + verdict.Reason() + "."))
	}
	return answer
}

func policyOf(settings config.ReadOnly, host string) readonly.Policy {
	policy := readonly.Policy{Allow: settings.Allow, Deny: settings.Deny}
	if host == event.Claude {
		policy.Shell = os.Getenv("SHELL")
	}
	return policy
}

func judgeReadOnly(role agent.Role, call tool.Call, settings config.ReadOnly, host string) readonly.Verdict {
	policy := policyOf(settings, host)
	if unfamiliar := call.Job == tool.Other || call.Job == tool.External; unfamiliar && (role.Vouches(call) || talksToThePhone(call.Name)) {
		policy.Allow = append(slices.Clip(policy.Allow), call.Name)
	}
	return readonly.JudgeTool(call, policy)
}

// drivesMarchas reports whether a line runs marchas-hook for more than a look.
func drivesMarchas(line string) bool {
	if !strings.Contains(line, "marchas") {
		return false
	}
	script, err := shell.Parse(line)
	return err != nil || slices.ContainsFunc(script.Commands, func(command *shell.Command) bool {
		return command.Name() == "marchas-hook" && readonly.Judge(command.String(), readonly.Policy{}).Class != readonly.Reads
	})
}

// talksToThePhone is true of a run's tools that change no file, for a run whose agent has turned read-only.
func talksToThePhone(name string) bool {
	return tool.RunTool(name) != "" && (strings.HasSuffix(name, "_ask") || strings.HasSuffix(name, "_notify"))
}

// readOnlySettings counts the file of the folder where the session started too, which a cd must not shed.
func (c *call) readOnlySettings() config.ReadOnly {
	roots := []string{rootOf(c.ev.Cwd)}
	if start := c.ev.ProjectDir(); start != c.ev.Cwd && start != roots[0] {
		roots = append(roots, rootOf(start))
	}
	return config.LoadReadOnly(roots...)
}
