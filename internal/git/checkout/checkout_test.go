package checkout

import (
	"path/filepath"
	"testing"

	"marchas/internal/sys/testenv"
)

func TestFindAgreesWithGit(t *testing.T) {
	testenv.Home(t)
	main, linked := testenv.Repo(t), testenv.Dir(t)
	testenv.Git(t, main, "worktree", "add", "-q", "-b", "topic/x", linked)
	for _, root := range []string{main, linked} {
		checkout, ok := Find(filepath.Join(root, "some", "folder"))
		if !ok || checkout.Root != root || checkout.Main() != main || checkout.Linked() != (root == linked) ||
			checkout.Branch() != testenv.Git(t, root, "branch", "--show-current") {
			t.Errorf("%s: got %+v", root, checkout)
		}
	}
	if checkout, ok := Find(testenv.Dir(t)); ok {
		t.Errorf("outside git: got %+v", checkout)
	}
}

func TestAReftablesStubIsNoBranch(t *testing.T) {
	checkout := Checkout{GitDir: t.TempDir()}
	testenv.Write(t, filepath.Join(checkout.GitDir, "HEAD"), "ref: refs/heads/.invalid\n")
	if got := checkout.Branch(); got != "" {
		t.Errorf("got the branch %q", got)
	}
}
