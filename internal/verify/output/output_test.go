package output

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/rogpeppe/go-internal/txtar"
)

func sections(t *testing.T, name string) map[string]string {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	for _, file := range archive.Files {
		found[file.Name] = string(file.Data)
	}
	return found
}

func read(printed, junit, jest string) Report {
	r := NewReader("/project", io.Discard)
	_, _ = io.Copy(r, iotest.HalfReader(strings.NewReader(printed)))
	return r.Report([]byte(junit), []byte(jest))
}

func describe(r Report) string {
	lines := fmt.Appendf(nil, "ran %d\n", r.Ran)
	for i, names := range [][]string{r.Failed, r.Passed, r.Faults} {
		for _, name := range names {
			lines = fmt.Appendln(lines, []string{"failed", "passed", "fault"}[i], name)
		}
	}
	if r.Incomplete {
		lines = fmt.Appendln(lines, "incomplete")
	}
	return string(lines)
}

// A section "a + b" of names.txtar is the output a with the report file b.
func TestNamesInRealOutput(t *testing.T) {
	printed := sections(t, "printed.txtar")
	for name, want := range sections(t, "names.txtar") {
		tool, file, _ := strings.Cut(name, " + ")
		for _, ending := range []string{"\n", "\r\n"} {
			got := describe(read(strings.ReplaceAll(printed[tool], "\n", ending), printed[file], printed[file]))
			if got != want {
				t.Errorf("%s: got\n%swant\n%s", name, got, want)
			}
		}
	}
}

func TestOutputThatCannotBeTrusted(t *testing.T) {
	for what, printed := range map[string]string{
		"go test without -v":       "--- FAIL: TestA (0.00s)\nFAIL\nFAIL\tm\t0.1s\n",
		"pytest without a summary": "FF\n2 failed in 0.10s\n",
		"pytest -x":                "=== short test summary info ===\nFAILED a.py::test_a\n!!! stopping after 1 failures !!!\n1 failed in 0.10s\n",
		"jest with one name of 2":  "FAIL a.test.js\n  ● one\nTests:       2 failed, 2 total\n",
	} {
		if !read(printed, "", "").Incomplete {
			t.Errorf("%s counts as complete", what)
		}
	}
}

func TestCornerCases(t *testing.T) {
	printed := sections(t, "printed.txtar")
	for _, c := range []struct{ what, printed, junit, want string }{
		{"a runner that dies before its summary", "FAIL a.test.js\n  ● one\n", "", "ran 0\n"},
		{"a test that prints like a linter", "= FAILURES =\na.py:1:1: E1 no\n= short test summary info =\nFAILED a.py::t\n1 failed in 0.1s\nb.py:1:1: E2 yes\n", "",
			"ran 1\nfailed a.py::t\nfault b.py: E2 yes\n"},
		{"a report file that a second run overwrote", "9 passed in 0.1s\n5 passed in 0.1s\n", printed["pytest.xml"], "ran 14\n"},
		{"a Rust test that aborts", "     Running tests/it.rs (target/debug/deps/it-a690)\nrunning 2 tests\nerror: test failed, to rerun pass `--test it`\n", "",
			"ran 0\nfault it (crashes)\n"},
		{"a Go test that exits", `{"Action":"run","Package":"m","Test":"TestA"}` + "\n" + `{"Action":"fail","Package":"m"}`, "", "ran 1\nfailed m TestA\n"},
		{"unittest before 3.11", "test_a (m.C) ... FAIL\nFAIL: test_a (m.C)\nRan 1 test in 0.1s\nFAILED (failures=1)\n", "", "ran 1\nfailed m.C.test_a\n"},
		{"low coverage", "FAIL Required test coverage of 90% not reached. Total coverage: 81.00%\n1 passed in 0.1s\n", "", "ran 1\nfault coverage is below its threshold\n"},
		{"a length in a message", "./a.py:1:80: E501 line too long (91 > 79 characters)\n", "", "ran 0\nfault a.py: E501 line too long (N > 79 characters)\n"},
		{"a line without end", strings.Repeat("x", 1<<20), "", "ran 0\n"},
	} {
		if got := describe(read(c.printed, c.junit, "")); got != c.want {
			t.Errorf("%s: got\n%swant\n%s", c.what, got, c.want)
		}
	}
}

func TestGoEventsAreShownAsText(t *testing.T) {
	var shown strings.Builder
	_, _ = io.WriteString(NewReader("/project", &shown), sections(t, "printed.txtar")["go-json"])
	got := shown.String()
	for part, want := range map[string]bool{"--- FAIL: TestBad": true, "a_test.go:4": true, "undefined: x": true, "TestGood": false, `"Action"`: false} {
		if strings.Contains(got, part) != want {
			t.Errorf("%q shown: %v, in\n%s", part, !want, got)
		}
	}
}
