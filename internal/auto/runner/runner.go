// Package runner carries out a run: the model's six tools, the requests that the
// hook hands over, and the watcher. Start at [Runner.Tool] and [Runner.Serve].
//
// The rules are package auto's. This package joins them to git, the verifier,
// the phone and the ledger.
//
// # No way loses work
//
// A file is changed back only after a ref holds it. A commit is written to the
// ledger before the branch moves, and whoever next holds the tree completes
// what a killed process left half done.
package runner

import (
	"context"
	"errors"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/store"
)

// Runner acts on the run of one session.
type Runner struct {
	Session string
	// Dial opens the phone channel of a run. It makes no request.
	Dial func(run *auto.Run) (phone.Channel, error)
	// Progress takes lines for whoever watches this process.
	Progress func(line string)
	// TaskIn, if set, returns the task whose camp a checkout is.
	TaskIn func(root string) CampTask
}

// tick is how often a waiting process looks at the ledger and the clock.
const tick = 100 * time.Millisecond

var errBusy = errors.New("a commit or a wrap-up is under way; wait for its result")

func (r *Runner) load() (*auto.Run, error) { return ledger.Load(r.Session) }

// change applies a change that can't be refused. If the disk does not take it, the person is told.
func (r *Runner) change(do func(run *auto.Run, now time.Time)) (*auto.Run, error) {
	run, err := ledger.Update(r.Session, func(run *auto.Run) error {
		do(run, clock.Now())
		return nil
	})
	if errors.Is(err, ledger.ErrUnsaved) {
		r.tellUnsaved(err)
	}
	return run, err
}

// withTree runs do with the tree to itself, once any interrupted commit is complete.
func (r *Runner) withTree(ctx context.Context, wait time.Duration, do func(t *tree) error) error {
	if _, err := r.load(); err != nil {
		return err
	}
	release, err := ledger.LockTree(r.Session, wait)
	if errors.Is(err, store.ErrLocked) {
		return errBusy
	} else if err != nil {
		return err
	}
	defer release()
	t, err := r.tree()
	if err != nil {
		return err
	}
	if err := t.completeLanding(ctx); err != nil {
		return err
	}
	defer t.noteDiffstat(ctx)
	return do(t)
}

// show puts a text before the person: through the watcher if there is one, and on this process's stderr.
func (r *Runner) show(notice string) error {
	r.Progress(notice)
	if !ledger.Watching(r.Session) {
		return nil
	}
	_, err := r.change(func(run *auto.Run, _ time.Time) { run.ToUser(notice) })
	return err
}
