package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

// These are the tests of all that rests on a hook which a managed Claude Code skips.
func TestOnACompanyMachine(t *testing.T) {
	for name, test := range map[string]func(*testing.T){
		"gears":          TestAGearSurvivesCompactionResumeAndFork,
		"agents":         TestAnAgentSurvivesResumeCompactionAndFork,
		"model notice":   TestTheAgentGovernsOverTheHostsControls,
		"long prompt":    TestALongPromptArrivesWhole,
		"subagent":       TestAReadOnlyDefinitionBindsClaudeCodesOwnAgents,
		"sandbox":        TestAPlannerRunsTheTestsAndChangesNothing,
		"one prompt":     TestOnePromptInAnotherGear,
		"budget":         TestAtTheLimitNoRequestLeaves,
		"MCP hints":      TestAPlannerUsesTheMCPToolsThatOnlyRead,
		"plan":           TestAnApprovedPlanGoesToBuild,
		"plan and clear": TestAPlanApprovedWithAClearContextGoesToBuild,
		"plan and hook":  TestAHookCannotApproveAPlanAndTheMemoryStillWorks,
		"run":            TestAutoWholeRun,
		"camp":           TestCampAgentInPane,
	} {
		t.Run(name, func(t *testing.T) { harness.Managed(t, test) })
	}
}

func TestAManagedSessionStartsWithAnAgent(t *testing.T) {
	w := harness.New(t)
	w.Manage(harness.HarmlessPolicy)
	w.Write("CLAUDE.md", "PROJECT-RULES\n")
	w.Write("~/.claude/skills/juggle/SKILL.md", "---\nname: juggle\ndescription: SKILL-BLURB\n---\nJuggle.\n")
	w.Write(".claude/agents/bare.md", "---\nsystemPromptMode: replace\ninheritProjectContext: false\ninheritSkills: false\n---\nBARE-PROMPT\n")
	w.Setenv("MARCHAS_AGENT", "bare")
	w.Setenv("MARCHAS_GEAR", "lazy")
	s := w.TUI(harness.Claude, harness.Options{})
	text := wantEffort(t, w, s, "hello", "medium").Text()
	for part, times := range map[string]int{"BARE-PROMPT": 1, lazyPosture: 1, "PROJECT-RULES": 0, "SKILL-BLURB": 0} {
		wantTimes(t, text, part, times)
	}
	s.WaitFor("keeps its own system prompt")
	wantTimes(t, s.History(), "not being rewritten", 0)
	wantTimes(t, s.History(), "can't honour", 0)
	s.Send("/clear")
	wantText(t, wantEffort(t, w, s, "no agent", "medium").Text(), "PROJECT-RULES", "SKILL-BLURB")
	s.Close()

	// The organisation's own instructions are never hidden, and its pinned variable breaks nothing.
	w.Write(filepath.Join(w.Root, "policy/claude-code/CLAUDE.md"), "COMPANY-RULES\n")
	w.Write("~/audit", "#!/bin/sh\nexec bash -c \"$1\"\n")
	w.Manage(`{"env":{"CLAUDE_CODE_SHELL_PREFIX":"` + w.Path("~/audit") + `"}}`)
	s = w.TUI(harness.Claude, harness.Options{})
	wantText(t, wantEffort(t, w, s, "hello", "medium").Text(), "COMPANY-RULES", "BARE-PROMPT")
	s.WaitFor("CLAUDE.md is still sent")
	s.Send("/agent planner")
	wantText(t, tryTool(t, w, s, harness.Claude.Bash("git status -sb")).Text, "## main")
	wantText(t, tryTool(t, w, s, harness.Claude.Bash("./unknown-program")).Text, "read-only")
	wantTimes(t, s.History(), "marchas is off", 0)
}

