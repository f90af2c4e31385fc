package camp

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/git/checkout"
	"marchas/internal/vx/task"
)

// hookSettings is the file, in a camp's own git folder, that says where its hooks are.
const hookSettings = "vx-hooks"

// bringHooks makes the main checkout's git hooks run in the camp. Git resolves a relative
// core.hooksPath in each worktree, where it finds only the files that are tracked.
func bringHooks(ctx context.Context, t *task.Locked) error {
	folder, _ := t.Git().Run(ctx, "config", "--type=path", "core.hooksPath") // fails if it is not set
	if folder == "" || filepath.IsAbs(folder) {
		return nil
	}
	folder = filepath.Clean(folder)
	if top, _, _ := strings.Cut(filepath.ToSlash(folder), "/"); top == ".git" || !filepath.IsLocal(folder) {
		return pointAtHooks(ctx, t, folder)
	}
	list := []string{"--literal-pathspecs", "ls-files", "-z", "--others"}
	untracked, err := t.Git().Names(ctx, append(list, "--", folder)...)
	if err != nil || len(untracked) == 0 {
		return err
	}
	ignored, err := t.Git().Names(ctx, append(list, "--ignored", "--exclude-standard", "--", folder)...)
	if err != nil {
		return err
	}
	if !slices.Equal(untracked, ignored) { // copies would be changes for the agent to commit
		return pointAtHooks(ctx, t, folder)
	}
	// Husky generates a part of its hooks. With a copy of that, the camp runs its own version of the rest.
	return copyFiles(ctx, t, untracked)
}

// pointAtHooks sets core.hooksPath for this camp alone. Git's own per-worktree settings would
// change the repository's format, so the setting lies in a file that only this worktree includes.
func pointAtHooks(ctx context.Context, t *task.Locked, folder string) error {
	camp, _ := checkout.Find(t.Path)
	settings := filepath.Join(camp.GitDir, hookSettings)
	if _, err := t.Git().Run(ctx, "config", "--file", settings, "core.hooksPath", filepath.Join(t.Project.Root, folder)); err != nil {
		return err
	}
	own := "worktrees/" + filepath.Base(camp.GitDir)
	return withCheckouts(t, func() error { // git does not wait for its config's lock
		_, err := t.Git().Run(ctx, "config", "includeIf.gitdir:./"+own+".path", own+"/"+filepath.Base(settings))
		return err
	})
}

// forgetHooks undoes pointAtHooks in a slot that is used again.
func forgetHooks(camp checkout.Checkout) {
	_ = os.Remove(filepath.Join(camp.GitDir, hookSettings)) // most have none, and git skips a missing file
}
