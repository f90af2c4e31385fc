package camp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"marchas/internal/git/checkout"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
)

// unlockIndex removes the lock of a git that was killed as it wrote a checkout's files, and reports
// whether there was one. Call it only where a record shows that vx was cut off in that checkout.
func unlockIndex(ctx context.Context, dir string) (wasLocked bool, err error) {
	worktree, ok := checkout.Find(dir)
	lock := filepath.Join(worktree.GitDir, "index.lock")
	if !ok || worktree.Root != dir || paths.Missing(lock) {
		return false, nil
	}
	if slices.ContainsFunc(workingDirectories(ctx, "git"), func(folder string) bool { return paths.Within(folder, dir) }) {
		return true, hint.Add(fmt.Errorf("git is still at work in %s", dir), "run this again when it has finished")
	}
	return true, os.Remove(lock)
}
