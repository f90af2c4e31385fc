package verify

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"marchas/internal/sys/hint"
	"marchas/internal/sys/testenv"
)

// lintsFindings prints the file findings as a linter would, and fails if there are any.
const lintsFindings = "! grep . findings"

// changeOn returns a checkout whose branch work has change on top of the base.
func changeOn(t *testing.T, base, change project) (dir string, from Base) {
	testenv.Home(t)
	dir = testenv.Repo(t)
	commit := func(p project) {
		p.writeIn(t, dir)
		testenv.Git(t, dir, "add", "-A")
		testenv.Git(t, dir, "commit", "-qm", "Change")
	}
	commit(base)
	from = Base{"main", testenv.Git(t, dir, "rev-parse", "HEAD")}
	testenv.Git(t, dir, "switch", "-qc", "work")
	commit(change)
	return dir, from
}

func isHome(t *testing.T, dir string) {
	t.Helper()
	if got := testenv.Git(t, dir, "status", "--porcelain", "--branch") + testenv.Git(t, dir, "for-each-ref", "refs/worktree"); got != "## work" {
		t.Errorf("the checkout is left as %q", got)
	}
}

func TestAChangeCannotChooseItsChecks(t *testing.T) {
	dir, base := changeOn(t, project{"pytest.ini": "", ".gitignore": ".venv", ".venv/pyvenv.cfg": ""},
		project{".marchas.toml": "[verify]\ntest=[]", "Makefile": "test:\n\ttrue\nlint:\n\tx\n"})
	plan, err := FindAtBase(t.Context(), dir, base)
	if got := fmt.Sprint(plan.Lint, plan.Test, err); got != "[make lint] [.venv/bin/pytest] <nil>" {
		t.Error(got)
	}
}

func TestFailuresThatTheBaseHasToo(t *testing.T) {
	const old = "a.py:1:1: E1 old\n"
	for what, c := range map[string]struct {
		change project
		want   string
	}{
		"green":            {project{"findings": ""}, "[]"},
		"moved":            {project{"findings": "a.py:9:1: E1 old\n"}, "[a.py: E1 old]"},
		"one more":         {project{"findings": old + "b.py:1:1: E2 new\n"}, "[a.py: E1 old] red [b.py: E2 new] []"},
		"without a name":   {project{"findings": "it broke\n"}, "[] red [] []"},
		"new dependencies": {project{"yarn.lock": ""}, "[] red [] [main may fail too, but was not tried: yarn.lock has changed, so what is installed here is not what it uses]"},
	} {
		dir, base := changeOn(t, project{"findings": old}, c.change)
		known, err := AgainstBase(t.Context(), Job{Dir: dir, Commands: []string{"true", lintsFindings}}, base)
		got := fmt.Sprint(known)
		if failure, red := errors.AsType[*Failure](err); red {
			got += fmt.Sprint(" red ", failure.New, hint.All(err))
		} else if err != nil {
			t.Fatal(err)
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", what, got, c.want)
		}
		isHome(t, dir)
	}
}

func TestAnInterruptionAtTheBaseLeavesItAndSavesEdits(t *testing.T) {
	dir, base := changeOn(t, project{"findings": "a.py:1:1: E1 old\n"}, project{"new": "x"})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := AgainstBase(ctx, Job{Dir: dir, Commands: []string{lintsFindings}, Starting: func(command string) {
		if strings.Contains(command, "on main") {
			testenv.Write(t, filepath.Join(dir, "findings"), "typed meanwhile")
			cancel()
		}
	}}, base)
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	isHome(t, dir)
	ref := testenv.Git(t, dir, "for-each-ref", "--format=%(refname)", editedRefs)
	if got := testenv.Git(t, dir, "show", ref+":findings"); got != "typed meanwhile" {
		t.Error(got)
	}
}

func TestRecoverAfterAKill(t *testing.T) {
	dir, base := changeOn(t, project{"a": ""}, project{"b": ""})
	testenv.Git(t, dir, "update-ref", baseRef, base.Commit)
	testenv.Git(t, dir, "symbolic-ref", awayRef, "refs/heads/work")
	testenv.Git(t, dir, "switch", "-q", "--detach", base.Commit)
	for range 2 {
		if err := Recover(t.Context(), dir); err != nil {
			t.Fatal(err)
		}
		isHome(t, dir)
	}
}