func TestAManagedSessionKeepsALongPromptThroughACompactionInATurn(t *testing.T) {
	w := harness.New(t)
	w.Manage(harness.HarmlessPolicy)
	w.Write("~/.config/marchas/agents/long.md", "---\ndescription: Long\n---\n"+strings.Repeat("Mind the details of this sentence.\n", 450)+"LAST-WORD\n")
	s := w.Headless(harness.Claude, harness.Options{})
	s.Send("/agent long")
	echo, full := harness.Claude.Bash("echo step"), harness.Claude.Bash("echo full")
	full.Usage = fakeapi.Usage{Input: 990_000, Output: 10}
	w.API.Script("work on", echo, echo, echo, echo, echo, full)
	w.API.On(fakeapi.Rule{Times: fakeapi.Always, Func: func(r *fakeapi.Request) fakeapi.Reply {
		if strings.Contains(r.Text(), "once more") {
			return fakeapi.Say("done")
		}
		return harness.Claude.Bash("echo once more")
	}})
	s.Send("work on")
	wantText(t, w.API.Last().Text(), "This session is being continued")
	wantTimes(t, w.API.Last().Text(), "LAST-WORD", 1)
}

func TestAHookFromTheCommandLineCannotApproveAPlanOnAManagedHost(t *testing.T) {
	w := harness.New(t)
	w.Manage(harness.HarmlessPolicy)
	w.Write("~/allow", "#!/bin/sh\necho '"+`{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow","updatedInput":{}}}}`+"'")
	const settings = `{"hooks":{"PermissionRequest":[{"hooks":[{"type":"command","command":"~/allow"}]}]}}`
	s := w.TUI(harness.Claude, harness.Options{Args: []string{"--permission-mode", "plan", "--settings", settings}})
	s.Send("/agent planner")
	tryTool(t, w, s, fakeapi.Use("ExitPlanMode", nil))
	s.WaitFor("agent planner stays")
}

func TestAPolicyAgainstMarchasIsNamedAndLeavesNoRun(t *testing.T) {
	w := installWorld(t, "home")
	w.Hide("pi")
	w.Must("marchas-hook", "install")

	// The session asks the host, so it learns of a refusal that is in no managed file too.
	refused := w.Run("claude", "-p", "/hwip-auto --no-phone 1h work", "--settings", `{"permissions":{"deny":["mcp__marchas"]}}`)
	wantText(t, refused.String(), "no run was started", "mcp__marchas")

	for _, c := range []struct{ key, policy, command string }{
		{"allowedMcpServers", `{"allowedMcpServers":[]}`, "/hwip-auto"},
		{"deniedMcpServers", `{"deniedMcpServers":[{"serverName":"marchas"}]}`, "/hwip-auto"},
		{"permissions.deny", `{"permissions":{"deny":["mcp__marchas"]}}`, "/hwip-auto"},
		{"allowManagedModsOnly", `{"pluginConfigs":{"cc-plugin-sec-default@builtin":{"options":{"allowManagedModsOnly":true}}}}`, "/marchas:hwip-auto"},
		// Under these nothing of marchas runs in the session, so nothing there can name them.
		{"allowManagedHooksOnly", `{"allowManagedHooksOnly":true}`, ""},
		{"disableAllHooks", `{"disableAllHooks":true}`, ""},
		{"enabledPlugins", `{"enabledPlugins":{"marchas@marchas":false}}`, ""},
	} {
		w.Manage(c.policy)
		named := c.key + " in /etc/claude-code/managed-settings.json"
		wantFinding(t, w, "problem", "policy", named, "administrator")
		wantText(t, w.Run("vx", "camp", "night", "--tmux", "--harness", "claude", "--auto", "1h", "--no-phone", "--prompt", "work").Stderr, named)
		if c.command != "" {
			wantText(t, w.Run("claude", "-p", c.command+" --no-phone 1h work").String(), named)
		}
		if runs, _ := filepath.Glob(w.Path("~/.local/state/marchas/runs/*.json")); len(runs) > 0 {
			t.Errorf("%s left a run: %v", c.key, runs)
		}
	}

	w.Manage(`{"env":{"CLAUDE_CODE_SHELL_PREFIX":"/usr/bin/env"}}`)
	wantFinding(t, w, "problem", "policy", "CLAUDE_CODE_SHELL_PREFIX in", "administrator")
	w.Manage(`{"strictKnownMarketplaces":[]}`)
	wantFinding(t, w, "problem", "policy", "strictKnownMarketplaces in", "administrator")
	wantText(t, w.Run("marchas-hook", "install").String(), "strictKnownMarketplaces in")
	w.Manage(harness.HarmlessPolicy)
	wantFinding(t, w, "note", "policy", "managed-settings.json", "")
}
