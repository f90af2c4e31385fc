package host

import (
	"path/filepath"
	"testing"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

func TestWhatClaudeCodesSandboxHides(t *testing.T) {
	const on, denyHome = `{"sandbox":{"enabled":true}}`, `{"sandbox":{"enabled":true,"filesystem":{"denyRead":["~/"]}}}`
	for _, c := range []struct{ user, project, want string }{
		{on, ``, "shown"},
		{denyHome, ``, "hidden"},
		{"\ufeff" + denyHome, `{"sandbox":{"filesystem":{"allowRead":["."]}}}`, "hidden"},
		{denyHome, `{"sandbox":{"enabled":false}}`, "shown"},
		{denyHome, `{"sandbox":{"filesystem":{"allowRead":["~/.local/state"]}}}`, "shown"},
		{`{"sandbox":{"enabled":true,"filesystem":{"denyRead":["~/.ssh","~/.loc","~/**/*.pem"]}}}`, ``, "shown"},
		{`{"sandbox":{"enabled":true},"permissions":{"deny":["Read(~/.local/**)"]}}`, ``, "hidden"},
		{on, `{"permissions":{"deny":["Read(/**)","Read(./.env)","Edit(~/**)"]}}`, "shown"},
		{on, `{"sandbox":{"filesystem":{"denyRead":["~/.local"]}}}`, "hidden by the repository"},
		{`{"permissions":{"deny":["Read(~/.local/**)"]}}`, on, "hidden by the repository"},
	} {
		testenv.Home(t)
		project := testenv.Dir(t)
		testenv.Write(t, Claude.UserPath("settings.json"), c.user)
		testenv.Write(t, filepath.Join(project, ".claude", "settings.json"), c.project)
		got := "shown"
		if hiding, hidden := Claude.OwnSandbox(project).Hides(filepath.Join(paths.Home(), ".local", "state", "x")); hiding.ByRepository {
			got = "hidden by the repository"
		} else if hidden {
			got = "hidden"
		}
		if got != c.want {
			t.Errorf("%s and %s: %s", c.user, c.project, got)
		}
	}
}
