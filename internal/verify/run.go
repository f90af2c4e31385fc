package verify

import (
	"context"
	"errors"
	"fmt"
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

// Failure is the first command that did not pass.
type Failure struct {
	Command  string
	Code     int           // -1 if it was killed
	TimedOut time.Duration // the limit, if that ended it
	Output   string        // the end of stdout and stderr, safe for a terminal
}

func (f *Failure) Error() string {
	if f.TimedOut > 0 {
		return fmt.Sprintf("%s timed out after %s", f.Command, f.TimedOut)
	}
	return fmt.Sprintf("%s failed with exit status %d", f.Command, f.Code)
}

// Run runs each command through the shell, with no input, and stops at the first
// that fails, which it returns as a *Failure. Any other error is that of ctx, or
// means that no shell could start. Nothing that a command starts outlives it.
func Run(ctx context.Context, job Job) error {
	limited := ctx
	if job.Limit > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, job.Limit)
		defer cancel()
	}
	for _, command := range job.Commands {
		if job.Starting != nil {
			job.Starting(command)
		}
		output := proc.Tail{Limit: tailSize}
		cmd := inShell(limited, command)
		cmd.Dir, cmd.Stdout, cmd.Stderr = job.Dir, &output, &output
		// CI keeps test runners out of their watch modes.
		cmd.Env = slices.Concat([]string{"CI=true"}, proc.Without(git.Environ(), "FORCE_COLOR", "CLICOLOR_FORCE"), job.Env)
		err := proc.Run(limited, cmd)
		exit, exited := errors.AsType[*exec.ExitError](err)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, context.DeadlineExceeded):
			return &Failure{Command: command, Code: -1, TimedOut: job.Limit, Output: shown(&output)}
		case exited:
			return &Failure{Command: command, Code: exit.ExitCode(), Output: shown(&output)}
		case err != nil:
			return fmt.Errorf("cannot run %s: %w", command, err)
		}
	}
	return nil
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
