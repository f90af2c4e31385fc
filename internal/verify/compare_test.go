package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"marchas/internal/verify/output"
)

// ran makes a result from names: "a" passed, "a!" failed, "?a" is a fault, and "?" alone a failure without a name.
func ran(names ...string) Results {
	r := Result{Command: "check"}
	for _, name := range names {
		test, failed := strings.CutSuffix(name, "!")
		fault, isFault := strings.CutPrefix(name, "?")
		switch {
		case isFault && fault != "":
			r.Faults = append(r.Faults, fault)
		case failed:
			r.Failed = append(r.Failed, test)
		case !isFault:
			r.Passed = append(r.Passed, test)
		}
		if failed || isFault {
			r.Failure = &Failure{}
		}
	}
	r.Ran, r.Named = len(r.Passed)+len(r.Failed), len(r.Failed)+len(r.Faults) > 0
	return Results{r}
}

func TestCompare(t *testing.T) {
	counted := func(tests int, failed ...string) Results {
		return Results{{Command: "check", Failure: &Failure{}, Named: true, Report: output.Report{Ran: tests, Failed: failed}}}
	}
	for what, c := range map[string]struct {
		before, after Results
		want          string
	}{
		"fewer failures":           {ran("a!", "b!"), ran("a", "b!"), ""},
		"fewer, and a new one":     {ran("a!", "b!", "c"), ran("a", "b", "c!"), "red [c]"},
		"never measured":           {nil, ran("a!"), "red [a]"},
		"no names before":          {ran("?"), ran("a!"), "red []"},
		"no names now":             {ran("a!"), ran("?"), "red []"},
		"no names, then green":     {ran("?"), ran("a"), ""},
		"a finding once more":      {ran("?f: x"), ran("?f: x", "?f: x"), "red [f: x]"},
		"the build breaks":         {ran("m TestA!"), ran("?m (does not build)"), "red [m (does not build)]"},
		"a failing test goes":      {ran("a!", "b!"), ran("b!"), "vanished [a]"},
		"and leaves it green":      {ran("a!", "b"), ran("b"), "vanished [a]"},
		"and another takes over":   {ran("a!", "b!"), ran("z", "b!"), "vanished [a]"},
		"a passing test goes":      {ran("a", "b!"), ran("b!"), "vanished [a]"},
		"a passing one is renamed": {ran("a", "b!"), ran("z", "b!"), ""},
		"a case gets other data":   {ran("t.py::a[1]!"), ran("t.py::a[2]"), ""},
		"fewer by count alone":     {counted(9, "a", "b"), counted(7, "a"), "vanished [2 tests that the runner does not name]"},
		"a file loads again":       {ran("?t.py (does not load)"), ran("t.py::a!"), ""},
		"and another breaks":       {ran("?t.py (does not load)", "u.py::a"), ran("t.py::a!", "u.py::a!"), "red [u.py::a]"},
		"a package like it":        {ran("?m (does not build)"), ran("m TestA", "m/x TestB!"), "red [m/x TestB]"},
	} {
		got, found := "", Compare(c.before, c.after)
		if found.Failure != nil {
			got = fmt.Sprint("red ", found.Failure.New)
		} else if len(found.Vanished) > 0 {
			got = fmt.Sprint("vanished ", found.Vanished)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", what, got, c.want)
		}
	}
}

func TestOptionsReachOnlyTheToolThatKnowsThem(t *testing.T) {
	root := place{project{"package.json": `{"scripts":{"test":"jest","all":"jest && tsd","own":"vitest --reporter=dot","each":"pnpm -r test"}}`}.write(t), "."}
	for line, want := range map[string]string{
		"cd a && go test ./...": "cd a && go test ./... -json",
		"cargo test -- --quiet": "cargo test --no-fail-fast -- --quiet",
		"npm test":              "npm test -- --json --outputFile=/r/jest.json",
		"pnpm run test":         "pnpm run test --json --outputFile=/r/jest.json",
		"pnpm -r run test":      "pnpm --no-bail -r run test",
		"true && pnpm run each": "true && pnpm --no-bail -r test",
		"pytest -x":             "pytest -x --maxfail=0",
		"pnpm run all -r":       "",
		"npm run all":           "",
		"npm run own":           "",
		"go test ./... | tail":  "",
		"go test ./... # all":   "",
		"sh -c 'go test ./...'": "",
		"go test -json ./...":   "",
	} {
		if want == "" {
			want = line
		}
		if got := strings.ReplaceAll(withNaming(root, line, "/r"), "'", ""); got != strings.ReplaceAll(want, "'", "") {
			t.Errorf("%s became %s", line, got)
		}
	}
}

