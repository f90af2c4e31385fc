package survey

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"marchas/internal/guard/unattended"
	"marchas/internal/host/tool"
	"marchas/internal/sys/testenv"
)

// inAnyCase finds a path as a volume that ignores letter case would.
func inAnyCase(path string) string {
	dir, name := filepath.Split(strings.TrimSuffix(path, "/"))
	if name == "" {
		return "/"
	}
	dir = inAnyCase(dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), name) {
			name = entry.Name()
		}
	}
	return filepath.Join(dir, name)
}

func TestPathsAreComparedAsTheVolumeDoes(t *testing.T) {
	testenv.Home(t)
	root := testenv.Repo(t)
	testenv.Write(t, filepath.Join(root, "Notes.txt"), "mine")
	actual := Scope(root, nil, unattended.PreExisting{Untracked: []string{"Notes.txt"}}, nil)
	folding := actual
	folding.Spell = newSpeller(
		func(path string) (fs.FileInfo, error) { return os.Lstat(inAnyCase(path)) },
		func(path string) ([]fs.DirEntry, error) { return os.ReadDir(inAnyCase(path)) },
	).spell
	_, err := os.Lstat(filepath.Join(root, "NOTES.TXT"))
	actualFolds := err == nil

	for command, want := range map[string]unattended.Verdict{
		"echo a > .GIT/config": unattended.NeedsGrant, "rm -r .Git": unattended.NeedsGrant, "touch .Marchas.toml": unattended.NeedsGrant,
		"touch .Claude/Settings.json": unattended.NeedsGrant, "echo a > notes.TXT": unattended.NeedsGrant, "rm NOTES.txt": unattended.NeedsGrant,
		"cat ~/.Config/Marchas/config.toml": unattended.Never,
	} {
		if got := unattended.Judge(tool.Bash(command), folding); got.Verdict != want {
			t.Errorf("%s: got %+v, want %d", command, got, want)
		}
		if got := unattended.Judge(tool.Bash(command), actual); (got.Verdict == want) != actualFolds {
			t.Errorf("%s on this volume: got %+v", command, got)
		}
	}
	if got := unattended.Judge(tool.Bash("touch "+strings.ToUpper(root)+"/New.go"), folding); got.Verdict != unattended.Fine {
		t.Errorf("the working tree is not known in capitals: %+v", got)
	}
}
