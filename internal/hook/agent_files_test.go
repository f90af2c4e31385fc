package hook

import (
	"testing"

	"marchas/internal/guard/readonly"
)

func (s *sitting) rules(tool string, input fields, want string, parts ...string) {
	s.t.Helper()
	decision, reason := s.ruling(tool, input, nil)
	s.is(decision, want)
	s.holds(reason, parts...)
}

func TestASlipInTheReadOnlySettingsStopsOnlyReadOnlyAgents(t *testing.T) {
	s := newSitting(t)
	s.config("[readonly]\ndeny = ['git log' 'WebFetch']")
	s.writes("", "")
	s.says("agent planner", "runs no tool until", "config.toml:2")
	s.rules("Bash", fields{"command": "git log"}, "deny", "config.toml:2")
	if Check("git log", s.cwd).Class == readonly.Reads {
		t.Error("check passes what the settings may deny")
	}
	s.config("")
	s.rules("Read", fields{"file_path": "a"}, "")
	s.projectFile(".marchas.toml", "[readonly\ndeny = ['WebFetch']")
	s.rules("WebFetch", fields{"url": "x"}, "deny", ".marchas.toml:1")
}

func TestDefaultAgent(t *testing.T) {
	s := newSitting(t)
	s.config("default_agent = 'plannr'")
	s.holds(s.start("startup").Raw, "default_agent names the unknown agent", "planner")
	s.writes("", "deny")

	s = s.as("slipped")
	s.config("default_agent = planner")
	s.holds(s.start("startup").Raw, "config.toml:1")
	s.writes("", "deny")
	s.typed("agent off")
	s.writes("", "")

	s = s.as("sound")
	s.config("default_agent = 'planner'\n[agents.planner]\nmodel = 'claude-sonnet-4-6[1m]'")
	s.start("startup")
	s.writes("", "deny")
	s.runsOn("claude-sonnet-4-6", "claude-sonnet-4-6[1m]")
	s.typed("agent off")
	s.start("resume")
	s.writes("", "")
	s.runsOn("claude-sonnet-4-6", "")

	s = s.as("cleared")
	s.start("clear")
	s.writes("", "deny")

	s = s.as("variable")
	t.Setenv("MARCHAS_AGENT", "build")
	s.start("startup")
	s.writes("", "")
}

func TestADocsWriter(t *testing.T) {
	s := newSitting(t)
	s.userAgent("docs", "acceptanceRole: read-only\ntools: Read, Bash, Write(docs/**)")
	answer := s.typed("agent docs")
	s.holds(answer.Get("text").Str, "may still edit: docs/**")
	s.holds(answer.Get("context.0").Str, "You may edit only")
	s.rules("Write", fields{"file_path": "docs/a.md"}, "")
	s.rules("Write", fields{"file_path": "a.md"}, "deny", "only these files: docs/**")
	s.rules("Bash", fields{"command": "git status"}, "")
	s.rules("Bash", fields{"command": "touch docs/a.md"}, "deny")
	s.is(s.send("ToolList", fields{"tools": []string{"read", "write", "edit"}}).Get("tools").Raw, `["read","write"]`)
	s.config("[readonly]\ndeny = ['Write']")
	s.rules("Write", fields{"file_path": "docs/a.md"}, "deny")
}

func TestAFileThatDoesNotDoWhatItSeemsToIsToldAtTheSwitch(t *testing.T) {
	s := newSitting(t)
	s.userAgent("planner", "model: opus")
	s.says("agent planner", "no longer read-only", "[agents.planner]")
	s.userAgent("build", "description: Careful\nreadonly = true")
	s.says("agent build", "Nothing changed", "build.md:3")
	s.rules("Agent", fields{"subagent_type": "build"}, "deny", "build.md:3")
	s.rules("Agent", fields{"subagent_type": "Explore"}, "")
}
