package verify

import (
	"slices"
	"strings"

	"marchas/internal/sys/text"
)

// Comparison says how checks have changed between two states of a project.
type Comparison struct {
	// Failure is the first check that fails in a way in which it did not before, or nil.
	Failure *Failure
	// Unnamed says that this check was red before too, and that names could not be read then.
	Unnamed bool

	New    []string // failures that were not there before
	Known  []string // failures that were
	Mended []string // failures that are gone
	// Vanished are tests of a red check that no longer run, which is no way to mend it.
	Vanished []string
}

// Compare holds each result of after against that of the same command in before.
// A red check is forgiven only if both name their failures, and after names no other.
func Compare(before, after Results) (c Comparison) {
	for _, now := range after {
		var earlier Result
		if found := before.Of(now.Command); found != nil {
			earlier = *found
		}
		var old, current []string
		if earlier.Named {
			old = slices.Concat(earlier.Failed, earlier.Faults)
		}
		if now.Named {
			current = slices.Concat(now.Failed, now.Faults)
		}
		fresh := slices.DeleteFunc(without(current, old), uncovered(earlier, now))
		unnamedBefore := earlier.Failure != nil && !earlier.Named
		if !unnamedBefore {
			c.New = append(c.New, withoutParents(fresh)...)
		}
		c.Known = append(c.Known, withoutParents(without(current, fresh))...)

		forgiven := earlier.Named && now.Named && len(fresh) == 0
		switch {
		case now.Failure != nil && !forgiven:
			if c.Failure == nil {
				failure := *now.Failure
				failure.New = slices.Clone(c.New)
				c.Failure, c.Unnamed = &failure, unnamedBefore
			}
		case earlier.Named:
			gone := vanished(earlier, now)
			c.Vanished = append(c.Vanished, withoutParents(gone)...)
			c.Mended = append(c.Mended, without(withoutParents(without(old, current)), gone)...)
		}
	}
	return c
}

// uncovered tells the failing tests that could not run before, because their file did
// not load or their package crashed. Mending that shows them, and did not break them.
func uncovered(before, after Result) func(name string) bool {
	places := before.Unreached()
	if !before.Named || len(places) == 0 {
		return func(string) bool { return false }
	}
	neverRan := map[string]bool{}
	for _, name := range without(after.Failed, slices.Concat(before.Failed, before.Passed)) {
		neverRan[name] = true
	}
	return func(name string) bool {
		return neverRan[name] && slices.ContainsFunc(places, func(place string) bool {
			rest, inside := strings.CutPrefix(name, place)
			return inside && rest != "" && strings.ContainsRune(" :.", rune(rest[0]))
		})
	}
}

// vanished returns the tests that ran before and do not now. A test that failed must
// still run under its name. One that passed may be renamed or moved, as long as no fewer run.
func vanished(before, after Result) []string {
	listsAll := len(after.Passed)+len(after.Failed) >= after.Ran
	ranBefore, ranNow := slices.Concat(before.Failed, before.Passed), slices.Concat(after.Failed, after.Passed)
	if after.Ran < before.Ran {
		if missing := without(ranBefore, ranNow); listsAll && len(missing) > 0 {
			return missing
		}
		return []string{fewerRan(before.Ran - after.Ran)}
	}
	if !listsAll {
		return nil
	}
	// Mending the data of a parametrised test changes the name of its case.
	spare := map[string]int{}
	for _, name := range ranNow {
		spare[function(name)]++
	}
	for _, name := range ranBefore {
		spare[function(name)]--
	}
	missing := without(before.Failed, without(ranNow, before.Passed))
	return slices.DeleteFunc(missing, func(name string) bool { return spare[function(name)] >= 0 })
}

func fewerRan(n int) string { return text.Count(n, "test") + " that the runner does not name" }

// function cuts the case off the name of a parametrised test of pytest or Go.
func function(name string) string {
	if test, _, isCase := strings.Cut(name, "["); isCase && strings.Contains(test, "::") {
		return test
	}
	if pkg, test, isGo := strings.Cut(name, " Test"); isGo && !strings.Contains(pkg, " ") {
		test, _, _ = strings.Cut(test, "/")
		return pkg + " Test" + test
	}
	return name
}

// without takes one of names away for each time that it is in others.
func without(names, others []string) (rest []string) {
	left := make(map[string]int, len(others))
	for _, name := range others {
		left[name]++
	}
	for _, name := range names {
		if left[name]--; left[name] < 0 {
			rest = append(rest, name)
		}
	}
	return rest
}

// withoutParents leaves out each test or group that fails because a part of it does.
func withoutParents(names []string) []string {
	parents := map[string]bool{}
	for _, name := range names {
		for i := range name {
			if rest := name[i:]; rest[0] == '/' || strings.HasPrefix(rest, " > ") || strings.HasPrefix(rest, " (") {
				parents[name[:i]] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return parents[name] })
}
