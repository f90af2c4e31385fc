package marchas

import (
	"path/filepath"
	"slices"
	"testing"

	"marchas/internal/agent"
	"marchas/internal/guard/consent"
	"marchas/internal/guard/readonly"
	"marchas/internal/guard/unattended"
	"marchas/internal/host/tool"
	"marchas/internal/sys/testenv"
	"marchas/internal/verify"
)

func permits(limits agent.Limits, line string) bool {
	role := agent.Role{Name: "a", Limits: []agent.Limits{limits}}
	return role.Permit(tool.Bash(line), agent.Place{}).Decision == tool.Pass
}

// Only package shell knows these programs, and every reader of shell lines sees through them.
// The commands behind them are ones that no reader would guess at among an unknown program's arguments.
func TestAWrapperTaughtOnceReachesEveryReader(t *testing.T) {
	makefile := func(text string) verify.Files {
		dir := t.TempDir()
		testenv.Write(t, filepath.Join(dir, "Makefile"), text)
		return verify.Folder(dir)
	}
	sees := map[string]func(wrapper string) bool{
		"the read-only guard": func(wrapper string) bool {
			return readonly.Judge(wrapper+" touch a", readonly.Policy{}).Class == readonly.Writes
		},
		"a run's guard": func(wrapper string) bool {
			return unattended.Judge(tool.Bash(wrapper+" touch /etc/a"), unattended.Scope{Root: "/p", Home: "/h"}).Verdict == unattended.NeedsGrant
		},
		"vx's consent": func(wrapper string) bool {
			return slices.Contains(consent.Needed(tool.Bash(wrapper+` vx "$verb"`)), consent.Need{What: consent.Unknown})
		},
		"an agent's deny pattern": func(wrapper string) bool {
			return !permits(agent.Limits{Deny: []string{"Bash(touch:*)"}}, wrapper+" touch a")
		},
		"the verifier": func(wrapper string) bool {
			return verify.Changed([]string{wrapper + " make test"}, makefile("test:\n\tfalse\n"), makefile("test:\n\ttrue\n")) != nil
		},
	}
	for reader, sees := range sees {
		for _, wrapper := range []string{"direnv exec .", "uv run", "nix develop -c", "aws-vault exec prod --", "rtk", "npx -y", "timeout 9"} {
			if !sees(wrapper) {
				t.Errorf("%s does not see through %s", reader, wrapper)
			}
		}
		if sees("unheard-of") {
			t.Errorf("%s needs no teaching, so this test shows nothing", reader)
		}
	}
}

func TestAnAllowanceOfALauncherCoversWhatItRuns(t *testing.T) {
	list := agent.Limits{Allowlist: true, Allow: []string{"Bash(uv run:*)"}, Deny: []string{"Bash(git push:*)"}}
	rules := agent.Limits{Rules: []agent.Rule{
		{Tool: "bash", Pattern: "*", Decision: tool.Deny},
		{Tool: "bash", Pattern: "uv run *", Decision: tool.Allow},
		{Tool: "bash", Pattern: "git push*", Decision: tool.Deny},
	}}
	for line, want := range map[string]bool{
		"uv run pytest -q": true, "uv run bash -c 'pytest -q'": true, "uv run echo git push": true,
		"pytest": false, "uv run git push": false, "uv run unheard-of git push": false, "uv run bash -c 'git -C a push'": false,
	} {
		if permits(list, line) != want || permits(rules, line) != want {
			t.Errorf("%s: the list permits it: %v, the rules: %v, want %v", line, permits(list, line), permits(rules, line), want)
		}
	}
}
