package checkout

import (
	"os"
	"path/filepath"
	"strings"

	"marchas/internal/sys/text"
)

// Bare reports whether the repository has no main checkout, though its git folder may be named .git.
func (c Checkout) Bare() bool {
	const configLimit = 1 << 20
	// With settings per worktree, git moves the key to the second file.
	for _, name := range []string{"config", "config.worktree"} {
		settings, _ := text.ReadFile(filepath.Join(c.CommonDir, name), configLimit) // unreadable is the same as absent
		for line := range strings.Lines(settings) {
			if key, value, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "bare" && strings.TrimSpace(value) == "true" {
				return true
			}
		}
	}
	return false
}

// Worktrees lists the repository's linked worktrees whose folders are there.
func (c Checkout) Worktrees() []Checkout {
	var all []Checkout
	entries, _ := os.ReadDir(filepath.Join(c.CommonDir, "worktrees"))
	for _, entry := range entries {
		gitDir := filepath.Join(c.CommonDir, "worktrees", entry.Name())
		dotGit := resolve(gitDir, readLine(filepath.Join(gitDir, "gitdir")))
		if worktree, ok := at(filepath.Dir(dotGit)); ok && worktree.Linked() {
			all = append(all, worktree)
		}
	}
	return all
}
