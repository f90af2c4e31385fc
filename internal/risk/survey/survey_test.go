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

func TestTheDiskDecidesWhatARemovalOrAStashLoses(t *testing.T) {
	testenv.Home(t)
	for _, setUp := range [][]string{{"--index-version", "2"}, {"--index-version", "4"}} {
		root := testenv.Repo(t)
		for name, content := range map[string]string{
			".gitignore": "/corpus/\r\n*.csv\n!sample.csv\n*.o\nnode_modules\n", "src/a.go": "", "src/old/b.go": "", "src/old/forced.csv": "",
			"corpus/a": "", "runs/x/a.csv": "", "lab/.gitignore": "raw/**", "lab/raw/a": "", "mine/notes.txt": "",
			"work/a.c": "", "work/a.o": "", "work/sample.csv": "", "work/node_modules/a/b.csv": "",
		} {
			testenv.Write(t, filepath.Join(root, name), content)
		}
		testenv.Git(t, root, "add", "-f", "src")
		testenv.Git(t, root, append([]string{"update-index"}, setUp...)...)
		expect := func(want risk.Verdict, commands ...string) {
			t.Helper()
			scope := Scope(root, nil, []string{"mine/notes.txt"})
			scope.Branch = "auto/x"
			for _, command := range commands {
				if got := risk.Judge(tool.Bash(command), scope); got.Verdict != want {
					t.Errorf("%v: %s: got %+v, want %d", setUp, command, got, want)
				}
			}
		}
		expect(risk.Fine, "rm -rf work", "rm -rf wo* absent", "rm -r src/old", "git stash", "git checkout src/a.go", "echo x > mine/new.txt")
		expect(risk.NeedsGrant, "rm -rf corpus", "rm -rf runs/x", "rm -rf r*", "rm -rf lab", "rm -rf mine", "rm -rf src", "git checkout work", "echo x > mine/notes.txt")
		testenv.Git(t, root, "add", "-N", "work/a.c")
		expect(risk.Fine, "git stash")
		testenv.Git(t, root, "add", "-A")
		expect(risk.NeedsGrant, "git stash", "git rm -rf mine")
		expect(risk.Fine, "git stash push src", "git stash pop")
	}
}
