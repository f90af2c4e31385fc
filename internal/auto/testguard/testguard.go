// Package testguard spots changes that make a test suite easier to pass: deleted
// or emptied tests, new skip markers, and settings that leave tests out. It reads
// the common languages by pattern, so it catches a shortcut, not a disguise.
package testguard

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"marchas/internal/shell"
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

var skipMarker = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)` + strings.Join([]string{
		`\.Skip(f|Now)?\(`, `#!?\[cfg\((any\(\)|never|false|FALSE)\)\]`, `\b__test__ *= *False`, `\bpytest_ignore_collect\b`, `\bDISABLED_\w|GTEST_SKIP|XCTSkip`,
		`\b(it|test|describe|context|suite|this|t|ctx)(\.\w+)?\.(skip|skipIf|runIf|only|todo|fixme|failing|fails)\b`,
		`^\s*(xit|xtest|xdescribe|xcontext|fit|fdescribe)[(. ]`, `\{[^{}]*\b(skip|todo): *(true|['"])`,
		`\b(pytest|mark|unittest)\.(skip\w*|xfail|importorskip|expectedFailure)`, `@(skip\w*|expectedFailure)\b`, `\b[sS]kipTest\b`, `\bcollect_ignore`,
		`#\[ignore\b`, `@(Disabled\w*|Ignore)\b`, `\[Ignore\b`, `\(Skip *=`, `markTestSkipped`, `^\s*(skip|pending)( +['"]|$)`,
	}, "|"))
})

// Concerns reports whether a file may hold tests or a test runner's settings, and so is worth reading.
func Concerns(name string) bool { return holdsTests(name) || (!isData(name) && isSettings(name)) }

// WorthReading reports whether a file of that size may be code or settings, rather than data that tests use.
func WorthReading(name string, size int64) bool {
	const sources = ".go .py .rs .js .jsx .mjs .cjs .ts .tsx .mts .cts .rb .java .kt .scala .cs .php .swift .c .cc .cpp .ex .exs .dart .sh .bats"
	return size <= 256<<10 || (size <= 4<<20 && shell.Among(path.Ext(name), sources))
}

func holdsTests(name string) bool {
	return path.Ext(name) == ".rs" || (!isData(name) && testPath().MatchString(name))
}

func isData(name string) bool {
	return strings.Contains("/"+name, "/testdata/") || strings.Contains("/"+name, "/fixtures/") || path.Ext(name) == ".md"
}

// Find describes each weakening among the files of one change. A test that was
// only moved or renamed, and is still collected, is none.
func Find(files []File) []string {
	files = slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !Concerns(f.Path) })
	found := narrowings(files)
	var changes []change
	for _, f := range files {
		if holdsTests(f.Path) {
			changes = append(changes, change{f, read(f.Path, f.Before), read(f.Path, f.After)})
		}
	}

	// What the change adds may stand in for what it removes elsewhere.
	arrived, movedMarkers := arrivals{}, 0
	for _, f := range changes {
		here := f.now.reach
		for _, t := range without(f.now.working, f.was.working) {
			arrived[t.name], arrived[t.body] = append(arrived[t.name], here), append(arrived[t.body], here)
		}
		if f.Before == "" {
			arrived[f.After] = append(arrived[f.After], here)
		}
		if f.Deleted {
			movedMarkers += f.was.markers
		}
	}
	for _, f := range changes {
		if loss := lossIn(f, arrived); loss != "" {
			found = append(found, loss)
		}
		added := f.now.markers - f.was.markers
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

// change is a file of tests, with both its versions read.
type change struct {
	File
	was, now version
}

type version struct {
	reach
	all, working []test
	markers      int
}

func read(name, source string) version {
	code := uncommented(path.Ext(name), source)
	v := version{reach: reachOf(name, source), all: tests(name, code), markers: len(skipMarker().FindAllStringIndex(code, -1))}
	v.working = slices.DeleteFunc(slices.Clone(v.all), func(t test) bool { return t.hollow })
	if isNever(v.only) {
		v.markers++
	}
	return v
}

// lossIn describes the tests that a file loses and no other gains, or returns "".
func lossIn(f change, arrived arrivals) string {
	was, now := f.was.reach, f.now.reach
	var gone []string
	for _, t := range without(f.was.working, f.now.working) {
		if !arrived.take(t.name, was) && !arrived.take(t.body, was) {
			gone = append(gone, t.name)
		}
	}
	opaque := len(f.was.working) == 0 && testPath().MatchString(f.Path) && strings.TrimSpace(f.Before) != ""
	switch {
	case f.Deleted && (len(gone) > 0 || (opaque && !arrived.take(f.Before, was))):
		return "deletes the test file " + f.Path
	case f.Deleted:
	case opaque && strings.TrimSpace(f.After) == "":
		return "empties the test file " + f.Path
	case len(gone) > 0 && len(without(f.was.all, f.now.all)) == 0:
		return fmt.Sprintf("empties in %s the test %s", f.Path, strings.Join(gone, ", "))
	case len(gone) > 0:
		return fmt.Sprintf("deletes from %s the test %s", f.Path, strings.Join(gone, ", "))
	case f.Before != "" && !now.covers(was) && !isNever(now.only):
		return "puts a build constraint on " + f.Path
	}
	return ""
}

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

// isNever reports whether a build constraint names a tag that nobody sets.
func isNever(constraint string) bool {
	return slices.ContainsFunc(strings.Fields(constraint), func(tag string) bool { return shell.Among(tag, "ignore never skip disabled false none") })
}
