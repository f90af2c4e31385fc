package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/host/tool"
)

// Place is where a session works.
type Place struct {
	Root, Home string
	// SearchesInShell is true where the model has no tools to search with, other than the shell.
	SearchesInShell bool
	// OnlyReads reports whether a command line is known to change nothing. If it is nil, none is.
	OnlyReads func(line string) bool
}

func (p Place) onlyReads(line string) bool { return p.OnlyReads != nil && p.OnlyReads(line) }

func (p Place) absolute(cwd, written string) string { return tool.Absolute(written, cwd, p.Home) }

// fileTargets is a file as it was named and, if a link leads elsewhere, as it really is. Both must pass.
func (p Place) fileTargets(job tool.Job, shown, path string) []target {
	targets := []target{p.fileTarget(job, shown, filepath.Clean(path))}
	resolved := Place{Root: followLinks(p.Root), Home: followLinks(p.Home)}
	// The hosts' file tools clean a path before they open it, and the shell's programs do not.
	for _, linked := range []string{followLinks(filepath.Clean(path)), followLinks(path)} {
		t := resolved.fileTarget(job, shown, linked)
		// A link above the project, such as /tmp on macOS, changes nothing that a pattern could see.
		isSame := t.path == targets[0].path || (len(t.spellings) > 0 && slices.Equal(t.spellings, targets[0].spellings))
		if !isSame {
			t.shown += " (" + linked + ")"
			targets = append(targets, t)
		}
	}
	return targets
}

func (p Place) fileTarget(job tool.Job, shown, path string) target {
	t := target{job: job, shown: shown, path: path, anchored: []string{path, "/" + path}}
	if inside, err := filepath.Rel(p.Root, path); err == nil && filepath.IsLocal(inside) {
		t.spellings = []string{inside, "./" + inside, "/" + inside}
	}
	if inside, err := filepath.Rel(p.Home, path); err == nil && filepath.IsLocal(inside) {
		t.anchored = append(t.anchored, "~/"+inside, "$HOME/"+inside)
	}
	return t
}

// followLinks resolves as much of a path as exists, and a link to a file that does not exist yet.
func followLinks(path string) string {
	const mostLinks = 40
	rest := ""
	for links := 0; links < mostLinks; {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(resolved, rest)
		}
		dir, name := filepath.Split(strings.TrimRight(path, "/"))
		to, err := os.Readlink(path)
		switch {
		case err == nil && filepath.IsAbs(to):
			path, links = to, links+1
		case err == nil:
			path, links = dir+to, links+1
		case dir == "":
			return filepath.Join(path, rest)
		default:
			path, rest = dir, filepath.Join(name, rest)
		}
	}
	return filepath.Join(path, rest)
}

// isAnchored is true of a pattern that may name a file outside the project. Any other, such as *.md, stays inside.
func isAnchored(pattern string) bool {
	return strings.HasPrefix(pattern, "~/") || strings.HasPrefix(pattern, "$HOME/") || (strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "/*"))
}

// mayLieIn reads a denial widely: it holds outside the project too, a bare name holds in every folder,
// and a folder stands for all that is in it.
func (t target) mayLieIn(pattern string) bool {
	folder := strings.TrimRight(pattern, "/")
	for _, suffix := range []string{"/**", "/*"} {
		folder = strings.TrimSuffix(folder, suffix)
	}
	patterns := []string{pattern, folder, folder + "/*"}
	if !strings.Contains(strings.TrimRight(pattern, "/"), "/") {
		patterns = append(patterns, "*/"+folder, "*/"+folder+"/*")
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// What leads to the project, such as /home/me/secrets/, is no part of a relative name.
		isRelative := len(t.spellings) > 0 && !isAnchored(pattern)
		return t.spelledBy(pattern, t.spellings) || (!isRelative && t.spelledBy(pattern, t.anchored))
	})
}
