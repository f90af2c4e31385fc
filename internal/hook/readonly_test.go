package hook

import (
	"strings"
	"testing"
)

// noticeOf returns what the person is told about a call.
func (s *sitting) noticeOf(tool string, input fields) string {
	s.t.Helper()
	return s.send("PreToolUse", fields{"tool_name": tool, "tool_input": input}).Get("systemMessage").Str
}

func TestARefusalTellsThePersonOnceWhatWouldAllowIt(t *testing.T) {
	s := newSitting(t)
	const settings = "[readonly]\ndeny = ['git log*']\n"
	s.config(settings)
	s.typed("agent planner")

	notice := s.noticeOf("Bash", fields{"command": "make lint V=1"})
	s.holds(notice, "config.toml", `allow = ["make lint"]`)
	s.is(s.noticeOf("Bash", fields{"command": "make lint | tail"}), "")
	s.holds(s.noticeOf("Bash", fields{"command": "git log -3"}), "take `git log*` out of deny")
	s.holds(s.noticeOf("Write", fields{"file_path": "a"}), "/agent build")
	s.is(s.noticeOf("Bash", fields{"command": "ls > a"}), "")

	_, allowed, _ := strings.Cut(notice, "allow = ")
	s.config(settings + "allow = " + allowed)
	decision, _ := s.ruling("Bash", fields{"command": "make lint V=1"}, nil)
	s.is(decision, "")
}

func TestOnlyAnMCPToolsOwnHintLetsItPass(t *testing.T) {
	s := newSitting(t)
	s.config("[readonly]\ndeny = ['mcp__a__secret']\n")
	s.typed("agent planner")
	s.send("ToolHints", fields{"read_only": []string{"mcp__a__look", "mcp__a__secret", "mcp__a__was", "CronCreate"}})
	s.send("ToolHints", fields{"others": []string{"mcp__a__was"}})
	for name, want := range map[string]string{"mcp__a__look": "", "mcp__a__secret": "deny", "mcp__a__was": "deny", "mcp__a__other": "deny", "CronCreate": "deny"} {
		if decision, _ := s.ruling(name, nil, nil); decision != want {
			t.Errorf("%s: got %q, want %q", name, decision, want)
		}
	}
}
