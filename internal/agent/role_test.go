package agent

import (
	"strings"
	"testing"

	"marchas/internal/host"
	"marchas/internal/host/tool"
)

func callOf(name, argument string) tool.Call {
	call := tool.Call{Name: name, Job: host.JobOf(name), Cwd: "/repo/sub", Input: func(key string) string {
		if key == "url" || key == "subagent_type" {
			return argument
		}
		return ""
	}}
	if call.Job == tool.Shell {
		call.Command = argument
	} else if call.Job == tool.Read || call.Job.ChangesFiles() {
		call.Path = argument
	}
	return call
}

func TestPermit(t *testing.T) {
	allow := func(entries ...string) Limits { return Limits{Allowlist: true, Allow: entries} }
	deny := func(entries ...string) Limits { return Limits{Deny: entries} }
	historian := allow("bash(git log:*)", "bash(git blame *)", "bash(pwd)", "bash(head:*)")
	opencode := Limits{Rules: []Rule{{"bash", "*", tool.Deny}, {"bash", "git log*", tool.Pass}, {"edit", "**/*.pem", tool.Deny}}}
	for _, row := range []struct {
		limits         Limits
		tool, argument string
		passes         bool
	}{
		{allow("read", "glob"), "find", "", true},
		{allow("ls"), "Glob", "", true},
		{allow("edit"), "Write", "a", false},
		{allow("edit"), "MultiEdit", "a", true},
		{allow("websearch"), "web_search", "", true},
		{allow("bash"), "PowerShell", "", false},
		{allow(), "Read", "a", false},
		{allow("mcp:docs/search"), "mcp__docs__search", "", true},
		{allow("mcp__docs"), "mcp__docs__search", "", true},
		{allow("docs_*"), "mcp__docs__search", "", true},
		{allow("mcp__docs__search"), "mcp__docs__drop", "", false},
		{allow("mcp__doc"), "mcp__docs__search", "", false},
		{historian, "bash", "git log", true},
		{historian, "Bash", "git  'log' --oneline 2>/dev/null | head -3; pwd", true},
		{historian, "Bash", "git blame \"$f\"", true},
		{historian, "Bash", "git logs", false},
		{historian, "Bash", "pwd -P", false},
		{historian, "Bash", "git log; rm x", false},
		{historian, "Bash", "git log $(rm x)", false},
		{historian, "Bash", "git log\nrm x", false},
		{historian, "Bash", "git log > x", false},
		{historian, "Bash", "GIT_PAGER=rm git log", false},
		{historian, "Bash", "./git log", false},
		{historian, "Bash", "git log | sh", false},
		{historian, "Bash", "git log '", false},
		{deny("bash(git push:*)"), "Bash", "git status && make", true},
		{deny("bash(git push:*)"), "Bash", "echo $HOME *.go", true},
		{deny("bash(git push:*)"), "Bash", "true && env A=1 /usr/bin/git -C . push", false},
		{deny("bash(git push:*)"), "Bash", "git $verb", false},
		{deny("bash(git push:*)"), "Bash", "bash -c 'git push'", false},
		{deny("bash"), "PowerShell", "", false},
		{Limits{Allowlist: true, Allow: []string{"write"}, Deny: []string{"write"}}, "Write", "a", false},
		{allow("edit(docs/**)"), "Edit", "../docs/a.md", true},
		{allow("edit(docs/**)"), "Edit", "/repo/docs/../main.go", false},
		{deny("read(.env)"), "Read", ".env", false},
		{deny("read(~/.ssh/**)"), "Read", "/home/.ssh/id", false},
		{allow("agent(scout, digger)"), "Task", "Digger", true},
		{allow("agent(scout, digger)"), "Agent", "general-purpose", false},
		{allow("webfetch(domain:go.dev)"), "WebFetch", "https://go.dev/doc", true},
		{allow("webfetch(domain:go.dev)"), "WebFetch", "https://go.dev@other.invalid/", false},
		{opencode, "bash", "git log -3", true},
		{opencode, "bash", "git log -3; ls", false},
		{opencode, "write", "/repo/key.pem", false},
		{opencode, "write", "main.go", true},
	} {
		ruling := Role{Name: "scout", Limits: []Limits{row.limits}}.Permit(callOf(row.tool, row.argument), Place{Root: "/repo", Home: "/home"})
		if passes := ruling.Decision == tool.Pass; passes != row.passes || (!passes && !strings.Contains(ruling.Reason, "scout")) {
			t.Errorf("%+v: got %+v", row, ruling)
		}
	}
}
