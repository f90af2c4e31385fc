package verify

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"marchas/internal/sys/testenv"
)

func TestChanged(t *testing.T) {
	for _, c := range []struct{ command, file, before, after, want string }{
		{"npm run test", "package.json", `{"scripts":{"test":"jest"}}`, `{"scripts":{"test":"true"}}`, "the script test in package.json"},
		{"npm test", "package.json", `{"scripts":{"test":"npm run a","a":"npm test"}}`, `{"scripts":{"test":"npm run a","a":"true"}}`, "the script a in package.json"},
		{"npm test", "package.json", `{"scripts":{"test":"jest"}}`, `{"version":"2","scripts":{"dev":"x","test":"jest"}}`, ""},
		{"CI=1 make test", "Makefile", "a", "b", "the Makefile"},
		{"cd web && pnpm run test", "web/package.json", `{"scripts":{"test":"jest"}}`, `{}`, "the script test in web/package.json"},
		{"just test", "justfile", "a", "b", "the justfile"},
		{"tox -e py", "tox.ini", "a", "b", "tox's settings"},
		{"true", ".marchas.toml", "", "[verfy]\ntest = ['a']", "[verify] in .marchas.toml"},
		{"go test ./...", "Makefile", "a", "b", ""},
		{"true && ./ci/run", "ci/run", "a", "b", "ci/run"},
		{"bash -e check.sh", "check.sh", "a", "b", "check.sh"},
		{"grep -q ok value.txt", "value.txt", "a", "b", ""},
		{"node app.js", "app.js", "a", "b", ""},
		{"uv run pytest", "pyproject.toml", "", "[tool.pytest.ini_options]\naddopts='-k none'", "pytest's settings"},
		{"true", ".marchas.toml", "[verify]\ntest=['a']", "# why\n[verify]\ntest = ['a']", ""},
	} {
		if got := strings.Join(Changed([]string{c.command}, project{c.file: c.before}.write(t), project{c.file: c.after}.write(t)), "; "); got != c.want {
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
	if _, ran := Folder(dir).Read("after"); ran {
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
