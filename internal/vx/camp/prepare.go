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
	"strings"

	"marchas/internal/config"
	"marchas/internal/git"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/verify"
	"marchas/internal/vx/task"
)

// Prepare copies the user's untracked files into a new camp and runs their setup commands there.
func Prepare(ctx context.Context, t *task.Locked, settings config.Preparation, out console.Console) error {
	if len(settings.Copy)+len(settings.Setup) == 0 {
		return nil
	}
	err := copyIn(ctx, t, settings.Copy, out)
	if err == nil {
		err = verify.Run(ctx, verify.Job{
			Dir: t.Path, Commands: settings.Setup,
			Env:      []string{"VX_TASK=" + t.ID, "VX_PROJECT=" + t.Project.Root},
			Starting: func(command string) { out.Progress("setup: %s", command) },
		})
	}
	if failure, ok := errors.AsType[*verify.Failure](err); ok && failure.Output != "" {
		out.Progress("%s", failure.Output)
	}
	if err != nil {
		return hint.Add(fmt.Errorf("the camp of %s is made, but not prepared: %w", t.ID, err),
			"finish by hand in %s, or mend [camp] in %s and start again after vx strike %s", t.Path, config.UserPath(), t.ID)
	}
	if changes, _ := (git.Client{Dir: t.Path}).Changes(ctx); len(changes) > 0 {
		out.Warn("[camp] copy and setup left files that git does not ignore, so the agent may commit them: %s", task.DescribeChanges(changes))
	}
	return nil
}

func copyIn(ctx context.Context, t *task.Locked, patterns []string, out console.Console) error {
	// The root keeps a link that the repository tracks from leading a copy out of the camp.
	camp, err := os.OpenRoot(t.Path)
	if err != nil {
		return err
	}
	defer func() { _ = camp.Close() }()
	listed, err := git.Client{Dir: t.Path}.Feed(ctx, "", "ls-files", "-z")
	if err != nil {
		return err
	}
	tracked := map[string]bool{}
	for name := range strings.SplitSeq(listed, "\x00") {
		tracked[name] = true
	}
	project := os.DirFS(t.Project.Root)
	for _, pattern := range patterns {
		// A pattern that matches nothing is normal: one list serves all of the user's projects.
		matches, err := fs.Glob(project, path.Clean(filepath.ToSlash(pattern)))
		if err != nil || !filepath.IsLocal(pattern) {
			out.Warn("[camp] copy: %q is skipped; write a path or glob inside the project, such as .env or config/*.local", pattern)
			continue
		}
		for _, match := range matches {
			if err := copyTree(project, camp, match, tracked); err != nil {
				return fmt.Errorf("cannot copy %s: %w", match, err)
			}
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
