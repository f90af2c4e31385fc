package runner

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/scratch"
	"marchas/internal/sys/text"
)

// reviewLimit is how many bytes of the diff a Review hands to the model.
const reviewLimit = 24 << 10

type finishInput struct {
	Remaining lines `json:"remaining"`
}

func (r *Runner) finish(ctx context.Context, in finishInput) (result Result, err error) {
	err = r.withTree(ctx, 0, func(t *tree) error {
		result, err = t.close(ctx, in.Remaining)
		return err
	})
	return result, err
}

// close wraps up, shows the report and asks what comes next.
func (t *tree) close(ctx context.Context, remaining []string) (Result, error) {
	started := t.run.Stage != auto.Opening
	if t.run.Stage == auto.Working {
		if err := t.clear(ctx); err != nil {
			return nil, err
		}
	}
	t.noteDiffstat(ctx)
	scratch.Sweep()
	reviewed := t.run.Stage == auto.Reviewing
	err := t.record(func(run *auto.Run, now time.Time) {
		if len(remaining) > 0 {
			run.Remaining = nil
		}
		for _, line := range remaining[:min(len(remaining), 50)] {
			run.Remaining = append(run.Remaining, text.Cut(line, 500))
		}
		reason := "the agent finished"
		if run.InMargin(now) {
			reason = "the deadline was too close for another unit"
		}
		run.Conclude(now, reason)
		run.Stage = auto.Closing
	})
	if err != nil {
		return nil, err
	}
	report := t.run.Report(clock.Now(), false)
	if !reviewed {
		if err := t.show(report); err != nil {
			return nil, err
		}
	}

	var answer phone.Answer
	if started {
		answer, err = t.ask(ctx, auto.ClosingWait, asClosing, auto.Question{
			Title: titled(t.run, "run over, "+t.run.Score()),
			Body:  report,
			Choices: []phone.Action{
				{ID: auto.ActDone, Label: "Done", Style: "primary"}, {ID: auto.ActExtend, Label: "+30m"}, {ID: auto.ActReview, Label: "Review"},
			},
			Fallback: auto.ActDone,
			Shown:    true,
		})
	}
	result := Result{"timedOut": false}
	if started && err == nil {
		result = resultOf(answer, auto.ActDone)
	}
	result["ok"], result["report"] = true, report
	wroteMore := answer.Text != "" && !auto.EndsRun(answer.Text)
	switch {
	case err == nil && answer.Chose(auto.ActExtend):
		result["status"] = "extended"
		return result, t.extend(ctx)
	case err == nil && (answer.Chose(auto.ActReview) || wroteMore):
		result["status"] = "review"
		return result, t.review(ctx, result)
	}
	// An interrupted closing question is Done too: the work is wrapped up.
	result["status"], result["next"] = "done", "The run has ended, and the person has seen the report. Change nothing more; end your turn with a line or two."
	t.disarm(ctx)
	if err := t.record(func(run *auto.Run, now time.Time) { run.End(now, "") }); !errors.Is(err, ledger.ErrNoRun) {
		return result, err
	}
	return result, nil
}

