package verify

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"marchas/internal/git"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

// tailSize is how many bytes of a command's output are kept.
const tailSize = 16 << 10

// Job is a list of command lines to run in a folder.
type Job struct {
	Dir      string
	Commands []string
	Limit    time.Duration        // for all of them together; zero means none
	Env      []string             // added to the environment
	Starting func(command string) // if set, told of each command as it starts
}

// Failure is a command that did not pass.
type Failure struct {
	Command  string        `json:"command"`
	Code     int           `json:"code"`                // -1 if it was killed
	TimedOut time.Duration `json:"timed_out,omitempty"` // the limit, if that ended it
	Output   string        `json:"output,omitempty"`    // the end of stdout and stderr, safe for a terminal
	// New names what fails and did not before, once [Compare] has found that.
	New []string `json:"-"`
}

func (f *Failure) Error() string {
	if f.TimedOut > 0 {
		return fmt.Sprintf("%s timed out after %s", f.Command, f.TimedOut)
	}
	return fmt.Sprintf("%s failed with exit status %d", f.Command, f.Code)
}

// Report is the output, followed by the new failures, which a long one would bury.
func (f *Failure) Report() string {
	if len(f.New) == 0 {
		return f.Output
	}
	return f.Output + "\n\n" + text.Count(len(f.New), "new failure") + ":" + text.Listed(f.New, text.Line)
}

// NotInstalled reports that the shell found no such program.
func (f *Failure) NotInstalled() bool { return f.Code == 127 }

// Brief is the error, with the last line of the output, which often says why.
func (f *Failure) Brief() string {
	last := strings.TrimSpace(f.Output[strings.LastIndexByte(f.Output, '\n')+1:])
	if f.TimedOut > 0 {
		last = "timeout under [verify] sets the limit"
	}
	if last == "" {
		return f.Error()
	}
	return f.Error() + " (" + text.Cut(last, 100) + ")"
}

// Run runs each command through the shell, with no input, and stops at the first
// that fails, which it returns as a *Failure. Any other error is that of ctx, or
// means that no shell could start. Nothing that a command starts outlives it.
func Run(ctx context.Context, job Job) error {
	results, err := measure(ctx, job, func(string) bool { return false }, func(r Result) bool { return r.Failure != nil })
	if last := len(results) - 1; last >= 0 && results[last].Failure != nil {
		return results[last].Failure
	}
	return err
}

func (job Job) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if job.Limit > 0 {
		return context.WithTimeout(ctx, job.Limit)
	}
	return context.WithCancel(ctx)
}

func (job Job) announce(command string) {
	if job.Starting != nil {
		job.Starting(command)
	}
}

func (job Job) runPlain(ctx context.Context, command string) (*Failure, error) {
	tail := proc.Tail{Limit: tailSize}
	failure, err := job.runLine(ctx, command, nil, &tail)
	if failure != nil {
		failure.Output = shown(&tail)
	}
	return failure, err
}

// runLine returns a failure that lacks its output, or nil if the line passed.
func (job Job) runLine(ctx context.Context, line string, env []string, output io.Writer) (*Failure, error) {
	cmd := inShell(ctx, line)
	cmd.Dir, cmd.Stdout, cmd.Stderr = job.Dir, output, output
	// CI keeps test runners out of their watch modes.
	cmd.Env = slices.Concat([]string{"CI=true"}, proc.Without(git.Environ(), "FORCE_COLOR", "CLICOLOR_FORCE"), env, job.Env)
	err := proc.Run(ctx, cmd)
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return &Failure{Command: line, Code: -1, TimedOut: job.Limit}, nil
	case exited:
		return &Failure{Command: line, Code: exit.ExitCode()}, nil
	case err != nil:
		return nil, fmt.Errorf("cannot run %s: %w", line, err)
	}
	return nil, nil
}

func inShell(ctx context.Context, command string) *exec.Cmd {
	if runtime.GOOS == "windows" {
		return proc.Command(ctx, "cmd", "/C", command)
	}
	return proc.Command(ctx, "/bin/sh", "-c", command)
}

// shown is the end of a command's output, safe for a terminal.
func shown(output *proc.Tail) string {
	kept := string(output.Bytes())
	if dropped := output.Dropped(); dropped > 0 {
		kept = fmt.Sprintf("[%d earlier bytes left out]\n%s", dropped, kept)
	}
	return text.Plain(strings.TrimRight(strings.ToValidUTF8(kept, ""), "\r\n"))
}
