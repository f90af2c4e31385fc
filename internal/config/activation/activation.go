// Package activation says whether gears work in a folder.
package activation

import (
	"os"
	"path/filepath"
	"strings"

	"marchas/internal/git/checkout"
	"marchas/internal/sys/text"
)

const (
	beginMark  = "<!-- orca-stack:begin -->"
	endMark    = "<!-- orca-stack:end -->"
	agentsFile = "AGENTS.md"
	sizeLimit  = 1 << 20
)

// Obstacle says why gears are off in dir under the activation setting, or "" if they are on.
func Obstacle(setting, dir string) string {
	if setting == "always" {
		return ""
	}
	checkout, inGit := checkout.Find(dir)
	underContract := inGit && hasStackFile(checkout.Main())
	switch {
	case !underContract && setting != "contract":
		return ""
	case !inGit:
		return "this folder is in no git repository"
	case !underContract:
		return "the repository has no .orca-stack.json or .orca-stack.local.json"
	case checkout.Linked():
		return "this is a linked worktree, not the main checkout"
	case !hasHeading(filepath.Join(checkout.Root, agentsFile)):
		return agentsFile + " has no heading Marchas between " + beginMark + " and " + endMark
	}
	return ""
}

func hasStackFile(root string) bool {
	if root == "" {
		return false
	}
	for _, name := range [...]string{".orca-stack.json", ".orca-stack.local.json"} {
		if _, err := os.Stat(filepath.Join(root, name)); err == nil {
			return true
		}
	}
	return false
}

func hasHeading(path string) bool {
	rest, _ := text.ReadFile(path, sizeLimit) // an unreadable file has no heading
	for {
		_, opened, _ := strings.Cut(rest, beginMark)
		block, after, closed := strings.Cut(opened, endMark)
		if !closed {
			return false
		}
		for line := range strings.Lines(block) {
			line = strings.TrimSpace(line)
			if strings.HasPrefix(line, "#") && strings.EqualFold(strings.Trim(line, "# \t"), "Marchas") {
				return true
			}
		}
		rest = after
	}
}
