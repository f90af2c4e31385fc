package camp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"marchas/internal/git"
	"marchas/internal/sys/console"
	"marchas/internal/vx/task"
)

// copyMatches copies what the patterns of [camp] copy match in the main checkout.
func copyMatches(ctx context.Context, t *task.Locked, patterns []string, out console.Console) error {
	var names []string
	for _, pattern := range patterns {
		// A pattern that matches nothing is normal: one list serves all of the user's projects.
		matches, err := fs.Glob(os.DirFS(t.Project.Root), path.Clean(filepath.ToSlash(pattern)))
		if err != nil || !filepath.IsLocal(pattern) {
			out.Warn("[camp] copy: %q is skipped; write a path or glob inside the project, such as .env or config/*.local", pattern)
			continue
		}
		names = append(names, matches...)
	}
	return copyFiles(ctx, t, names)
}

// copyFiles copies files and folders from the main checkout to the camp, except what the camp tracks.
func copyFiles(ctx context.Context, t *task.Locked, names []string) error {
	if len(names) == 0 {
		return nil
	}
	// The root keeps a link that the repository tracks from leading a copy out of the camp.
	camp, err := os.OpenRoot(t.Path)
	if err != nil {
		return err
	}
	defer func() { _ = camp.Close() }()
	listed, err := git.Client{Dir: t.Path}.Names(ctx, "ls-files", "-z", "--recurse-submodules")
	if err != nil {
		return err
	}
	tracked := setOf(listed)
	for _, name := range names {
		if err := copyTree(os.DirFS(t.Project.Root), camp, name, tracked); err != nil {
			return fmt.Errorf("cannot copy %s: %w", name, err)
		}
	}
	return nil
}

func copyTree(from fs.FS, to *os.Root, top string, tracked map[string]bool) error {
	return fs.WalkDir(from, top, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist): // a dangling link
			return nil
		case err != nil:
			return err
		case entry.IsDir() && (tracked[name] || entry.Name() == ".git"):
			return fs.SkipDir
		case entry.IsDir() || tracked[name] || entry.Name() == ".git":
			return nil
		}
		if err := to.MkdirAll(path.Dir(name), 0o750); err != nil {
			return err
		}
		_ = to.Remove(name) // a reused slot has the last task's copy; what can't go fails below
		if entry.Type() == fs.ModeSymlink {
			target, err := fs.ReadLink(from, name)
			if err != nil {
				return err
			}
			return to.Symlink(target, name)
		}
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			return err
		}
		return copyFile(from, to, name, info.Mode().Perm())
	})
}

func copyFile(from fs.FS, to *os.Root, name string, mode fs.FileMode) error {
	source, err := from.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }()
	target, err := to.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
