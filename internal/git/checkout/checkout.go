// Package checkout finds a git checkout by reading .git, for callers that may start no child process.
package checkout

import (
	"os"
	"path/filepath"
	"strings"

	"marchas/internal/sys/text"
)

// pointerLimit bounds the one-line files under .git.
const pointerLimit = 8 << 10

// Checkout is one working tree of a repository.
type Checkout struct {
	Root      string // its top folder
	GitDir    string // its own git folder
	CommonDir string // the git folder that all of the repository's worktrees share
}

// Find returns the checkout that holds dir, and false outside git.
func Find(dir string) (Checkout, bool) {
	if dir == "" {
		return Checkout{}, false
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Checkout{}, false
	}
	for {
		if checkout, ok := at(dir); ok {
			return checkout, true
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return Checkout{}, false
		}
		dir = parent
	}
}

func at(root string) (Checkout, bool) {
	dotGit := filepath.Join(root, ".git")
	info, err := os.Stat(dotGit)
	if err != nil {
		return Checkout{}, false
	}
	if info.IsDir() {
		return Checkout{Root: root, GitDir: dotGit, CommonDir: dotGit}, true
	}
	target, ok := strings.CutPrefix(readLine(dotGit), "gitdir: ")
	if !ok {
		return Checkout{}, false
	}
	gitDir := resolve(root, target)
	// A submodule has no commondir file, and so resolves to its own git folder.
	return Checkout{Root: root, GitDir: gitDir, CommonDir: resolve(gitDir, readLine(filepath.Join(gitDir, "commondir")))}, true
}

// Linked reports whether this is a linked worktree rather than the main checkout.
func (c Checkout) Linked() bool { return c.GitDir != c.CommonDir }

// Main is the top folder of the repository's main checkout, or "" if the repository is bare.
func (c Checkout) Main() string {
	switch {
	case !c.Linked():
		return c.Root
	case filepath.Base(c.CommonDir) == ".git":
		return filepath.Dir(c.CommonDir)
	}
	return ""
}

// Branch is the branch that is checked out, or "" if HEAD is detached or only git can tell,
// as in a repository that keeps its refs in a reftable.
func (c Checkout) Branch() string {
	const reftableStub = ".invalid"
	if name, ok := strings.CutPrefix(readLine(filepath.Join(c.GitDir, "HEAD")), "ref: refs/heads/"); ok && name != reftableStub {
		return name
	}
	return ""
}

func readLine(path string) string {
	content, _ := text.ReadFile(path, pointerLimit) // unreadable is the same as absent
	return strings.TrimRight(content, "\n")
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
