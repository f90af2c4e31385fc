package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
)

// For returns a runner like this one for another run.
func (r *Runner) For(run *auto.Run) *Runner {
	other := *r
	other.Session = run.Session
	return &other
}

// Dead reports whether a run that never ended has lost its host.
func Dead(run *auto.Run) bool {
	return run.Live() && run.Dead(clock.Now(), ledger.Watching(run.Session))
}

// Runs returns the runs that a person in dir means, the live one first and then
// the ended ones: the session's and the checkout's, or outside git all of them.
func (r *Runner) Runs(dir string) ([]*auto.Run, error) {
	root, _, inCheckout := checkoutOf(dir)
	live, unreadable := ledger.All()
	if i := slices.IndexFunc(live, func(run *auto.Run) bool { return run.Session == r.Session }); i >= 0 {
		live = live[i : i+1]
	}
	task := r.taskIn(root)
	runs := slices.DeleteFunc(slices.Concat(live, ledger.Reports()), func(run *auto.Run) bool {
		ours := run.Session == r.Session
		if ofAnEarlierTask := inCheckout && run.Root == root && run.Started.Before(task.Since); ofAnEarlierTask && over(run) {
			return !ours || !run.Live()
		}
		if inCheckout {
			return !ours && run.Root != root
		}
		return !ours && r.Session != ""
	})
	switch {
	case len(runs) > 1 && runs[1].Live():
		return nil, hint.Add(errors.New("several runs are live"), "run this in the checkout of the one you mean, such as %s", runs[0].Root)
	case unreadable != nil && (len(runs) == 0 || !runs[0].Live()):
		return runs, hint.Add(unreadable, "/hwip-auto stop, in that session, ends a run whose state is damaged")
	}
	return runs, nil
}

// Control carries out status, stop, extend or report for a person in dir, and returns what to tell them.
func (r *Runner) Control(ctx context.Context, dir string, req auto.Command) (string, error) {
	if req.Verb == auto.StopAll {
		return r.stopAll(ctx)
	}
	said, err := r.controlHere(ctx, dir, req)
	camps := r.CampRuns(dir)
	if errors.Is(err, errNoReport) && len(camps) > 0 {
		err = nil
	}
	for _, run := range camps {
		heading := fmt.Sprintf("In the camp %s (%s):\n", run.Camp, run.Root)
		switch {
		case req.Verb == auto.ShowReport:
			said = phone.Paragraphs(said, heading+r.Report(ctx, run))
		case req.Verb == auto.ShowStatus:
			said = phone.Paragraphs(said, heading+statusOf(run))
		case run.Live():
			err = hint.Add(err, "for the run of the camp %s, do this in %s", run.Camp, run.Root)
		}
	}
	return said, err
}

var errNoReport = errors.New("no run has been made here")

func (r *Runner) controlHere(ctx context.Context, dir string, req auto.Command) (string, error) {
	runs, err := r.Runs(dir)
	live := len(runs) > 0 && runs[0].Live()
	switch {
	case req.Verb == auto.ShowReport && len(runs) > 0:
		return r.Report(ctx, runs[0]), nil
	case err != nil:
		return "", err
	case req.Verb == auto.ShowReport:
		return "", hint.Add(errNoReport, "start one with /hwip-auto in Claude Code or pi")
	case req.Verb == auto.ShowStatus && !live && len(runs) > 0:
		return "No run is live here. " + statusOf(runs[0]), nil
	case req.Verb == auto.ShowStatus && !live:
		return "No run is live here.", nil
	case !live:
		return "", hint.Add(errors.New("no run is live here"), "start one with /hwip-auto in Claude Code or pi")
	case req.Verb == auto.StopRun:
		return r.For(runs[0]).stop(ctx, runs[0])
	case req.Verb == auto.ExtendRun:
		return r.For(runs[0]).extendBy(ctx, req.Budget)
	}
	return statusOf(runs[0]), nil
}

func statusOf(run *auto.Run) string {
	if !run.Live() {
		return fmt.Sprintf("The last one ended with %s: %s. hwip-auto report tells more.", run.Score(), run.Reason)
	}
	status := run.Status(clock.Now())
	if run.Watched && Dead(run) {
		status += "\nBut " + auto.Died + ". Resume that session to go on, or end the run with hwip-auto stop."
	}
	return status
}

// stopAll stops every run on this machine.
func (r *Runner) stopAll(ctx context.Context) (said string, err error) {
	runs, err := ledger.All()
	if len(runs) == 0 && err == nil {
		return "", errors.New("no run is live on this machine")
	}
	for _, run := range runs {
		outcome, failure := r.For(run).stop(ctx, run)
		if err = errors.Join(err, failure); failure == nil {
			said = phone.Paragraphs(said, titled(run, outcome))
		}
	}
	return said, err
}

// Report returns a run's report, with any commit that a crash kept out of its ledger.
func (r *Runner) Report(ctx context.Context, run *auto.Run) string {
	if run.Landing != nil && run.Live() {
		_ = r.For(run).withTree(ctx, 0, func(t *tree) error { // else it is landing right now
			run = t.run
			return nil
		})
	}
	return run.Report(clock.Now(), run.Watched && Dead(run))
}

func (r *Runner) stop(ctx context.Context, run *auto.Run) (string, error) {
	if run.Stage == auto.Opening {
		if err := ledger.Cancel(run); !errors.Is(err, ledger.ErrUnsaved) {
			return "The run is cancelled; it had changed nothing.", err
		}
	}
	run, err := r.change(func(run *auto.Run, now time.Time) {
		run.Stop(now, "the person stopped it at the terminal")
		run.AnswerClosing(now, auto.ActDone)
	})
	if errors.Is(err, ledger.ErrUnsaved) {
		if run, _ := r.load(); run.Live() && run.WrappingUp(clock.Now()) {
			return stoppedUnsaved + " For now " + withHints(err) + ".", nil
		}
	}
	if err != nil {
		return "", err
	}
	// With nobody at work, there is no wrap-up to wait for.
	if gone := run.Watched && Dead(run); gone || run.HandsOff() || !run.Timed() {
		if report, err := r.wrapUp(ctx, ending{handsOff: true}); !errors.Is(err, errBusy) && !errors.Is(err, ledger.ErrNoRun) {
			return report, err
		}
	}
	if !run.Timed() {
		return "The run has ended.", nil
	}
	return "Stopping: from its next tool call the agent may only wrap up, and in 5 minutes hwip-auto does it by itself.", nil
}

func (r *Runner) extendBy(ctx context.Context, by time.Duration) (string, error) {
	var answered bool
	run, err := r.change(func(run *auto.Run, now time.Time) {
		if answered = run.AnswerClosing(now, auto.ActExtend); !answered {
			run.Extend(now, by)
		}
	})
	if err != nil {
		return "", err
	}
	if answered {
		return "The run goes on for another " + auto.Span(auto.Extension) + ".", nil
	}
	if run.Stage == auto.Working {
		r.arm(ctx)
	}
	return fmt.Sprintf("Extended: %s left, until %s.%s", auto.Span(run.Left(clock.Now())), run.Deadline.Local().Format("15:04"), run.CostSentence()), nil
}
