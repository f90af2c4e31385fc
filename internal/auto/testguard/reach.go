package testguard

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"marchas/internal/shell"
)

// reach says how surely a test runner collects a file.
type reach struct {
	rank int
	only string // Go's build constraint
}

// The ranks.
const (
	parked   = iota // no runner looks at it
	nearby          // in a folder of tests, which is enough for some runners
	standard        // named as its language's runners expect
)

var standardName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`_test\.(go|py|rb|exs|dart)$|(^|/)(test_[^/]*|tests)\.(py|rb)$|_spec\.rb$|` +
		`([._](test|spec|cy)|(^|/)__tests__/.*)\.[cm]?[jt]sx?$|((Tests?|TestCase|Spec|IT)|(^|/)Test[^/]*)\.(java|php)$|\.(rs|cs|kt|swift|bats)$`)
})

var goConstraint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^//(?:go:build| \+build) (.*)`) })

func reachOf(name, source string) reach {
	extension := path.Ext(name)
	hidden := slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return strings.HasPrefix(part, ".") || (extension == ".go" && strings.HasPrefix(part, "_")) ||
			shell.Among(strings.Trim(part, "_"), "node_modules vendor disabled skipped quarantine")
	})
	r := reach{rank: nearby}
	switch {
	case hidden:
		r.rank = parked
	case standardName().MatchString(name):
		r.rank = standard
	case extension != "" && !shell.Among(extension, ".py .rb .js .jsx .ts .tsx .mjs .cjs .mts .cts .sh .bash .c .cc .cpp .java .scala .php .pl .t .lua .ex .exs .hs .ml .zig"):
		r.rank = parked
	}
	if extension == ".go" {
		header, _, _ := strings.Cut("\n"+source, "\npackage ")
		if m := goConstraint().FindStringSubmatch(header); m != nil {
			r.only = strings.TrimSpace(m[1])
		}
		if parts := strings.Split(path.Base(name), "_"); len(parts) > 2 && shell.Among(parts[len(parts)-2], "windows darwin freebsd plan9 js wasm 386 arm") {
			r.only += " " + parts[len(parts)-2]
		}
	}
	return r
}

// covers reports whether a test that moves here from there still runs.
func (r reach) covers(there reach) bool {
	return r.rank >= there.rank && (r.only == "" || r.only == there.only)
}

// arrivals holds where a change adds each test, by its name and by its body, and each whole file.
type arrivals map[string][]reach

// take uses up an arrival that stands in for what left a file.
func (a arrivals) take(key string, from reach) bool {
	at := slices.IndexFunc(a[key], func(r reach) bool { return r.covers(from) })
	if at >= 0 {
		a[key] = slices.Delete(a[key], at, at+1)
	}
	return at >= 0
}
