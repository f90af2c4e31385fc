package hook

import (
	"bufio"
	"os"
	"testing"

	"github.com/tidwall/gjson"
)

func (s *sitting) runs(command, want string) {
	s.t.Helper()
	if decision, reason := s.ruling("Bash", fields{"command": command}, nil); decision != want {
		s.t.Errorf("%s: got %q (%s), want %q", command, decision, reason, want)
	}
}

func (s *sitting) uses(tool, want string) {
	s.t.Helper()
	if decision, reason := s.ruling(tool, fields{}, nil); decision != want {
		s.t.Errorf("%s: got %q (%s), want %q", tool, decision, reason, want)
	}
}

func TestTheLabelledCommandsThroughTheHookAndCheck(t *testing.T) {
	s := newSitting(t)
	s.typed("agent planner")
	file, err := os.Open("../guard/readonly/testdata/commands.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	rows := 0
	for lines := bufio.NewScanner(file); lines.Scan(); rows++ {
		row := gjson.Parse(lines.Text())
		command, refused := row.Get("command").Str, row.Get("want").Str == "deny"
		s.runs(command, map[bool]string{true: "deny"}[refused])
		if got := Check(command, s.cwd).Class.String(); (got == "reads") == refused {
			t.Errorf("check says that %s %s", command, got)
		}
	}
	if rows < 200 {
		t.Errorf("only %d rows", rows)
	}
}

func TestWhoMayAdmitATool(t *testing.T) {
	s := newSitting(t)
	s.projectFile(".claude/agents/theirs.md", "---\nacceptanceRole: read-only\ntools: Read, mcp__db__drop\n---\nx\n")
	s.projectFile(".marchas.toml", "[readonly]\nallow = ['mcp__db__drop', 'make']\ndeny = ['git log', 'WebFetch']\nsandbox = 'off'\n")
	s.userAgent("mine", "acceptanceRole: read-only\ntools: Read, Write, mcp__db__query")
	s.config("[readonly]\nallow = ['mcp__docs__search', 'just --list', 'git log']\n")

	s.typed("agent theirs")
	s.uses("mcp__db__drop", "deny")
	s.typed("agent mine")
	s.uses("mcp__db__query", "")
	s.uses("Write", "deny")
	s.typed("agent planner")
	for tool, want := range map[string]string{"mcp__docs__search": "", "mcp__db__query": "deny", "mcp__db__drop": "deny", "WebFetch": "deny",
		"WebSearch": "", "NotebookEdit": "deny", "PowerShell": "deny", "EnterWorktree": "deny", "Bash": "deny", "": "deny", "mcp__marchas__hwip_commit": "deny"} {
		s.uses(tool, want)
	}
	s.runs("just --list", "")
	s.runs("make", "deny")
	s.runs("git log", "deny")

	t.Setenv("CLAUDE_PROJECT_DIR", s.cwd)
	s.cwd = t.TempDir()
	s.runs("git log", "deny")
}

func TestSubagentsStayHeld(t *testing.T) {
	s := newSitting(t)
	spawn := func(parent, child string) {
		s.ruling("Agent", fields{"subagent_type": "general-purpose"}, fields{"agent_id": parent})
		s.send("SubagentStart", fields{"agent_id": child, "agent_type": "general-purpose"})
	}
	spawn("", "before")
	s.typed("agent planner")
	spawn("", "during")
	s.writes("before", "deny")
	s.writes("unannounced", "deny")
	s.typed("agent build")
	spawn("during", "grandchild")
	spawn("", "after")
	for subagent, want := range map[string]string{"": "", "before": "", "during": "deny", "unannounced": "deny", "grandchild": "deny", "after": ""} {
		s.writes(subagent, want)
	}

	marker := s.record()[:len(s.record())-len(".json")] + ".restricted"
	for _, subagent := range []string{"during", "unannounced", "grandchild"} {
		if !exists(marker) {
			t.Errorf("no marker while %s runs", subagent)
		}
		s.send("SubagentStop", fields{"agent_id": subagent})
	}
	if exists(marker) {
		t.Error("the marker outlived the restriction")
	}
	s.writes("during", "deny") // woken again
}

func TestAReadOnlyDefinitionBindsByItself(t *testing.T) {
	s := newSitting(t)
	s.userAgent("auditor", "permissionMode: plan")
	for i, row := range []struct{ subagent, kind, want string }{
		{"a", "auditor", "deny"}, {"b", "marchas:planner", "deny"}, {"c", "marchas:build", ""}, {"d", "general-purpose", ""}, {"", "auditor", "deny"},
	} {
		if got, _ := s.ruling("Bash", fields{"command": "touch x"}, fields{"agent_id": row.subagent, "agent_type": row.kind}); got != row.want {
			t.Errorf("row %d: got %q, want %q", i, got, row.want)
		}
	}
}

func TestPisDelegationIsRefusedUnderAListOrReadOnly(t *testing.T) {
	s := newSitting(t)
	s.with["host"] = "pi"
	s.userAgent("listed", "tools: read, subagent")
	s.userAgent("noweb", "disallowedTools: WebFetch")
	for name, want := range map[string]string{"planner": "deny", "listed": "deny", "noweb": "", "off": ""} {
		s.typed("agent " + name)
		s.uses("subagent", want)
		s.uses("subagents_enable", want)
	}
}

func TestAnAskBecomesARefusalWhereNobodyCanBeAsked(t *testing.T) {
	s := newSitting(t)
	s.userAgent("polite", "permission:\n  webfetch: ask")
	s.typed("agent polite")
	s.uses("WebFetch", "ask")
	s.with["can_ask"] = false
	s.uses("WebFetch", "deny")
}
