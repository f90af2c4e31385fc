// Package autohook decides what an autonomous run has to say on an event.
//
// This file loads and saves the run, and request.go has hwip-auto do what needs git or the phone.
// The deciders in the other files touch neither.
package autohook

import (
	"errors"
	"fmt"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
)

// Decider works on a copy of the session's run, and reports whether it changed it. It may be run twice.
type Decider func(d *decision.Decision, run *auto.Run) (changed bool)

// onFailure answers an event whose run can't be read, saved or served.
type onFailure func(answer *event.Answer, err error)

func tellFailure(answer *event.Answer, err error) { answer.ToUser(cannotKeep(err)) }

func refuseOnFailure(answer *event.Answer, err error) {
	if errors.Is(err, ledger.ErrUnsaved) {
		answer.Refuse("This call is refused, because it must be recorded. " + cannotKeep(err))
		return
	}
	answer.Refuse(cannotKeep(err) + " Until the person does that, no tool runs.")
}

func cannotKeep(err error) string {
	if errors.Is(err, ledger.ErrUnsaved) {
		return fmt.Sprintf("hwip-auto: %v; %s. Stopping the run still works.", err, strings.Join(hint.All(err), "; "))
	}
	return fmt.Sprintf("The autonomous run can't be kept: %v. /hwip-auto stop ends it.", err)
}

// OnRun lets decide work on the session's run, if it has one. A failure is a notice.
func OnRun(d *decision.Decision, decide Decider) { onRun(d, decide, tellFailure) }

// OnCall is OnRun for a tool call, which a failure refuses.
func OnCall(d *decision.Decision, decide Decider) { onRun(d, decide, refuseOnFailure) }

// OnStep notes a request in the run. A failure is left to the next tool call, which tells of it once.
func OnStep(d *decision.Decision) { onRun(d, step, func(*event.Answer, error) {}) }

func onRun(d *decision.Decision, decide Decider, failed onFailure) {
	if run := load(d, failed); run != nil {
		decideAndSave(d, run, decide, failed)
	}
}

// load returns the session's run, or nil if there is none that can be read.
func load(d *decision.Decision, failed onFailure) *auto.Run {
	run, err := ledger.Load(d.Event.SessionID)
	if err != nil {
		if !errors.Is(err, ledger.ErrNoRun) {
			failed(&d.Answer, err)
		}
		return nil
	}
	d.Now = clock.Now() // loading may have brought the deadline to a moment after the event began
	d.Answer.Logf("the run is %s, with %s left", run.State(d.Now), auto.Span(run.Left(d.Now)))
	return run
}

// decideAndSave takes no lock for an event that changes nothing, as most do. Another is decided again under the lock.
func decideAndSave(d *decision.Decision, run *auto.Run, decide Decider, failed onFailure) {
	undecided := *d
	attempt := func(run *auto.Run) (changed bool) {
		*d = undecided
		learnedMode := learnMode(d, run)
		return decide(d, run) || learnedMode
	}
	if changed := attempt(run); !changed {
		return
	}
	_, err := ledger.Update(d.Event.SessionID, func(run *auto.Run) error {
		attempt(run)
		return nil
	})
	if err != nil {
		*d = undecided
		failed(&d.Answer, err)
	}
}

// wrapUpIfOverdue ends a run whose grace is over, where no watcher has done so, and reports whether it is gone.
// It comes before the deciders, which must not judge by a run that is over.
func wrapUpIfOverdue(d *decision.Decision, run *auto.Run, failed onFailure) (gone bool) {
	if !run.Overdue(d.Now) {
		return false
	}
	outcome, err := send(d.Event, &d.Answer, auto.Request{Kind: auto.OnOverdue})
	if err != nil {
		failed(&d.Answer, err)
	}
	d.Answer.ToUser(outcome.ToUser)
	return !d.Facts.InRun()
}
