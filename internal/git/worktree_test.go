package git

import (
	"slices"
	"strings"
	"testing"

	"marchas/internal/sys/testenv"
)

var oddNames = []string{"plain", "two words", " lead", "new\nline", "\xff\xfe", "worktree x", "-> y", `"quoted"`}

// Each parser takes any bytes, and gives back a name as it was.
func FuzzCheckoutParsers(f *testing.F) {
	for _, name := range oddNames {
		f.Add(name)
	}
	hash := strings.Repeat("a", 40)
	f.Fuzz(func(t *testing.T, name string) {
		parseChanges(name)
		parseWorktrees(name)
		parseCommits(name)
		if name == "" || strings.Contains(name, "\x00") {
			return
		}
		if got := parseChanges("?? " + name + "\x00 M b\x00"); !slices.Equal(got, []Change{{"??", name}, {" M", "b"}}) {
			t.Errorf("status: %q", got)
		}
		listing := "worktree " + name + "\x00HEAD " + hash + "\x00branch refs/heads/b\x00locked " + name + "\x00\x00worktree w\x00detached\x00prunable gone\x00\x00"
		if got := parseWorktrees(listing); !slices.Equal(got, []Worktree{{Path: name, Branch: "b"}, {Path: "w", Prunable: true}}) {
			t.Errorf("worktrees: %v", got)
		}
		subject := strings.ReplaceAll(name, "\n", " ")
		if got := parseCommits(hash + " " + subject + "\n"); !slices.Equal(got, []Commit{{hash, subject}}) {
			t.Errorf("log: %q", got)
		}
	})
}

func TestDeleteBranchOnlyAtItsTip(t *testing.T) {
	testenv.Home(t)
	c := Client{Dir: testenv.Repo(t)}
	old := testenv.Git(t, c.Dir, "rev-parse", "HEAD")
	testenv.Git(t, c.Dir, "commit", "--allow-empty", "-m", "Moved")
	testenv.Git(t, c.Dir, "branch", "work")
	for _, tip := range []string{"", strings.Repeat("0", 40), old} {
		err := c.DeleteBranch(t.Context(), "work", tip)
		if left, _ := c.BranchTip(t.Context(), "work"); err == nil || left == "" {
			t.Fatalf("deleted at %q", tip)
		}
	}
}
