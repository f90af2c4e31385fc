// Package git is the one way in which marchas runs git. Start with [Client].
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"marchas/internal/sys/proc"
)

// Client runs git in one folder.
type Client struct {
	Dir string
	Env []string // added to the environment, such as GIT_INDEX_FILE=…

	settings        []string // arguments that go before the command: -c NAME=VALUE
	uninterruptible bool
}

// Error is a git command that failed. Code tells git's "no" (1) from its "can't" (128).
type Error struct {
	Args   []string
	Code   int // -1 if git did not run or was killed
	Stderr string
	Cause  error
}

func (e *Error) Error() string {
	detail := e.Stderr
	if detail == "" {
		detail = e.Cause.Error()
	}
	args := e.Args
	for len(args) > 2 && args[0] == "-c" { // a setting does not say which command it was
		args = args[2:]
	}
	return fmt.Sprintf("git %s: %s", strings.Join(args[:min(len(args), 3)], " "), detail)
}

func (e *Error) Unwrap() error { return e.Cause }

// ExitCode is the status with which git left: 0 for a nil err, and -1 if err is not git's own.
func ExitCode(err error) int {
	if err == nil {
		return 0
	}
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Code
	}
	return -1
}

// Environ is this process's environment without the variables that would aim git at another repository.
func Environ() []string {
	return proc.Without(os.Environ(), "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE")
}

// With returns a client that adds env to git's environment.
func (c Client) With(env ...string) Client {
	c.Env = slices.Concat(c.Env, env)
	return c
}

// Setting returns a client whose commands see these settings, each NAME=VALUE, whatever the user's are.
func (c Client) Setting(settings ...string) Client {
	for _, setting := range settings {
		c.settings = slices.Concat(c.settings, []string{"-c", setting})
	}
	return c
}

// Uninterruptible returns a client whose commands run to their end even if this process is interrupted or
// killed, for steps that would otherwise leave half a checkout. They can't ask at the terminal.
func (c Client) Uninterruptible() Client {
	c.uninterruptible = true
	return c
}

// Run returns git's stdout without its final line break. A failure is an *Error, beside what was printed.
func (c Client) Run(ctx context.Context, args ...string) (string, error) {
	out, err := c.Feed(ctx, "", args...)
	return strings.TrimSuffix(out, "\n"), err
}

// Ask runs a command that answers yes with status 0 and no with status 1.
func (c Client) Ask(ctx context.Context, args ...string) (bool, error) {
	_, err := c.Run(ctx, args...)
	if ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// Feed runs git with stdin and returns its stdout byte for byte.
func (c Client) Feed(ctx context.Context, stdin string, args ...string) (string, error) {
	var stdout bytes.Buffer
	err := c.stream(ctx, stdin, &stdout, args)
	return stdout.String(), err
}

// Excerpt returns the start of git's stdout, and ends git once that is longer than limit.
func (c Client) Excerpt(ctx context.Context, limit int, args ...string) (string, error) {
	stdout := cappedWriter{limit: limit}
	err := c.stream(ctx, "", &stdout, args)
	if len(stdout.kept) > limit {
		err = nil // git only found that nobody reads on
	}
	return string(stdout.kept), err
}

// cappedWriter fails once it has been given more than limit bytes.
type cappedWriter struct {
	kept  []byte
	limit int
}

func (w *cappedWriter) Write(data []byte) (int, error) {
	w.kept = append(w.kept, data...)
	if len(w.kept) > w.limit {
		return len(data), io.ErrShortWrite
	}
	return len(data), nil
}

func (c Client) stream(ctx context.Context, stdin string, stdout io.Writer, args []string) error {
	if c.uninterruptible {
		ctx = context.WithoutCancel(ctx)
	}
	// As a rule git stays in our process group, so that ssh and gpg can still ask at the terminal.
	cmd := exec.CommandContext(ctx, "git", slices.Concat(c.settings, args)...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // lets it remove its lock files
	cmd.WaitDelay = 5 * time.Second
	if c.uninterruptible {
		cmd.SysProcAttr = ownSession()
	}
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(Environ(), []string{"LANGUAGE=C", "GIT_OPTIONAL_LOCKS=0"}, c.Env)
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return &Error{Args: args, Code: cmd.ProcessState.ExitCode(), Stderr: strings.TrimSpace(stderr.String()), Cause: err}
	}
	return nil
}

// Names runs a command that ends each name with a NUL, as -z asks for, and returns the names.
func (c Client) Names(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.Feed(ctx, "", args...)
	return splitNames(out), err
}

func splitNames(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

func joinNames(names []string) string { return strings.Join(names, "\x00") + "\x00" }
