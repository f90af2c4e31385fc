package verify

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"marchas/internal/config"
	"marchas/internal/sys/testenv"
)

type project map[string]string

func (p project) files(name string) (string, bool) {
	content, ok := p[name]
	return content, ok
}

func TestFind(t *testing.T) {
	const scripts = `{"scripts":{"test":"jest","lint":"eslint .","type-check":"tsc","build":"vite build","deploy":"x"}}`
	for want, p := range map[string]project{
		"":          {"package.json": `{"scripts":{"test":"echo \"Error: no test specified\" && exit 1"}}`, "Makefile": "test := 1\n# lint: x\n\tbuild: y\n"},
		"one":       {".marchas.toml": "[verify]\ncommands=['one']\nlint=['l']", "go.mod": ""},
		"l; t1; t2": {".marchas.toml": "[verify]\ntest=['t1',' ','t2']\nlint=['l']", "go.mod": ""},
		"npm run lint; npm run type-check; npm run build; npm run test": {"package.json": scripts},
		"pnpm run test": {"package.json": `{"scripts":{"test":"vitest"}}`, "pnpm-lock.yaml": ""},
		"go vet ./...; go build -o /dev/null ./...; go test ./...": {"go.mod": ""},
		"make lint; go build -o /dev/null ./...; make test":        {"go.mod": "", "Makefile": ".PHONY: build\nlint test: deps\n\tx\n"},
		"cargo build; cargo test":                                  {"Cargo.toml": ""},
		"uv run ruff check .; uv run mypy .; uv run pytest":        {"pyproject.toml": "[tool.ruff.lint]\n[tool.mypy]\n", "uv.lock": ""},
		"pytest": {"pyproject.toml": "[[broken"},
	} {
		settings, _ := config.ParseProject("", []byte(p[".marchas.toml"]))
		if got := strings.Join(Find(settings.Verify, p.files), "; "); got != want {
			t.Errorf("%v: got %q, want %q", p, got, want)
		}
	}
}

func TestLintAndTest(t *testing.T) {
	lint, test := LintAndTest(config.Verify{Lint: []string{"mine"}}, project{"go.mod": "", "package.json": ""}.files)
	if got := strings.Join(append(lint, test...), "; "); got != "mine; go test ./...; npm run test --if-present" {
		t.Error(got)
	}
}

func TestChanged(t *testing.T) {
	for _, c := range []struct{ command, file, before, after, want string }{
		{"npm run test", "package.json", `{"scripts":{"test":"jest"}}`, `{"scripts":{"test":"true"}}`, "the script test in package.json"},
		{"npm test", "package.json", `{"scripts":{"test":"npm run a","a":"npm test"}}`, `{"scripts":{"test":"npm run a","a":"true"}}`, "the script a in package.json"},
		{"npm test", "package.json", `{"scripts":{"test":"jest"}}`, `{"version":"2","scripts":{"dev":"x","test":"jest"}}`, ""},
		{"CI=1 make test", "Makefile", "a", "b", "the Makefile"},
		{"go test ./...", "Makefile", "a", "b", ""},
		{"true && ./ci/run", "ci/run", "a", "b", "ci/run"},
		{"bash -e check.sh", "check.sh", "a", "b", "check.sh"},
		{"grep -q ok value.txt", "value.txt", "a", "b", ""},
		{"node app.js", "app.js", "a", "b", ""},
		{"uv run pytest", "pyproject.toml", "", "[tool.pytest.ini_options]\naddopts='-k none'", "pytest's settings"},
		{"true", ".marchas.toml", "[verify]\ntest=['a']", "# why\n[verify]\ntest = ['a']", ""},
	} {
		if got := strings.Join(Changed([]string{c.command}, project{c.file: c.before}.files, project{c.file: c.after}.files), "; "); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestRunStopsAtTheFirstFailureAndKeepsATail(t *testing.T) {
	dir := t.TempDir()
	err := Run(t.Context(), Job{Dir: dir, Commands: []string{"cat", `seq 100000; printf '\033[2Jend' >&2; exit 3`, "touch after"}})
	failure, ok := errors.AsType[*Failure](err)
	if !ok || failure.Code != 3 || !strings.HasSuffix(failure.Output, "100000\n"+`\x1b[2Jend`) || len(failure.Output) > tailSize+100 {
		t.Fatalf("got %.200v", err)
	}
	if Folder(dir).has("after") {
		t.Error("a later command ran")
	}
}

func TestTheLimitEndsTheWholeCommand(t *testing.T) {
	dir := t.TempDir()
	err := Run(t.Context(), Job{Dir: dir, Limit: 2 * time.Second, Commands: []string{"sleep 600 & echo $! > pid; wait"}})
	if failure, ok := errors.AsType[*Failure](err); !ok || failure.TimedOut == 0 {
		t.Fatalf("got %v", err)
	}
	pid, _ := strconv.Atoi(strings.TrimSpace(testenv.Read(t, dir+"/pid")))
	gone := "while ps -o stat= -p " + strconv.Itoa(pid) + " | grep -qv Z; do sleep 0.1; done"
	if err := Run(t.Context(), Job{Limit: time.Minute, Commands: []string{gone}}); err != nil {
		t.Errorf("its child lives on: %v", err)
	}
}

func TestAnInterruptionIsNoFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := Run(ctx, Job{Commands: []string{"sleep 600"}, Starting: func(string) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