// clear commits the open unit if it is green and needs no tap, and reverts whatever is left.
func (t *tree) clear(ctx context.Context) error {
	if t.handsOff(ctx) {
		return t.keep(ctx, "unfinished when the run ended")
	}
	why := "unfinished at wrap-up"
	if u := t.run.OpenUnit(); u != nil {
		work, err := t.work(ctx)
		if err != nil {
			return err
		}
		if u.Failed(work) {
			why += ", and red"
		} else if len(t.run.Verifier) == 0 {
			why += ", with no verifier to vouch for it"
		} else if result, err := t.attempt(ctx, t.messageFor(ctx, u.Title), false); err != nil && !errors.Is(err, errNothing) {
			why += ": " + err.Error()
		} else if failed, red := result["failed"]; red {
			why += fmt.Sprint(", and red: ", failed)
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	_, err := t.revert(ctx, why)
	return err
}

func (t *tree) extend(ctx context.Context) error {
	t.catchUp(ctx) // a Stop tapped before now was meant for the time that is over
	err := t.record(func(run *auto.Run, now time.Time) { run.Extend(now, auto.Extension) })
	t.arm(ctx)
	return err
}

// review gives the model the diff to walk through, and the phone its outline.
func (t *tree) review(ctx context.Context, result Result) error {
	if err := t.record(func(run *auto.Run, _ time.Time) { run.Stage = auto.Reviewing }); err != nil {
		return err
	}
	commits := t.run.Base + "..HEAD"
	outline, err := t.git.SkippingLargeFiles().Excerpt(ctx, reviewLimit, "log", "--encoding=UTF-8", "--reverse", "--no-color", "--no-show-signature", "--format=%h %s", "--stat=60", commits, "--")
	if err != nil {
		return err
	}
	outline = strings.TrimSpace(outline)
	diff, err := t.git.SkippingLargeFiles().Excerpt(ctx, reviewLimit, "diff", "--no-color", "--no-ext-diff", "--no-textconv", commits, "--")
	result["range"], result["commits"], result["diff"] = commits, text.CutBytes(outline, reviewLimit), text.CutBytes(diff, reviewLimit)
	if outline != "" && !t.run.NoPhone {
		_ = t.notify(ctx, phone.Notice{Title: titled(t.run, "review"), Body: outline, NoStop: true})
	}
	return err
}

// ending says how a run is ended without the model.
type ending struct {
	reason   string // unless the run has one already
	handsOff bool   // leave the tree as it is, whatever the run says
	halt     bool   // a turn may be running, which the watcher must end
	tell     bool   // the watcher shows the report, as it does after a halt
	when     func(run *auto.Run, now time.Time) bool
}

// wrapUp ends the run without the model, and returns its report, or "" if it
// turned out not to be due. It fails with errBusy rather than cut a commit or a question.
func (r *Runner) wrapUp(ctx context.Context, how ending) (report string, err error) {
	before, err := r.load()
	if err != nil {
		return "", err
	}
	lastSeen := before.Seen
	if !before.Watched && lastSeen.After(before.Deadline) { // whoever looked at it wrote that time
		lastSeen = before.Deadline
	}
	if _, err := r.change(func(*auto.Run, time.Time) {}); err != nil { // nothing is reverted that can't be recorded
		return "", err
	}
	release, err := ledger.LockTree(r.Session, 0)
	if err != nil {
		return "", errors.Join(errBusy, err)
	}
	defer release()
	run, err := r.load()
	if err != nil || (how.when != nil && !how.when(run, clock.Now())) {
		return "", err
	}
	// Trouble with the tree must not keep the run alive: its files stay as they are.
	trouble := r.tidy(ctx, run, how.handsOff)
	announced := !run.Timed()
	run, err = r.change(func(run *auto.Run, now time.Time) {
		if trouble != nil {
			run.Block("the working tree was left as it is: " + trouble.Error())
		}
		if how.reason == auto.Died && run.Timed() {
			now, run.Reason = lastSeen, auto.Died
		}
		run.Conclude(now, how.reason)
	})
	if err != nil {
		return "", err
	}
	scratch.Sweep()
	if !announced && !run.NoPhone {
		_ = r.sendIfAffordable(ctx, auto.ForReport, phone.Notice{Title: titled(run, "run over, "+run.Score()), Body: run.Report(clock.Now(), false), Priority: phone.High, NoStop: true})
	}
	r.disarm(ctx)
	run, err = r.change(func(run *auto.Run, now time.Time) {
		run.End(now, "")
		if run.Halt = how.halt; how.halt || (how.tell && !announced) {
			run.ToUser(run.Report(now, false))
		}
	})
	switch {
	case err != nil:
		return "", err
	case announced:
		return "The run has ended: " + run.Score() + ".", nil
	}
	return run.Report(clock.Now(), false), nil
}

func (r *Runner) tidy(ctx context.Context, run *auto.Run, handsOff bool) error {
	if run.Stage != auto.Working {
		return nil
	}
	t, err := r.tree()
	if err == nil {
		err = t.completeLanding(ctx)
	}
	if err != nil {
		return err
	}
	if t.noteDiffstat(ctx); handsOff || t.handsOff(ctx) {
		return t.keep(ctx, "unfinished when the run ended")
	}
	_, err = t.revert(ctx, "unfinished at wrap-up")
	return err
}

// overdue is the ending of a run whose five minutes of grace are over.
func overdue() ending {
	return ending{halt: true, when: (*auto.Run).Overdue}
}
