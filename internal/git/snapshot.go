package git

import (
	"context"
	"slices"
	"strings"
)

// Snapshot is the working tree at one moment.
type Snapshot struct {
	Tree string
	// Staged is a client whose throwaway index holds exactly that tree.
	Staged Client
	// Repositories lists the folders, each with a final slash, that the tree lacks because they have their own .git.
	Repositories []string
}

// FileState is how git knows a file.
type FileState int

// The states.
const (
	Untracked FileState = iota
	Added               // staged, and not in HEAD
	Tracked             // in HEAD
)

// OnSnapshot calls do with a record of every tracked and untracked file that is not ignored,
// also of those marked assume-unchanged or skip-worktree. leave is asked about each file that
// may differ from HEAD, and one that it leaves is recorded as HEAD has it.
// The user's index is not touched. The client must be at the top of its checkout.
func (c Client) OnSnapshot(ctx context.Context, leave func(path string, state FileState) bool, do func(Snapshot) error) error {
	return c.onIndexCopy(ctx, func(scratch Client) (err error) {
		s := Snapshot{Staged: scratch}
		if err := scratch.stageTracked(ctx, leave); err != nil {
			return err
		}
		if s.Repositories, err = scratch.stageUntracked(ctx, leave); err != nil {
			return err
		}
		if s.Tree, err = scratch.Run(ctx, "write-tree"); err != nil {
			return err
		}
		return do(s)
	})
}

func (c Client) stageTracked(ctx context.Context, leave func(string, FileState) bool) error {
	belongs := c.belongsOnDisk(ctx)
	if err := c.unmask(ctx, func(path string) bool { return belongs(path) && !leave(path, Tracked) }); err != nil {
		return err
	}
	changed, err := c.differences(ctx, "diff-index", "--ignore-submodules=dirty", "HEAD", "--")
	if err != nil {
		return err
	}
	var unstaged, masked []string
	var asInHead []entry
	for _, change := range changed {
		switch path := change.was.path; {
		case change.status != "A":
			if leave(path, Tracked) {
				asInHead, masked = append(asInHead, change.was), append(masked, path)
			}
		case leave(path, Added):
			unstaged = append(unstaged, path)
		case change.mode == submoduleMode && !c.isDeclaredSubmodule(ctx, path):
			// git add takes a nested repository for a submodule, which no clone could check out.
			unstaged = append(unstaged, path)
		}
	}
	if err := c.updateIndex(ctx, unstaged, "--force-remove"); err != nil {
		return err
	}
	if err := c.setEntries(ctx, asInHead); err != nil {
		return err
	}
	if err := c.updateIndex(ctx, masked, "--assume-unchanged"); err != nil {
		return err
	}
	_, err = c.Run(ctx, "add", "--update", "--sparse")
	return err
}

func (c Client) isDeclaredSubmodule(ctx context.Context, path string) bool {
	_, err := c.Run(ctx, "config", "--file=.gitmodules", "--fixed-value", "--get-regexp", `^submodule\..*\.path$`, path)
	return err == nil
}

func (c Client) stageUntracked(ctx context.Context, leave func(string, FileState) bool) (repositories []string, err error) {
	untracked, err := c.untracked(ctx)
	if err != nil {
		return nil, err
	}
	var files []string
	for _, path := range slices.DeleteFunc(untracked, func(path string) bool { return leave(path, Untracked) }) {
		if strings.HasSuffix(path, "/") {
			repositories = append(repositories, path)
		} else {
			files = append(files, path)
		}
	}
	return repositories, c.updateIndex(ctx, files, "--add", "--remove", "--replace")
}

// Undo puts the files in which the snapshot differs from HEAD back as HEAD has them, and
// removes those that HEAD lacks. It touches no other file, and none inside a submodule.
func (s Snapshot) Undo(ctx context.Context) error {
	_, err := s.Staged.Uninterruptible().Run(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", s.Tree, "HEAD")
	return err
}
