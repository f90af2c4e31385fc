package harness

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"marchas/e2e/programs"
)

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

func (r Result) String() string {
	return fmt.Sprintf("exit %d\nstdout: %s\nstderr: %s", r.Code, r.Stdout, r.Stderr)
}

// Command prepares a program to run in the project with the world's
// environment. A bare name is looked up on the world's PATH; marchas's own
// three are found without being on it.
func (w *World) Command(name string, args ...string) *exec.Cmd {
	w.t.Helper()
	line := slices.Concat(w.launcher, []string{w.find(name)}, args)
	cmd := exec.Command(line[0], line[1:]...)
	cmd.Dir, cmd.Env = w.Project, w.Environ()
	cmd.WaitDelay = 5 * time.Second
	if w.uid != 0 {
		runAs(cmd, w.uid)
	}
	return cmd
}

func (w *World) find(name string) string {
	w.t.Helper()
	if strings.Contains(name, "/") {
		return w.Path(name)
	}
	if slices.Contains(programs.Names(), name) {
		Program(w.t, name)
	}
	for _, dir := range filepath.SplitList(w.env["PATH"]) {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return path
		}
	}
	if name != "marchas-hook" && name != "hwip-auto" && name != "vx" {
		w.t.Fatalf("%s is not on the world's PATH", name)
	}
	return Binary(w.t, name)
}

// Finish runs a command from [World.Command] to its end.
func (w *World) Finish(cmd *exec.Cmd) Result {
	w.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	check(w.t, cmd.Start())
	// Some commands compile the product, which takes longer than any wait.
	timer := time.AfterFunc(5*Patience, func() { _ = cmd.Process.Kill() })
	err := cmd.Wait()
	result := Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
	if !timer.Stop() {
		w.t.Fatalf("%s never ended: %s", cmd, result)
	}
	if _, exited := errors.AsType[*exec.ExitError](err); !exited && !errors.Is(err, exec.ErrWaitDelay) {
		check(w.t, err)
	}
	return result
}

// Run runs a program, which may fail.
func (w *World) Run(name string, args ...string) Result {
	w.t.Helper()
	return w.Finish(w.Command(name, args...))
}

// Pipe is [World.Run] with text on stdin.
func (w *World) Pipe(stdin, name string, args ...string) Result {
	w.t.Helper()
	cmd := w.Command(name, args...)
	cmd.Stdin = strings.NewReader(stdin)
	return w.Finish(cmd)
}

// Must runs a program that must succeed, and returns its stdout, trimmed.
func (w *World) Must(name string, args ...string) string {
	w.t.Helper()
	result := w.Run(name, args...)
	if result.Code != 0 {
		w.t.Fatalf("%s %q: %s", name, args, result)
	}
	return strings.TrimSpace(result.Stdout)
}

// Git runs git in the project.
func (w *World) Git(args ...string) string {
	w.t.Helper()
	return w.Must("git", args...)
}
