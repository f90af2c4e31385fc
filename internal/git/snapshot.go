package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"marchas/internal/proc"
)

// Snapshot is the working tree at one moment, held in an index of its own so
// that the user's is not touched. Close it.
type Snapshot struct {
	Tree string
	// Index is the path of its index file, for a hook that reads what is staged.
	Index  string
	client Client
}

// TakeSnapshot records every tracked and untracked file that is not ignored.
// leave is asked about each file that HEAD lacks, and whether it is staged.
// The client must be at the top of the checkout.
func (c Client) TakeSnapshot(ctx context.Context, leave func(path string, staged bool) bool) (*Snapshot, error) {
	dir, err := os.MkdirTemp("", "marchas-index-")
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Index: filepath.Join(dir, "index")}
	s.client = c.With("GIT_INDEX_FILE=" + s.Index)
	if err = c.copyIndex(ctx, s.Index); err == nil {
		err = s.fill(ctx, leave)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// copyIndex keeps the file's time, by which git knows the entries that it can't trust.
func (c Client) copyIndex(ctx context.Context, to string) error {
	from, err := c.GitPath(ctx, "index")
	if err != nil {
		return err
	}
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	data, err := os.ReadFile(from)
	if err != nil || info == nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func (s *Snapshot) fill(ctx context.Context, leave func(path string, staged bool) bool) error {
	staged, err := s.client.names(ctx, "diff-index", "-z", "--cached", "--name-only", "--no-renames", "--diff-filter=A", "HEAD")
	if err != nil {
		return err
	}
	staged = slices.DeleteFunc(staged, func(path string) bool { return !leave(path, true) })
	if err := s.updateIndex(ctx, "--force-remove", staged); err != nil {
		return err
	}
	if _, err := s.client.Run(ctx, "add", "--update"); err != nil {
		return err
	}
	loose, err := s.client.names(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return err
	}
	// A name with a final slash is a repository of its own.
	loose = slices.DeleteFunc(loose, func(path string) bool { return strings.HasSuffix(path, "/") || leave(path, false) })
	if err := s.updateIndex(ctx, "--add", loose); err != nil {
		return err
	}
	s.Tree, err = s.client.Run(ctx, "write-tree")
	return err
}

func (s *Snapshot) updateIndex(ctx context.Context, how string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := s.client.Feed(ctx, strings.Join(paths, "\x00")+"\x00", "update-index", how, "--remove", "--replace", "-z", "--stdin")
	return err
}

// Undo puts the files of the snapshot back as HEAD has them, and removes those
// that HEAD lacks. Files left out of the snapshot stay.
func (s *Snapshot) Undo(ctx context.Context) error {
	return s.client.RunWhole(ctx, "read-tree", "--reset", "-u", "HEAD")
}

// Close removes the snapshot's index. Its tree stays.
func (s *Snapshot) Close() { _ = os.RemoveAll(filepath.Dir(s.Index)) }

// Strays lists the untracked files, and the ignored files and folders. A folder ends in a slash.
func (c Client) Strays(ctx context.Context) ([]string, error) {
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
	return c.names(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter="+filter, from, to)
}

// GitPath returns the absolute place of a file of git's own, such as a hook.
func (c Client) GitPath(ctx context.Context, name string) (string, error) {
	path, err := c.Run(ctx, "rev-parse", "--git-path", name)
	if err == nil && !filepath.IsAbs(path) {
		path = filepath.Join(c.Dir, path)
	}
	return path, err
}

// RunWhole runs a short command that takes git's locks. It is out of reach of
// ctx and of signals to our process group, so that killing us leaves no lock behind.
func (c Client) RunWhole(ctx context.Context, args ...string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Minute)
	defer cancel()
	cmd := proc.Command(ctx, "git", args...)
	cmd.Dir, cmd.Env = c.Dir, slices.Concat(Environ(), []string{"LANGUAGE=C"}, c.Env)
	if output, err := cmd.CombinedOutput(); err != nil {
		return &Error{Args: args, Code: cmd.ProcessState.ExitCode(), Stderr: strings.TrimSpace(string(output)), Cause: err}
	}
	return nil
}

func (c Client) names(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.Feed(ctx, "", args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}