func TestAnOldFindingDoesNotHideTheRestOfALine(t *testing.T) {
	dir := project{"sub/findings": "a.py:1:1: E1 old\n", "sub/lint": lintsFindings}.write(t)
	job := Job{Dir: string(dir), Commands: []string{"cd sub && sh lint && test ! -e broken"}}
	before, err := Measure(t.Context(), job)
	if err != nil || !before[0].Named {
		t.Fatalf("%+v, %v", before, err)
	}
	project{"sub/broken": ""}.writeIn(t, job.Dir)
	if _, c, err := Ratchet(t.Context(), job, before); err != nil || c.Failure == nil {
		t.Errorf("%+v, %v", c, err)
	}
}

// pnpm 10 ends a failed script with status 0 when it is told not to bail, as this stand-in does.
func TestAFailedScriptOfPnpmIsRed(t *testing.T) {
	const pnpm = "#!/bin/sh\ncase \"$npm_config_bail $*\" in false*|*--no-bail*) exit 0;; esac\nexit 1\n"
	dir := string(project{"pnpm": pnpm, "package.json": `{"scripts":{"test":"exit 1"}}`}.write(t))
	if err := os.Chmod(filepath.Join(dir, "pnpm"), 0o700); err != nil {
		t.Fatal(err)
	}
	results, err := Measure(t.Context(), Job{Dir: dir, Commands: []string{"pnpm run test"}, Env: []string{"PATH=" + dir}})
	if err != nil || results[0].Failure == nil || results[0].Failure.Code != 1 {
		t.Errorf("%+v, %v", results, err)
	}
}

func TestARunnerBehindAScriptGoesOnAfterAFailure(t *testing.T) {
	const echoes = "#!/bin/sh\necho \"$@\"\n"
	dir := string(project{"bin/cargo": echoes, "bin/pytest": echoes, "check.sh": "cargo build\ncargo test -- -q\npytest -xq\nexit 1\n"}.write(t))
	for _, name := range []string{"cargo", "pytest"} {
		if err := os.Chmod(filepath.Join(dir, "bin", name), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", filepath.Join(dir, "bin")+":"+os.Getenv("PATH"))
	steps := follow(place{Folder(dir), "."}, "sh check.sh")
	job := Job{Dir: dir, Env: []string{"PATH=" + pathPastFailures(steps, t.TempDir())}}
	failure, err := job.runPlain(t.Context(), "sh check.sh")
	if want := "build\ntest --no-fail-fast -- -q\n-xq --maxfail=0"; err != nil || failure.Output != want {
		t.Errorf("%+v, %v", failure, err)
	}
}

func TestARunnerThatRefusesTheOptionsRunsWithoutThem(t *testing.T) {
	dir := string(project{"jest": "#!/bin/sh\ntest $# = 0\n"}.write(t))
	if err := os.Chmod(filepath.Join(dir, "jest"), 0o700); err != nil {
		t.Fatal(err)
	}
	if results, err := Measure(t.Context(), Job{Dir: dir, Commands: []string{"./jest"}}); err != nil || results.Red() != nil {
		t.Errorf("%+v, %v", results, err)
	}
}

// The real go test: a panic hides the tests behind it, which then are no new failures.
func TestTheRatchetWithGoTest(t *testing.T) {
	tests := func(a, b, c string) project {
		const source = "package m\nimport \"testing\"\nfunc TestA(t *testing.T) {%s}\nfunc TestB(t *testing.T) {%s}\nfunc TestC(t *testing.T) {%s}\n"
		return project{"go.mod": "module m\ngo 1.22\n", "m_test.go": fmt.Sprintf(source, a, b, c)}
	}
	job := Job{Dir: string(tests("", "panic(1)", "t.Fail()").write(t)), Commands: []string{"go test -vet=off ./..."}}
	before, err := Measure(t.Context(), job)
	if got := fmt.Sprint(before.Failures(), err); got != "[m TestB] <nil>" {
		t.Fatal(got)
	}
	for want, next := range map[string]project{"[] [m TestB]": tests("", "", "t.Fail()"), "[m TestA] []": tests("t.Fail()", "", "")} {
		next.writeIn(t, job.Dir)
		if _, c, err := Ratchet(t.Context(), job, before); err != nil || fmt.Sprint(c.New, c.Mended) != want {
			t.Errorf("got %+v, %v; want %s", c, err, want)
		}
	}
}
