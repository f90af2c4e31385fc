package survey

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/git/checkout"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
)

// mostEntries bounds the walk of one folder.
const mostEntries = 20_000

// rule is a line of a .gitignore, as a pattern for paths from the root.
type rule struct {
	parts            []string
	negated, dirOnly bool
}

func (d *disk) Ignored(pattern string, spare func(name string) bool) string {
	checkout, _ := checkout.Find(d.root)
	rules := append(rulesIn(filepath.Join(paths.Home(), ".config/git/ignore"), "."), rulesIn(filepath.Join(checkout.CommonDir, "info/exclude"), ".")...)
	want, found, entries := strings.Split(pattern, "/"), "", 0
	_ = fs.WalkDir(os.DirFS(d.root), ".", func(name string, entry fs.DirEntry, err error) error { // the error is the callback's own
		if err != nil {
			return fs.SkipDir // rm can't get in either
		}
		parts := strings.Split(name, "/")
		shared := min(len(parts), len(want))
		passed := name != "." && (entry.Name() == ".git" || spare(entry.Name()) ||
			!matchParts(want[:shared], parts[:shared]) && !slices.Equal(want[:shared], parts[:shared]))
		switch {
		case passed && entry.IsDir():
			return fs.SkipDir
		case passed:
		case entry.IsDir():
			rules = append(rules, rulesIn(filepath.Join(d.root, name, ".gitignore"), name)...)
		case len(parts) >= len(want):
			if entries++; entries > mostEntries || entry.Type().IsRegular() && ignores(rules, parts) && !d.Tracks(name) {
				found = name
				return fs.SkipAll
			}
		}
		return nil
	})
	return found
}

// rulesIn reads the ignore file that governs dir. One that is missing has no rules.
func rulesIn(file, dir string) []rule {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := os.ReadFile(file)
	var rules []rule
	for line := range strings.Lines(text.Decode(data)) {
		if line = strings.TrimRight(line, " \r\n"); line == "" || line[0] == '#' {
			continue
		}
		var r rule
		line, r.negated = strings.CutPrefix(line, "!")
		if line, r.dirOnly = strings.CutSuffix(line, "/"); !strings.Contains(line, "/") {
			line = "**/" + line
		}
		r.parts = strings.Split(path.Join(dir, strings.ReplaceAll(strings.TrimPrefix(line, "/"), "[!", "[^")), "/")
		rules = append(rules, r)
	}
	return rules
}

// ignores reports whether the last rule on a file, or on a folder above it, ignores it.
func ignores(rules []rule, parts []string) bool {
	for depth := 1; depth <= len(parts); depth++ {
		for _, r := range slices.Backward(rules) {
			if (depth < len(parts) || !r.dirOnly) && matchParts(r.parts, parts[:depth]) {
				if !r.negated {
					return true
				}
				break
			}
		}
	}
	return false
}

// matchParts matches a path, part by part. Only the last ** is ever retried, which keeps it quadratic.
func matchParts(pattern, parts []string) bool {
	p, star, resume := 0, -1, 0
	for i := 0; i < len(parts); {
		matched := false
		if p < len(pattern) {
			matched, _ = path.Match(pattern[p], parts[i])
		}
		switch {
		case p < len(pattern) && pattern[p] == "**":
			star, resume, p = p, i, p+1
		case matched:
			p, i = p+1, i+1
		case star < 0:
			return false
		default:
			resume++
			p, i = star+1, resume
		}
	}
	return p == len(pattern)
}
