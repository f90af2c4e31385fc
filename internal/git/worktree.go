package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"marchas/internal/git/checkout"
)

// Worktree is one checkout of a repository.
type Worktree struct {
	Path     string
	Branch   string // checked out, or held by a paused rebase or bisect
	Prunable bool   // its folder is gone
}

// Worktrees lists the repository's checkouts, the main one first.
func (c Client) Worktrees(ctx context.Context) ([]Worktree, error) {
	out, err := c.Feed(ctx, "", "worktree", "list", "--porcelain", "-z")
	trees := parseWorktrees(out)
	for i, tree := range trees {
		if tree.Branch == "" && !tree.Prunable {
			trees[i].Branch = pausedBranch(tree.Path)
		}
	}
	return trees, err
}

func parseWorktrees(out string) []Worktree {
	var trees []Worktree
	for field := range strings.SplitSeq(out, "\x00") {
		key, value, _ := strings.Cut(field, " ")
		if key == "worktree" {
			trees = append(trees, Worktree{Path: filepath.FromSlash(value)})
		}
		if len(trees) == 0 {
			continue
		}
		switch tree := &trees[len(trees)-1]; key {
		case "branch":
			tree.Branch = strings.TrimPrefix(value, Heads)
		case "prunable":
			tree.Prunable = true
		}
	}
	return trees
}

// pausedBranch finds the branch of a worktree that git lists as detached only for the moment.
func pausedBranch(path string) string {
	checkout, ok := checkout.Find(path)
	if !ok {
		return ""
	}
	for _, name := range []string{"rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
		if data, err := os.ReadFile(filepath.Join(checkout.GitDir, name)); err == nil {
			return strings.TrimPrefix(strings.TrimSpace(string(data)), Heads)
		}
	}
	return ""
}
