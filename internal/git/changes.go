package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"marchas/internal/sys/scratch"
)

// Change is one uncommitted change.
type Change struct {
	Code string // the two letters of git status
	Path string // raw bytes; a nested repository ends in a slash
}

// Changes lists the uncommitted changes, untracked files included, whatever the user's settings hide.
func (c Client) Changes(ctx context.Context) ([]Change, error) {
	out, err := c.Feed(ctx, "", "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
	return parseChanges(out), err
}

func parseChanges(out string) []Change {
	var changes []Change
	for entry := range strings.SplitSeq(out, "\x00") {
		if len(entry) > 3 && entry[2] == ' ' {
			changes = append(changes, Change{Code: entry[:2], Path: entry[3:]})
		}
	}
	return changes
}

// AllChanges is Changes, plus edits to files marked assume-unchanged or skip-worktree.
// The client must be at the top of its checkout.
func (c Client) AllChanges(ctx context.Context) ([]Change, error) {
	masked, err := c.masked(ctx)
	if err != nil {
		return nil, err
	}
	if masked == "" {
		return c.Changes(ctx)
	}
	var changes []Change
	err = c.OnIndexCopy(ctx, func(onCopy Client) (err error) {
		if err = onCopy.Unmask(ctx); err == nil {
			changes, err = onCopy.Changes(ctx)
		}
		return err
	})
	return changes, err
}

// Unmask makes git look again at files marked assume-unchanged or skip-worktree.
func (c Client) Unmask(ctx context.Context) error {
	masked, err := c.masked(ctx)
	for _, flag := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
		if err == nil && masked != "" {
			_, err = c.Feed(ctx, masked, "update-index", flag, "-z", "--stdin")
		}
	}
	return err
}

// masked lists, each ended by a NUL, the files on disk whose edits git has been told to overlook.
func (c Client) masked(ctx context.Context) (string, error) {
	out, err := c.Feed(ctx, "", "ls-files", "-v", "-z")
	var paths strings.Builder
	for entry := range strings.SplitSeq(out, "\x00") {
		if tag, path, _ := strings.Cut(entry, " "); tag == "h" || tag == "s" || tag == "S" {
			if _, err := os.Lstat(filepath.Join(c.Dir, path)); err == nil { // a sparse checkout lacks the rest
				paths.WriteString(path + "\x00")
			}
		}
	}
	return paths.String(), err
}

// OnIndexCopy calls do with a client that works on a throwaway copy of the index.
func (c Client) OnIndexCopy(ctx context.Context, do func(Client) error) error {
	folder, err := scratch.New()
	if err != nil {
		return err
	}
	defer folder.Remove()
	index := filepath.Join(folder.Path, "index")
	if err := c.copyIndex(ctx, index); err != nil {
		return err
	}
	return do(c.With("GIT_INDEX_FILE=" + index))
}

// Paused names the operation that waits to be continued in a worktree's git folder, or is "".
// Such a worktree may show a clean status.
func Paused(gitDir string) string {
	for _, sign := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"REVERT_HEAD", "revert"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"sequencer", "cherry-pick"}, {"BISECT_START", "bisect"},
	} {
		if _, err := os.Lstat(filepath.Join(gitDir, sign[0])); err == nil {
			return sign[1]
		}
	}
	return ""
}
