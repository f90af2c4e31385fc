package camp

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"marchas/internal/config"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/github"
	"marchas/internal/vx/task"
)

const (
	// The pause between two looks grows by half each time.
	firstPause   = 2 * time.Second
	longestPause = 30 * time.Second
	// A wait that has no news says so this often.
	quietLimit = 5 * time.Minute
	// ciStartLimit is how long a pull request may have no check at all.
	ciStartLimit = 10 * time.Minute
	// blockedLimit is how long the rules may block a pull request whose checks are all green.
	blockedLimit = time.Minute
	// pushLag is how long GitHub may still show the commit from before a push.
	pushLag = 15 * time.Second
)

// waiter is one vx land --wait.
type waiter struct {
	task  *task.Locked
	hub   *github.Client
	terms github.Terms
	out   console.Console

	began  time.Time
	pr     github.PullRequest // as last seen
	queued bool
	// blockedSince is when the rules became the only obstacle, or zero.
	blockedSince time.Time
}

// LandWhenGreen waits for the checks of a task's pull request, merges it, and tells the phone how that ended.
// It releases the task, so that other commands need not sit out the wait, and stops if one changes it.
func LandWhenGreen(ctx context.Context, t *task.Locked, settings config.Land, timeout time.Duration, out console.Console) error {
	if t.Status != task.Shipped || t.PR == nil {
		return hint.Add(fmt.Errorf("task %s is not shipped as it stands, so there are no checks to wait for", t.ID),
			"run vx ship %s first, or land it locally without --wait", t.ID)
	}
	t.Release()
	w := &waiter{task: t, hub: github.ForRepo(t.PR.Repo), terms: termsOf(t, settings), out: out, began: clock.Now()}
	err := w.wait(ctx, timeout)
	switch {
	case err == nil:
		reportMerge(ctx, t, w.pr, out)
		TellPhone(ctx, t.Project, phone.Notice{Title: t.ID + " is merged", Body: t.PR.URL}, out)
	case ctx.Err() != nil:
		return hint.Add(errors.New("interrupted while waiting"), "vx land %s --wait goes on from where the pull request stands", t.ID)
	default:
		TellPhone(ctx, t.Project, phone.Notice{Title: t.ID + " is not merged", Body: err.Error() + "\n" + t.PR.URL, Priority: phone.High}, out)
	}
	return err
}

// wait returns nil once the pull request is merged.
func (w *waiter) wait(ctx context.Context, timeout time.Duration) error {
	var said string
	var saidAt time.Time
	for pause := firstPause; ; pause = min(pause+pause/2, longestPause) {
		awaited, err := w.look(ctx)
		if outage, passing := errors.AsType[github.Unavailable](err); passing {
			awaited, err = "GitHub to answer ("+outage.Error()+")", nil
		}
		if err != nil || awaited == "" {
			return err
		}
		waited := clock.Now().Sub(w.began)
		if waited >= timeout {
			return hint.Add(fmt.Errorf("timed out after %s, still waiting for %s", timeout, awaited), "run vx land %s --wait again, or give it a longer --timeout", w.task.ID)
		}
		if awaited != said || time.Since(saidAt) >= quietLimit {
			w.out.Progress("%s: waiting for %s", waited.Round(time.Second), awaited)
			said, saidAt = awaited, time.Now()
		}
		if !clock.Pause(ctx, min(pause, timeout-waited)) {
			return ctx.Err()
		}
	}
}

// look merges the pull request if it can. It returns what is still awaited, or "" once it is merged.
func (w *waiter) look(ctx context.Context) (awaited string, err error) {
	if w.pr, err = w.hub.View(ctx, w.task.PR.Number); err != nil {
		return "", err
	}
	if w.pr.State == github.Merged && w.pr.Head == w.terms.Head { // by the queue, by a person, or by a wait that was killed
		return "", nil
	}
	if err := w.checkUnchanged(); err != nil {
		return "", err
	}
	obstacle := w.pr.Obstacle(w.terms)
	isOpen, isAtPush := w.pr.State == github.Open, w.pr.Head == w.terms.Head
	switch {
	case isOpen && isAtPush && (w.pr.Queued || (w.queued && w.pr.AutoMerge)):
		w.queued = true
		return theQueue, nil
	case isOpen && isAtPush && w.queued:
		return "", hint.Add(fmt.Errorf("pull request #%d was taken out of the merge queue, unmerged", w.pr.Number), "see why at %s", w.task.PR.URL)
	case isOpen && !isAtPush && clock.Now().Sub(w.task.UpdatedAt) < pushLag:
		return "GitHub to show the last push", nil
	case obstacle == nil && w.pr.WorkflowRunning():
		return "the remaining jobs to start", nil
	case obstacle != nil:
		return w.outwait(obstacle)
	}
	if w.pr, err = w.hub.Merge(ctx, w.pr.Number, w.terms); err != nil {
		return w.outwait(err)
	}
	if w.queued = w.pr.State != github.Merged; w.queued {
		return theQueue, nil
	}
	return "", nil
}

const theQueue = "the merge queue"

// outwait words an obstacle that may pass by itself, and returns any other.
func (w *waiter) outwait(obstacle error) (awaited string, err error) {
	if !errors.Is(obstacle, github.ErrBlocked) {
		w.blockedSince = time.Time{}
	} else if w.blockedSince.IsZero() {
		w.blockedSince = clock.Now()
	}
	switch pending := w.pr.Pending(); {
	case errors.Is(obstacle, github.ErrBlocked) && clock.Now().Sub(w.blockedSince) < blockedLimit:
		return "the repository's rules to allow the merge", nil
	case errors.Is(obstacle, github.ErrPending):
		return fmt.Sprintf("%d of %s: %s", len(pending), text.Count(len(pending)+len(w.pr.Passed()), "check"), text.Cut(strings.Join(pending, ", "), 200)), nil
	case errors.Is(obstacle, github.ErrNoChecks) && clock.Now().Sub(w.began) < ciStartLimit:
		return "the first check to start", nil
	case errors.Is(obstacle, github.ErrUndecided):
		return "GitHub to say whether it can be merged", nil
	}
	return "", obstacle
}

// checkUnchanged stops a wait whose task is no longer what the person asked to merge.
func (w *waiter) checkUnchanged() error {
	now, err := w.task.Project.Load(w.task.ID)
	if err != nil {
		return err
	}
	if now.Status != task.Shipped || now.LastPushedSHA != w.terms.Head || now.Pushing != w.task.Pushing {
		return hint.Add(fmt.Errorf("task %s was amended or shipped again during the wait", now.ID), "once it is shipped as you want it, run vx land %s --wait again", now.ID)
	}
	return nil
}
