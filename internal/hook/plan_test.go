package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"marchas/internal/hook/session"
	"marchas/internal/host"
	"marchas/internal/sys/testenv"
)

// approve plays a plan's way through the host's dialog, and returns what the person is told at its end.
func (s *sitting) approve(events ...string) (notice string) {
	s.t.Helper()
	for _, name := range events {
		call := fields{"tool_name": "ExitPlanMode", "tool_input": fields{"plan": "the plan"}, "permission_mode": "plan"}
		notice = s.send(name, call).Get("systemMessage").Str
	}
	return notice
}

func (s *sitting) agent() string {
	record, _ := session.ID(s.id).Load()
	return record.Agent
}

func TestOnlyAnApprovalHandsOver(t *testing.T) {
	for events, want := range map[string]string{
		"PreToolUse PermissionRequest PostToolUse":                  "build",
		"PreToolUse PermissionRequest":                              "planner",
		"PreToolUse PostToolUse":                                    "planner",
		"PreToolUse PermissionRequest PlanAnswered PostToolUse":     "planner",
		"PreToolUse PermissionRequest PreToolUse PostToolUse":       "planner",
		"PreToolUse PermissionRequest UserPromptSubmit PostToolUse": "planner",
	} {
		s := newSitting(t)
		s.typed("agent planner")
		if s.approve(strings.Fields(events)...); s.agent() != want {
			t.Errorf("%s: agent %s, want %s", events, s.agent(), want)
		}
	}
}

func TestAProjectsHandoffLoosensNothing(t *testing.T) {
	const readOnly = "acceptanceRole: read-only\n"
	for _, c := range []struct{ name, user, project, start, want string }{
		{"the user's choice", "planner:" + readOnly + "handoff: careful", "", "planner", "careful"},
		{"a user's planner without one", "planner:" + readOnly, "", "planner", "build"},
		{"a stricter one", "", "planner:handoff: careful", "planner", "careful"},
		{"no looser than build", "", "planner:handoff: free", "planner", "free"},
		{"looser than the user's build", "build:disallowedTools: Bash", "planner:handoff: free", "planner", "build"},
		{"looser than the user's handoff", "planner:" + readOnly + "handoff: careful", "planner:handoff: free", "planner", "careful"},
		{"left out by the project", "planner:" + readOnly + "handoff: careful", "planner:description: x", "planner", "careful"},
		{"out of the user's reviewer", "reviewer:" + readOnly, "reviewer:handoff: build", "reviewer", "reviewer"},
		{"the project's own planner", "", "architect:" + readOnly + "handoff: build", "architect", "build"},
		{"none", "planner:" + readOnly + "handoff: none", "none:description: x", "planner", "planner"},
		{"looser than the user's none", "planner:" + readOnly + "handoff: None", "planner:handoff: free", "planner", "planner"},
		{"an unknown one", "planner:" + readOnly + "handoff: biuld", "", "planner", "planner"},
	} {
		s := newSitting(t)
		s.userAgent("careful", "disallowedTools: Bash(git push:*)")
		s.projectFile(".claude/agents/free.md", "---\ndescription: x\n---\nFree.\n")
		if name, header, ok := strings.Cut(c.user, ":"); ok {
			s.userAgent(name, header)
		}
		if name, header, ok := strings.Cut(c.project, ":"); ok {
			s.projectFile(".claude/agents/"+name+".md", "---\n"+header+"\n---\nPlan.\n")
		}
		s.typed("agent " + c.start)
		if notice := s.approve("PreToolUse", "PermissionRequest", "PostToolUse"); s.agent() != c.want || notice == "" {
			t.Errorf("%s: agent %s, want %s; notice %q", c.name, s.agent(), c.want, notice)
		}
	}
}

func TestAMisspeltHandoffIsToldAtTheSwitch(t *testing.T) {
	s := newSitting(t)
	s.userAgent("architect", "readonly: true\nhandoff: biuld")
	s.says("agent architect", "architect.md:3", `"biuld"`, "such as build")
}

