// Package proc runs child processes so that none outlives its time or its parent's interest.
package proc

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// grace is how long a child may take to leave once asked, or to close its output once it has left.
const grace = 2 * time.Second

// Command prepares a child in a process group of its own. When ctx ends, the whole group is asked
// to leave. Run it with [Run].
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	ownGroup(cmd)
	cmd.Cancel = func() error { return signalGroup(cmd.Process, syscall.SIGTERM) }
	cmd.WaitDelay = grace
	return cmd
}

// Run runs a child from [Command] to its end, then kills what is left of its group.
// The group also ends if this process is killed outright. If ctx cut it short, the error is the context's.
func Run(ctx context.Context, cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	defer endWithParent(cmd.Process)()
	return wait(ctx, cmd)
}

func wait(ctx context.Context, cmd *exec.Cmd) error {
	err := cmd.Wait()
	_ = signalGroup(cmd.Process, syscall.SIGKILL) // fails when, as usual, nothing is left
	switch {
	case err != nil && ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrWaitDelay): // it succeeded, but a child of its own held its output open
		return nil
	}
	return err
}

// Interruptible returns a context that ends on Ctrl+C, a hang-up or SIGTERM.
func Interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}

// Without returns env less the variables named.
func Without(env []string, names ...string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}
