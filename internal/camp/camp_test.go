package camp

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"marchas/internal/clock"
	"marchas/internal/task"
	"marchas/internal/testenv"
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

func TestOnlyOldAndSurplusRescuesExpire(t *testing.T) {
	testenv.Home(t)
	root := testenv.Repo(t)
	add := func(name string, days int) {
		testenv.Git(t, root, "update-ref", rescueRefs+name+"/"+clock.Now().UTC().AddDate(0, 0, -days).Format(rescueTime), "HEAD")
	}
	left := func() string {
		(&strike{Held: &task.Held{Project: &task.Project{Root: root}}}).expireRescues(t.Context())
		return testenv.Git(t, root, "for-each-ref", "--format=%(refname)", rescueRefs)
	}
	add("old", rescueDays+1)
	if !strings.Contains(left(), "/old/") {
		t.Error("the only rescue expired")
	}
	for i := range keptRescues + 1 {
		add(fmt.Sprint("new", i), 1)
	}
	if refs := left(); strings.Contains(refs, "/old/") || len(strings.Fields(refs)) != keptRescues+1 {
		t.Errorf("left: %s", refs)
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