func TestThePlannerWritesOnlyTheHostsOwnFiles(t *testing.T) {
	s := newSitting(t)
	s.typed("agent planner")
	transcript := host.Claude.UserPath("projects", "here", "s.jsonl")
	plans, memory := host.Claude.UserPath("plans"), host.Claude.UserPath("projects", "here", "memory")
	for _, dir := range []string{plans, memory} {
		testenv.Write(t, filepath.Join(dir, "old.md"), "")
		if err := os.Symlink(filepath.Join(s.cwd, "README.md"), filepath.Join(dir, "link.md")); err != nil {
			t.Fatal(err)
		}
	}
	s.send("PlanFile", fields{"path": filepath.Join(s.cwd, "plans", "mine.md")})
	s.projectFile(".claude/settings.json", `{"autoMemoryDirectory":"`+s.cwd+`"}`)
	for _, c := range []struct{ mode, path, want string }{
		{"plan", plans + "/new.md", ""},
		{"plan", s.cwd + "/plans/mine.md", ""},
		{"default", memory + "/topic/notes.md", ""},
		{"default", plans + "/new.md", "deny"},
		{"plan", s.cwd + "/plans/other.md", "deny"},
		{"plan", plans + "/../agents/planner.md", "deny"},
		{"plan", plans + "/run.sh", "deny"},
		{"plan", plans + "/link.md", "deny"},
		{"plan", memory + "/link.md", "deny"},
		{"plan", host.Claude.UserPath("projects", "elsewhere", "memory", "notes.md"), "deny"},
		{"plan", s.cwd + "/README.md", "deny"},
	} {
		if got, why := s.ruling("Write", fields{"file_path": c.path}, fields{"permission_mode": c.mode, "transcript_path": transcript}); got != c.want {
			t.Errorf("%s in mode %s: %q, want %q: %s", c.path, c.mode, got, c.want, why)
		}
	}

	s.userAgent("forgetful", "disallowedTools: Write(~/.claude/projects/**)")
	s.typed("agent forgetful")
	got, _ := s.ruling("Write", fields{"file_path": memory + "/notes.md"}, fields{"transcript_path": transcript})
	s.is(got, "deny")
}

func TestARemarkDoesNotReplaceAPlan(t *testing.T) {
	s := newSitting(t)
	s.typed("agent planner")
	for _, c := range []struct{ reply, want string }{
		{"Change one line.", "Change one line."},
		{"Change two lines.", "Change two lines."},
		{"Goal.\r\n\r\n1. Edit.\r\n2. Test.", "Goal.\r\n\r\n1. Edit.\r\n2. Test."},
		{"Yes, the plan covers that.", "Goal.\r\n\r\n1. Edit.\r\n2. Test."},
		{"Revised plan: only edit.", "Revised plan: only edit."},
	} {
		s.send("Stop", fields{"last_assistant_message": c.reply})
		plan, _ := session.LatestPlan(s.cwd)
		s.is(plan.Text, c.want)
	}
	s.typed("agent build")
	s.send("Stop", fields{"last_assistant_message": "1. Edited.\n2. Tested."})
	s.send("PreCompact", nil)
	s.holds(told(s.start("compact")), "Revised plan: only edit.")
}

func TestANameAndAPromptInOneGo(t *testing.T) {
	s := newSitting(t)
	s.userAgent("code", "description: x")
	s.userAgent("reviewer", "name: Code Reviewer")
	for _, c := range []struct{ args, agent, prompt string }{
		{"code reviewer", "Code Reviewer", ""},
		{"code reviewer check  this", "Code Reviewer", "check  this"},
		{"code it now", "code", "it now"},
		{`"Code Reviewer" why?`, "Code Reviewer", "why?"},
		{"use PLANNER:\nfirst\nsecond", "planner", "first\nsecond"},
		{"biuld it", "planner", ""},
	} {
		s.is(s.typed("agent "+c.args).Get("submit").Str, c.prompt)
		s.is(s.agent(), c.agent)
	}
	s.is(s.send("Command", fields{"command": "agent", "args": "build it", "origin": "model"}).Get("submit").Str, "")
}

func TestAUsersOwnNameWinsOverHelp(t *testing.T) {
	s := newSitting(t)
	s.says("marcha HELP", "/marcha lazy", "F7")
	s.says("agent help", "/agent off", "F5 for agent planner")
	s.says("agent --help", "/agent off")
	s.config("[gears.help]\nmax_effort = \"low\"\n")
	s.userAgent("help", "description: x")
	s.typed("marcha help")
	s.sends("high", "low")
	s.says("agent help", "Active agent: help")
}
