package survey

import (
	"os"
	"path/filepath"
	"testing"

	"marchas/internal/guard/unattended"
	"marchas/internal/host/tool"
	"marchas/internal/phone/local"
	"marchas/internal/sys/testenv"
)

func TestScopeDescribesTheMachine(t *testing.T) {
	home := testenv.Home(t)
	root := testenv.Dir(t)
	t.Setenv("ELSEWHERE", home)
	if err := os.Symlink(home, filepath.Join(root, "link")); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]unattended.Verdict{
		"touch a /tmp/a":                      unattended.Fine,
		"touch link/a":                        unattended.NeedsGrant,
		"touch $ELSEWHERE/a":                  unattended.NeedsGrant,
		"rm old.txt":                          unattended.NeedsGrant,
		"git switch trunk":                    unattended.Never,
		"cat link/.hwip/config.json":          unattended.Never,
		"ls ~/.local/state/hwip":              unattended.Never,
		"ls ~/.local/state/marchas":           unattended.Never,
		"touch ~/.config/marchas/config.toml": unattended.Never,
	} {
		if got := unattended.Judge(tool.Bash(command), Scope(root, []string{"trunk"}, unattended.PreExisting{Untracked: []string{"old.txt"}}, local.Dirs())); got.Verdict != want {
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
		expect := func(want unattended.Verdict, commands ...string) {
			t.Helper()
			scope := Scope(root, nil, unattended.PreExisting{Untracked: []string{"mine/notes.txt"}, Ignored: []string{"corpus/a", "runs/x/a.csv", "lab/raw/a"}}, nil)
			scope.Branch = "auto/x"
			for _, command := range commands {
				if got := unattended.Judge(tool.Bash(command), scope); got.Verdict != want {
					t.Errorf("%v: %s: got %+v, want %d", setUp, command, got, want)
				}
			}
		}
		expect(unattended.Fine, "rm -rf work", "rm -rf wo* absent", "rm -r src/old", "git stash", "git checkout src/a.go", "echo x > mine/new.txt")
		expect(unattended.NeedsGrant, "rm -rf corpus", "rm -rf runs/x", "rm -rf r*", "rm -rf lab", "rm -rf mine", "rm -rf src", "git checkout work", "echo x > mine/notes.txt")
		testenv.Git(t, root, "add", "-N", "work/a.c")
		expect(unattended.Fine, "git stash")
		testenv.Git(t, root, "add", "-A")
		expect(unattended.NeedsGrant, "git stash", "git rm -rf mine")
		expect(unattended.Fine, "git stash push src", "git stash pop")
	}
}
