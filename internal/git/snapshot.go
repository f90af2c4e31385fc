package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Snapshot is the working tree at one moment.
type Snapshot struct {
	Tree string
	// Staged is a client whose throwaway index holds exactly that tree.
	Staged Client
}

// OnSnapshot calls do with a record of every tracked and untracked file that is
// not ignored. leave is asked about each file that HEAD lacks, and told whether
// it is staged. The user's index is not touched. The client must be at the top of its checkout.
func (c Client) OnSnapshot(ctx context.Context, leave func(path string, staged bool) bool, do func(Snapshot) error) error {
	return c.OnIndexCopy(ctx, func(scratch Client) error {
		staged, err := scratch.names(ctx, "diff-index", "-z", "--cached", "--name-only", "--no-renames", "--diff-filter=A", "HEAD", "--")
		if err != nil {
			return err
		}
		staged = slices.DeleteFunc(staged, func(path string) bool { return !leave(path, true) })
		if err := scratch.updateIndex(ctx, "--force-remove", staged); err != nil {
			return err
		}
		if _, err := scratch.Run(ctx, "add", "--update"); err != nil {
			return err
		}
		loose, err := scratch.names(ctx, "ls-files", "-z", "--others", "--exclude-standard")
		if err != nil {
			return err
		}
		// A name with a final slash is a repository of its own.
		loose = slices.DeleteFunc(loose, func(path string) bool { return strings.HasSuffix(path, "/") || leave(path, false) })
		if err := scratch.updateIndex(ctx, "--add", loose); err != nil {
			return err
		}
		tree, err := scratch.Run(ctx, "write-tree")
		if err != nil {
			return err
		}
		return do(Snapshot{Tree: tree, Staged: scratch})
	})
}

// copyIndex keeps the file's time, by which git knows the entries that it can't trust.
func (c Client) copyIndex(ctx context.Context, to string) error {
	from, err := c.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if err != nil {
		return err
	}
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func (c Client) updateIndex(ctx context.Context, how string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := c.Feed(ctx, strings.Join(paths, "\x00")+"\x00", "update-index", how, "--remove", "--replace", "-z", "--stdin")
	return err
}

// Undo puts the files of the snapshot back as HEAD has them, and removes those
// that HEAD lacks. Files left out of the snapshot stay.
func (s Snapshot) Undo(ctx context.Context) error {
	_, err := s.Staged.Uninterruptible().Run(ctx, "read-tree", "--reset", "-u", "HEAD")
	return err
}

// UntrackedOrIgnored lists the untracked files, and the ignored files and folders. A folder ends in a slash.
func (c Client) UntrackedOrIgnored(ctx context.Context) ([]string, error) {
	entries, err := c.names(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching")
	var paths []string
	for _, entry := range entries {
		if strings.HasPrefix(entry, "?? ") || strings.HasPrefix(entry, "!! ") {
			paths = append(paths, entry[3:])
		}
	}
	return paths, err
}

// Differing lists the paths that differ between two trees in one of the ways that --diff-filter names.
func (c Client) Differing(ctx context.Context, from, to, filter string) ([]string, error) {
	return c.names(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter="+filter, from, to, "--")
}

func (c Client) names(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.Feed(ctx, "", args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// EditedSubmodules lists the submodules whose own tracked files have uncommitted changes.
func (c Client) EditedSubmodules(ctx context.Context) ([]string, error) {
	entries, err := c.names(ctx, "status", "--porcelain=v2", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=none")
	var edited []string
	for _, entry := range entries {
		// An entry is "1 XY S<commit><modified><untracked>", five more fields and the path.
		if fields := strings.SplitN(entry, " ", 9); len(fields) == 9 && strings.HasPrefix(fields[2], "S") && strings.Contains(fields[2], "M") {
			edited = append(edited, fields[8])
		}
	}
	return edited, err
}
