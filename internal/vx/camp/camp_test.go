package camp

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"marchas/internal/sys/testenv"
	"marchas/internal/vx/task"
)

func TestStoredPool(t *testing.T) {
	testenv.Home(t)
	file := poolFile(&task.Project{ID: "sample"})
	testenv.Write(t, file.Path, testenv.Read(t, "testdata/pool-v1.json"))
	got, err := file.Load()
	if want := []slot{{1, "/camps/1/project", "old"}, {2, "/camps/2/project", "fix"}}; err != nil || !slices.Equal(got.Slots, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

// Every branch gets an id, and git takes every id as part of a branch's name.
func FuzzNameFor(f *testing.F) {
	for _, branch := range []string{"feat/login", "vexillum/fix", "-x", "é", "a..b", "x.lock", "v1.2/", strings.Repeat("a", 300)} {
		f.Add(branch)
	}
	f.Fuzz(func(t *testing.T, branch string) {
		id := nameFor(branch)
		if checkName(id) != nil || exec.Command("git", "check-ref-format", "refs/heads/"+task.BranchPrefix+id).Run() != nil {
			t.Errorf("%q became %q", branch, id)
		}
	})
}
