package auto

import (
	"strings"
	"testing"
)

func TestCorrected(t *testing.T) {
	const all = "go vet ./...; .venv/bin/mypy src; go test ./..."
	for typed, want := range map[string]string{
		"Without MYPY.":                          "go vet ./...; go test ./...",
		"skip go vet\r\nleave out `mypy`":        "go test ./...",
		"verify: make A=1 check":                 "make A=1 check",
		"Verifier : `a:b`\nverify: c\nand hurry": "a:b; c",
		"skip the tests of the parser":           all,
		"Yes, but without mypy and go vet":       "go test ./...",
		"don’t run mypy, please":                 "go vet ./...; go test ./...",
		"don't skip mypy":                        all,
		"without mocks, and go on":               all,
		"without my":                             all,
		"without .":                              all,
		"verify:":                                all,
		"verify the docs too":                    all,
	} {
		if got := strings.Join(Corrected(strings.Split(all, "; "), typed), "; "); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestFailuresAreNamedAtAGlance(t *testing.T) {
	long := "tests/unit/test_a.py::" + strings.Repeat("x", 120)
	for want, names := range map[string][]string{
		"pflag TestA/b, a.go: x/y is unused, /a/b is gone":      {"example.com/spf/pflag TestA/b", "src/a.go: x/y is unused", "/a/b is gone"},
		"a, b, c, d, e and 2 more":                              strings.Fields("a b c d e f g"),
		strings.TrimPrefix(long, "tests/unit/") + " and 1 more": {long, long},
	} {
		if got := Few(names); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyAnUndisturbedFlipIsFlaky(t *testing.T) {
	red, green := Attempt{Tree: "t", Before: "f", After: "f"}, Attempt{Tree: "t", Passed: true, Before: "f", After: "f"}
	repaired := Attempt{Tree: "t", Passed: true, Before: "g", After: "g"}
	for what, c := range map[string]struct {
		first, second Attempt
		want          Verdict
	}{
		"red, green": {red, green, Flaky}, "green, red": {green, red, Flaky},
		"red twice": {red, red, Red}, "green twice": {green, green, Green},
		"a repair": {red, repaired, Green}, "a breakage": {repaired, red, Red},
	} {
		var u Unit
		u.Judge(c.first)
		if got := u.Judge(c.second); got != c.want {
			t.Errorf("%s: got %s, want %s", what, got, c.want)
		}
	}
}
