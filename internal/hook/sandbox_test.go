package hook

import (
	"testing"

	"marchas/internal/guard/sandbox"
	"marchas/internal/host"
	"marchas/internal/sys/testenv"
)

func planningWithASandbox(t *testing.T) *sitting {
	if sandbox.Support() != sandbox.Full {
		t.Skip("this kernel has no full Landlock")
	}
	s := newSitting(t)
	s.says("agent planner", "tests run in a sandbox")
	return s
}

func (s *sitting) rewritten(command string) string {
	return s.send("PreToolUse", fields{"tool_name": "bash", "tool_input": fields{"command": command}}).Get("hookSpecificOutput.updatedInput.command").Str
}

func TestUnknownCommandsPassOnlyWhereTheSandboxIsApplied(t *testing.T) {
	s := planningWithASandbox(t)
	const unknown = "python3 x.py"
	_, byHand := s.ruling("Bash", fields{"command": unknown}, nil)
	s.holds(byHand, "is read-only, so this was refused")
	s.with["host"] = "pi"
	s.runs(unknown, "deny")

	s.with["adapter"] = true
	s.holds(s.rewritten("ls"), "sandbox -c 'ls'")
	s.holds(s.rewritten(unknown), "sandbox --closed -c")
	s.holds(s.rewritten("git log >/tmp/log; wc /tmp/log"), "sandbox --private-tmp -c")
	s.runs(unknown, "") // no decision, so the host still asks what it would have
	s.runs("rm x", "deny")
	s.runs("echo 'unclosed", "deny")
	s.uses("some_tool", "deny")

	s.with["host"] = "claude"
	s.runs(unknown, "deny")
	t.Setenv("CLAUDE_CODE_SHELL_PREFIX", "/their/own/prefix")
	s.runs(unknown, "deny")
	t.Setenv("CLAUDE_CODE_SHELL_PREFIX", "/"+sandbox.PrefixName)
	s.runs(unknown, "")

	// Without modules, nothing keeps Claude Code's shell prefix set.
	delete(s.with, "adapter")
	t.Setenv("CLAUDE_PLUGIN_ROOT", "/plugin")
	s.runs(unknown, "deny")
	s.runs("ls", "")
	s.config("[readonly]\nunknown = 'sandbox'")
	s.runs(unknown, "deny")
	s.config("[readonly]\nsandbox = 'require'")
	s.runs("ls", "deny")
}

func TestTheSandboxsSettings(t *testing.T) {
	s := planningWithASandbox(t)
	const unknown = "python3 x.py"
	s.with["host"] = "pi"
	s.config("[readonly]\nunknown = 'sandbox'")
	s.holds(s.rewritten(unknown), "--closed")

	s.with["adapter"] = true
	s.config("[readonly]\nunknown = 'refuse'")
	s.runs(unknown, "deny")
	s.holds(s.rewritten("ls"), "sandbox -c 'ls'")

	s.config("[readonly]\nunknown = 'sandbox'\nsandbox = 'off'")
	s.says("agent planner", "sandbox is off")
	s.is(s.rewritten("ls"), "")
	s.runs(unknown, "deny")

	s.config("")
	s.projectFile(".marchas.toml", "[readonly]\nunknown = 'refuse'")
	s.runs(unknown, "deny")
}

func TestAPrefixThatClaudeCodesSandboxHidesIsNotSet(t *testing.T) {
	s := planningWithASandbox(t)
	s.with["adapter"] = true
	prefix := func() string { return s.typed("agent planner").Get("view.shell_prefix").Str }
	s.holds(prefix(), sandbox.PrefixName)

	const hidesHome = `{"sandbox": {"enabled": true, "filesystem": {"denyRead": ["~/"]}}}`
	testenv.Write(t, host.Claude.UserPath("settings.json"), hidesHome)
	s.is(prefix(), "")
	s.says("agent planner", "stands alone", "settings.json hides")
	s.runs("ls", "")
	s.runs("python3 x.py", "deny")

	// A repository cannot take the sandbox away from a read like that.
	testenv.Write(t, host.Claude.UserPath("settings.json"), "{}")
	s.projectFile(".claude/settings.json", hidesHome)
	s.says("agent planner", "no shell command will run")
	s.runs("ls", "deny")
}

// After /clear, the adapter's news of the new session may come before its start.
func TestThePrefixStaysForASubagentThatOutlastsAClear(t *testing.T) {
	s := planningWithASandbox(t)
	s.with["adapter"] = true
	s.send("SubagentStart", fields{"agent_id": "late", "agent_type": "general-purpose"})
	s.typed("agent build")
	s.send("SessionEnd", fields{"reason": "clear"})

	next := s.as("next")
	s.holds(next.send("SessionLoad", fields{"source": "clear", "marks": []string{}}).Get("view.shell_prefix").Str, sandbox.PrefixName)
	s.holds(next.start("clear").Get("view.shell_prefix").Str, sandbox.PrefixName)
}
