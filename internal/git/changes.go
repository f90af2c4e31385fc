package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
func (c Client) AllChanges(ctx context.Context) (changes []Change, err error) {
	entries, err := c.index(ctx)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(entries, entry.masked) {
		return c.Changes(ctx)
	}
	err = c.onIndexCopy(ctx, func(scratch Client) (err error) {
		if err = scratch.unmask(ctx, c.onDisk); err == nil {
			changes, err = scratch.Changes(ctx)
		}
		return err
	})
	return changes, err
}

// Edits lists the tracked files that differ from HEAD: those that git status shows, and
// those that it overlooks because they are marked assume-unchanged or skip-worktree.
// Unlike git status, it passes over a file that differs only as its line endings may.
// The client must be at the top of its checkout.
func (c Client) Edits(ctx context.Context) (shown, overlooked []string, err error) {
	err = c.onIndexCopy(ctx, func(scratch Client) error {
		shown, err = scratch.edited(ctx)
		if err != nil {
			return err
		}
		if err := scratch.unmask(ctx, c.belongsOnDisk(ctx)); err != nil {
			return err
		}
		overlooked, err = scratch.edited(ctx)
		overlooked = slices.DeleteFunc(overlooked, func(path string) bool { return slices.Contains(shown, path) })
		return err
	})
	return shown, overlooked, err
}

func (c Client) edited(ctx context.Context) ([]string, error) {
	if err := c.refreshIndex(ctx); err != nil {
		return nil, err
	}
	changes, err := c.TrackedChanges(ctx)
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err
}

// UntrackedAndIgnored lists the untracked files, and the ignored files and folders, by whatever
// rule git ignores them. A folder ends in a slash; an untracked one is a repository of its own.
func (c Client) UntrackedAndIgnored(ctx context.Context) (untracked, ignored []string, err error) {
	out, err := c.Feed(ctx, "", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
	for _, change := range parseChanges(out) {
		switch change.Code {
		case "??":
			untracked = append(untracked, change.Path)
		case "!!":
			ignored = append(ignored, change.Path)
		}
	}
	return untracked, ignored, err
}

// UntrackedOrIgnored is both lists of UntrackedAndIgnored in one.
func (c Client) UntrackedOrIgnored(ctx context.Context) ([]string, error) {
	untracked, ignored, err := c.UntrackedAndIgnored(ctx)
	return append(untracked, ignored...), err
}

// Submodules lists the submodules that are checked out.
func (c Client) Submodules(ctx context.Context) ([]string, error) {
	entries, err := c.index(ctx)
	var paths []string
	for _, e := range entries {
		if e.mode == submoduleMode && c.onDisk(e.path+"/.git") {
			paths = append(paths, e.path)
		}
	}
	return paths, err
}

// EditedSubmodules lists the submodules whose own tracked files have uncommitted changes.
func (c Client) EditedSubmodules(ctx context.Context) ([]string, error) {
	records, err := c.Names(ctx, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=none")
	var edited []string
	for _, record := range records {
		// A record is "1 XY S<commit><modified><untracked>", five more fields and the path.
		fields := strings.SplitN(record, " ", 9)
		if len(fields) == 9 && strings.HasPrefix(fields[2], "S") && strings.Contains(fields[2], "M") {
			edited = append(edited, fields[8])
		}
	}
	return edited, err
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
