// Package testenv gives a Go test a home, a clock and repositories of its own.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
)

// Home moves HOME to a new folder, which it returns, and drops every setting of the real user's.
func Home(t testing.TB) string {
	t.Helper()
	t.Cleanup(paths.Reload) // registered first, so that it runs after the variables are restored
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		for _, prefix := range []string{"XDG_", "MARCHAS_", "CLAUDE", "ANTHROPIC_", "PI_", "HWIP_", "GH_", "GIT_", "OPENCODE_", "TMUX"} {
			if strings.HasPrefix(name, prefix) {
				t.Setenv(name, "")
				check(t, os.Unsetenv(name))
			}
		}
	}
	home := Dir(t)
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	Write(t, filepath.Join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n")
	paths.Reload()
	return home
}

// Dir is t.TempDir with symbolic links resolved.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return dir
}

// Write makes a file and the folders above it.
func Write(t testing.TB, path, content string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
}

// Read returns a file's content.
func Read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	check(t, err)
	return string(data)
}

// Repo makes a repository with one commit on main. Call Home first.
func Repo(t testing.TB) string {
	t.Helper()
	dir := Dir(t)
	Git(t, dir, "init", "-q", "-b", "main")
	Write(t, filepath.Join(dir, "README.md"), "A project.\n")
	Git(t, dir, "add", ".")
	Git(t, dir, "commit", "-qm", "Start")
	return dir
}

// Git runs git in dir and returns its trimmed output.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// MoveClock puts clock.Now at offset from the real time, here and in children started after the first call.
func MoveClock(t testing.TB, offset time.Duration) {
	t.Helper()
	path := os.Getenv(clock.OffsetVariable)
	if path == "" {
		path = filepath.Join(t.TempDir(), "offset")
		t.Setenv(clock.OffsetVariable, path)
	}
	Write(t, path+".new", offset.String())
	check(t, os.Rename(path+".new", path))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
