// Package weaken spots changes that make a test suite easier to pass: deleted
// tests and new skip markers. It reads the common languages by pattern, so it
// catches a shortcut, not a disguise.
package weaken

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// File is one changed file. Before is empty if it is new, After if it is Deleted.
type File struct {
	Path          string
	Before, After string
	Deleted       bool
}

var testPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|/)(tests?|specs?|__tests__|e2e)/|(^|[/._-])(tests?|spec|conftest)\.\w+$|(^|/)test[_-][^/]*$|[a-z0-9](Tests?|Spec)\.\w+$|\.bats$`)
})

var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:` + strings.Join([]string{
		`func (?:\([^)]*\) )?((?:Test|Fuzz|Example|test)\w*)\(`,
		`(?:async )?def (test\w*)`,
		`(?:function )?(test_\w+) *\(\) *\{`,
		"(?:await )?[xf]?(?:it|test|@test|specify)(?:\\.\\w+)*[( ]\\s*(?:'([^'\\n]*)'|\"([^\"\\n]*)\"|`([^`]*)`)",
		`#\[(?:\w+::)?test[^\]]*\][^{]*?fn (\w+)`,
		`(?:@Test|@ParameterizedTest|\[(?:Fact|Theory|Test|TestMethod))\b[^{]*?(?:void|fun|Task) (\w+)`,
	}, "|") + `)`)
})

var skipMarker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)` + strings.Join([]string{
		`\.Skip(f|Now)?\(`, `^//go:build .*\bignore\b`,
		`\b(it|test|describe|context|suite|this|t|ctx)(\.\w+)?\.(skip|skipIf|only|todo|fixme|failing|fails)\b`,
		`^\s*(xit|xtest|xdescribe|xcontext|fit|fdescribe)[( ]`, `\{[^{}]*\b(skip|todo): *(true|['"])`,
		`\b(pytest|mark|unittest)\.(skip\w*|xfail|importorskip|expectedFailure)`, `@(skip\w*|expectedFailure)\b`, `\b[sS]kipTest\b`, `\bcollect_ignore`,
		`#\[ignore\b`, `@(Disabled\w*|Ignore)\b`, `\[Ignore\b`, `\(Skip *=`, `markTestSkipped`, `^\s*(skip|pending)( +['"]|$)`,
	}, "|"))
})

// Concerns reports whether a file may hold tests, and so is worth reading.
func Concerns(name string) bool {
	data := strings.Contains("/"+name, "/testdata/") || strings.Contains("/"+name, "/fixtures/") || path.Ext(name) == ".md"
	return path.Ext(name) == ".rs" || !data && testPath().MatchString(name)
}

// Find describes each weakening among the files of one change. A test that was
// only moved or renamed is none.
func Find(files []File) []string {
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !Concerns(f.Path) })
	// What the change adds may stand in for what it removes elsewhere.
	arrived, movedMarkers := map[string]int{}, 0
	for _, f := range files {
		for _, t := range without(tests(f.After), tests(f.Before)) {
			arrived[t.name]++
			arrived[t.body]++
		}
		if f.Before == "" {
			arrived[f.After]++
		}
		if f.Deleted {
			movedMarkers += markers(f.Before)
		}
	}

	var found []string
	for _, f := range files {
		before := tests(f.Before)
		var gone []string
		for _, t := range without(before, tests(f.After)) {
			if !take(arrived, t.name) && !take(arrived, t.body) {
				gone = append(gone, t.name)
			}
		}
		opaque := len(before) == 0 && testPath().MatchString(f.Path) && strings.TrimSpace(f.Before) != ""
		switch {
		case f.Deleted && (len(gone) > 0 || opaque && !take(arrived, f.Before)):
			found = append(found, "deletes the test file "+f.Path)
		case opaque && !f.Deleted && strings.TrimSpace(f.After) == "":
			found = append(found, "empties the test file "+f.Path)
		case len(gone) > 0:
			found = append(found, fmt.Sprintf("deletes from %s the test %s", f.Path, strings.Join(gone, ", ")))
		}
		added := markers(f.After) - markers(f.Before)
		if f.Before == "" {
			moved := min(added, movedMarkers)
			added, movedMarkers = added-moved, movedMarkers-moved
		}
		if added > 0 {
			found = append(found, "adds a skip marker to "+f.Path)
		}
	}
	return found
}

type test struct{ name, body string }

func tests(source string) []test {
	var found []test
	matches := declaration().FindAllStringSubmatchIndex(source, -1)
	for i, m := range matches {
		end := len(source)
		if i+1 < len(matches) {
			end = matches[i+1][0]
		}
		for group := 2; group < len(m); group += 2 {
			if m[group] >= 0 {
				// A blank line before a margin line ends the body, short of the next test's comment.
				body := source[m[1]:end]
				if cut := bodyEnd().FindStringIndex(body); cut != nil {
					body = body[:cut[0]]
				}
				found = append(found, test{source[m[group]:m[group+1]], strings.Join(strings.Fields(body), " ")})
			}
		}
	}
	return found
}

var bodyEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\n\r?\n\S`) })

// without returns the tests whose name is not among others.
func without(all, others []test) []test {
	names := map[string]int{}
	for _, t := range others {
		names[t.name]++
	}
	return slices.DeleteFunc(slices.Clone(all), func(t test) bool { return take(names, t.name) })
}

func take(counts map[string]int, key string) bool {
	if counts[key] == 0 {
		return false
	}
	counts[key]--
	return true
}

func markers(source string) int { return len(skipMarker().FindAllStringIndex(source, -1)) }
