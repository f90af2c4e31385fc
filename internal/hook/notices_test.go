package hook

import (
	"os"
	"strings"
	"testing"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

// ordinaryWork plays two turns with a few commands between, and returns all that the person is shown.
func (s *sitting) ordinaryWork() string {
	s.t.Helper()
	var shown strings.Builder
	for range 2 {
		for _, name := range []string{"SessionLoad", "UserPromptSubmit", "TurnStep", "PreToolUse", "Stop"} {
			more := fields{"prompt": "hello", "tool_name": "Read", "tool_input": fields{"file_path": "a"}}
			shown.WriteString(s.send(name, more).Get("systemMessage").Str + "\n")
		}
		shown.WriteString(s.typed("agent thinking").Get("text").Str + "\n")
	}
	return shown.String()
}

func TestNoNoticeShowsTwice(t *testing.T) {
	for _, c := range []struct{ name, header, config, notice string }{
		{"a model that can't be used", "model: gpt-9", "", "runs on the session's model"},
		{"a restriction that is not enforced", "isolation: worktree", "", "Not enforced"},
		{"settings that may hide a restriction", "readonly: true", "[readonly]\ndeny = [\"a\" \"b\"]\n", "runs no tool until"},
		{"a broken file", "thinking: lots", "", "mine.md:2"},
	} {
		for _, atStart := range []bool{false, true} {
			s := newSitting(t)
			s.with = fields{"adapter": true, "can_ask": true, "model": "claude-opus-5-6"}
			s.config(c.config)
			var shown string
			if atStart {
				s.userAgent("mine", c.header)
				shown = s.send("SessionStart", fields{"source": "startup", "start_agent": "mine"}).Get("systemMessage").Str
			} else {
				s.start("startup")
				s.userAgent("mine", c.header)
				shown = s.typed("agent mine").Get("text").Str
			}
			if shown += s.ordinaryWork(); strings.Count(shown, c.notice) != 1 {
				t.Errorf("%s (at the start: %v): want %q once in:\n%s", c.name, atStart, c.notice, shown)
			}
		}
	}
}

func TestASecondBrokenFileDoesNotRepeatTheFirst(t *testing.T) {
	s := newSitting(t)
	s.userAgent("first", "thinking: lots")
	s.says("agent build", "first.md")
	s.userAgent("second", "thinking: lots")
	if reply := s.typed("agent planner").Get("text").Str; strings.Contains(reply, "first.md") || !strings.Contains(reply, "second.md") {
		t.Errorf("want only the second file in %q", reply)
	}
}

func TestAResumedSessionIsToldAgainThatNoToolRuns(t *testing.T) {
	s := newSitting(t)
	s.config("default_agent = \"plannr\"\n")
	s.holds(s.start("startup").Get("systemMessage").Str, "No tool runs")
	s.holds(s.start("resume").Get("systemMessage").Str, "No tool runs")

	overtaken := s.as("overtaken")
	s.holds(overtaken.send("SessionLoad", fields{"adapter": true}).Get("systemMessage").Str, "No tool runs")
	s.is(overtaken.start("startup").Get("systemMessage").Str, "")
}

func TestAFirstAgentHoldsWhileNoRecordCanBeKept(t *testing.T) {
	s := newSitting(t)
	s.userAgent("mine", "readonly: true\nisolation: worktree")
	testenv.Write(t, paths.State(), "a file in the folder's place")

	start := s.send("SessionStart", fields{"source": "startup", "start_agent": "mine"})
	s.holds(start.Get("systemMessage").Str, "can't keep", "Not enforced")
	s.is(start.Get("agent_saved").Raw, "")
	s.with["unsaved_agent"] = "mine"
	s.writes("", "deny")
	s.is(s.send("UserPromptSubmit", fields{"prompt": "hello"}).Get("systemMessage").Str, "")

	if err := os.Remove(paths.State()); err != nil {
		t.Fatal(err)
	}
	s.is(s.send("TurnStep", nil).Get("agent_saved").Raw, "true")
	delete(s.with, "unsaved_agent")
	s.writes("", "deny")
}
