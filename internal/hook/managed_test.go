package hook

import (
	"strings"
	"testing"

	"marchas/internal/host"
	"marchas/internal/sys/testenv"
)

// inClaudeCode makes the events a command hook's, in a host whose module has not announced itself yet.
func (s *sitting) inClaudeCode() {
	s.t.Setenv("CLAUDE_PID", "42")
	s.t.Setenv("CLAUDE_PLUGIN_ROOT", s.cwd)
}

func (s *sitting) moduleStartsManaged() {
	s.t.Setenv("MARCHAS_MODULE", "42")
	s.t.Setenv("MARCHAS_MANAGED", "42")
}

func TestAStartThatOvertakesTheModuleWaitsForThePrompt(t *testing.T) {
	for hasModule, notices := range map[bool][]string{true: {"keeps its own system prompt"}, false: {"not being rewritten", "can't honour"}} {
		t.Run(notices[0], func(t *testing.T) {
			s := newSitting(t)
			s.userAgent("bare", "systemPromptMode: replace\nthinking: low")
			t.Setenv("MARCHAS_AGENT", "bare")
			s.inClaudeCode()
			s.is(s.start("startup").Raw, "")
			if hasModule {
				s.moduleStartsManaged()
			}
			first := s.send("UserPromptSubmit", fields{"prompt": "hello"})
			s.holds(told(first), "Prompt of bare")
			said := first.Get("systemMessage").Str
			if s.holds(said, notices...); strings.Count(said, "\n") != len(notices)-1 {
				t.Errorf("more than %q in %q", notices, said)
			}
			s.is(s.send("UserPromptSubmit", fields{"prompt": "again"}).Raw, "")
		})
	}
}

func TestOnlyWhatTheConversationLacksIsTooLongForAHook(t *testing.T) {
	s := newSitting(t)
	s.inClaudeCode()
	s.moduleStartsManaged()
	for name, size := range map[string]int{"middling": 6000, "long": 12000} {
		s.projectFile(".claude/agents/"+name+".md", "---\ndescription: x\n---\n"+strings.Repeat("x", size)+" LAST-WORD\n")
	}
	s.send("Command", fields{"command": "agent", "args": "middling", "adapter": true})
	s.holds(told(s.start("compact")), "LAST-WORD")

	s.send("Command", fields{"command": "agent", "args": "long", "adapter": true})
	s.is(told(s.start("compact")), "")
	s.holds(told(s.send("Refresh", fields{"tell": true, "adapter": true})), "LAST-WORD")
	s.is(told(s.send("Refresh", fields{"tell": true, "adapter": true})), "")
}

func TestAManagedHostHandsAPlanOnOnlyIfNoHookCouldHaveApproved(t *testing.T) {
	hook := func(matcher, more string) string {
		return `{"hooks":{"PermissionRequest":[{"matcher":"` + matcher + `","hooks":[{"type":"command","command":"x"` + more + `}]}]}}`
	}
	for name, c := range map[string]struct{ settings, plugin, want string }{
		"no hook":             {"{}", "{}", "build"},
		"another tool's":      {hook("Bash|Edit", ""), "{}", "build"},
		"in the background":   {hook("", `,"async":true`), "{}", "build"},
		"a plugin that's off": {`{"enabledPlugins":{"p@m":false}}`, hook("ExitPlanMode", ""), "build"},
		"every tool's":        {hook("*", ""), "{}", "planner"},
		"with no matcher":     {hook("", ""), "{}", "planner"},
		"a plugin's":          {`{"enabledPlugins":{"p@m":true}}`, hook("ExitPlanMode", ""), "planner"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSitting(t)
			plugin := testenv.Dir(t)
			testenv.Write(t, host.Claude.UserPath("settings.json"), c.settings)
			testenv.Write(t, host.Claude.UserPath(host.Claude.PluginIndex), `{"plugins":{"p@m":[{"installPath":"`+plugin+`"}]}}`)
			testenv.Write(t, plugin+"/hooks/hooks.json", c.plugin)
			s.inClaudeCode()
			s.moduleStartsManaged()
			s.typed("agent planner")
			notice := s.approve("PreToolUse", "PermissionRequest", "PostToolUse")
			if s.is(s.agent(), c.want); c.want == "planner" {
				s.holds(notice, "PermissionRequest hook in ", "/agent build")
			}
		})
	}
}

func TestARunDoesNotStartWithoutItsTools(t *testing.T) {
	s := newSitting(t)
	answer := s.send("Command", fields{"command": "hwip-auto", "args": "--no-phone 1h", "adapter": true, "tools_refused": "THE-REASON"})
	s.holds(answer.Get("text").Str, "no run was started", "THE-REASON")
	s.is(answer.Get("run").Raw+answer.Get("wake").Raw, "")
}
