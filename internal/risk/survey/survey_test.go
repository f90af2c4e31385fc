package survey

import (
	"os"
	"path/filepath"
	"testing"

	"marchas/internal/risk"
	"marchas/internal/testenv"
	"marchas/internal/tool"
)

func TestScopeDescribesTheMachine(t *testing.T) {
	home := testenv.Home(t)
	root := testenv.Dir(t)
	t.Setenv("ELSEWHERE", home)
	if err := os.Symlink(home, filepath.Join(root, "link")); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]risk.Verdict{
		"touch a /tmp/a":                      risk.Fine,
		"touch link/a":                        risk.NeedsGrant,
		"touch $ELSEWHERE/a":                  risk.NeedsGrant,
		"rm old.txt":                          risk.NeedsGrant,
		"git switch trunk":                    risk.Never,
		"cat link/.hwip/config.json":          risk.Never,
		"ls ~/.local/state/hwip":              risk.Never,
		"ls ~/.local/state/marchas":           risk.Never,
		"touch ~/.config/marchas/config.toml": risk.Never,
	} {
		if got := risk.Judge(tool.Bash(command), Scope(root, []string{"trunk"}, []string{"old.txt"})); got.Verdict != want {
			t.Errorf("%s: got %+v, want %d", command, got, want)
		}
	}
}
