package runner

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

// manner is what a question is for.
type manner int

const (
	asWork     manner = iota // a Stop answers it, and stops the run
	asApproval               // the same, and it is not asked unless its body can be shown whole
	asClosing                // the run has stopped already
)

// resend is the pause before a question that met an outage is sent again.
const resend = 20 * time.Second

// longestApproval is the most bytes that a person is asked to read before a yes. A phone may show fewer.
const longestApproval = 12000

var errWithdrawn = errors.New("the question was withdrawn, because the run was paused or has ended")

// ask puts a question to the phone and the terminal at once, takes the first
// answer, and records it. Words that end the run stop it.
func (r *Runner) ask(ctx context.Context, wait time.Duration, how manner, q auto.Question) (phone.Answer, error) {
	run, err := r.load()
	if err != nil {
		return phone.Answer{}, err
	}
	q.ID, q.Until, q.Approval = rand.Text(), clock.Now().Add(wait), how == asApproval
	if run.NoPhone {
		q.NoFirst()
	}
	runs := onThePhone(run)
	forPhone := phone.Question{
		Title: amongOthers(run, runs, q.Title), Body: q.Body, Note: q.Note, Footer: q.OnSilence(wait),
		Actions: q.Choices, Placeholder: q.Placeholder, Whole: q.Approves(), NoStop: how == asClosing,
		Takes: func(typed phone.Event) (string, bool) { return r.wordsFor(ctx, run, typed) },
	}
	q.Body = forPhone.Text()
	channel, unreachable := r.dial(run)
	startsOrEnds := how == asClosing || run.Stage == auto.Opening
	if unreachable == nil && !startsOrEnds && r.messagesLeft(ctx, len(runs)) < int(auto.ForQuestion) {
		channel, unreachable = nil, errReserve
	}
	if q.Approval && len(forPhone.Body) > longestApproval {
		return phone.Answer{}, phone.ErrTooLong
	}
	stopped := !run.Stopped.IsZero()
	if _, err := r.change(func(run *auto.Run, now time.Time) { run.Pose(now, q) }); err != nil {
		return phone.Answer{}, err
	}
	if run.NoPhone {
		r.Progress(text.Plain(q.ForTerminal() + "\n" + q.Menu()))
	} else {
		r.Progress("asking: " + text.Line(q.Title))
	}

	asking, hangUp := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer hangUp()
	watching.Go(func() { // whatever closes the question here takes it off the phone
		defer hangUp()
		until(asking, func() bool { return !r.stillOpen(q.ID, stopped) })
	})
	heard, err := r.await(asking, channel, unreachable, forPhone, wait)
	if errors.Is(err, phone.ErrTooLong) && !q.Approval {
		heard, err = r.await(asking, channel, unreachable, withoutApprove(forPhone), wait)
	}
	return r.resolve(ctx, q, heard, err, stopped)
}

// withoutApprove is a question that the phone would cut. The terminal shows it whole, and can still approve.
func withoutApprove(q phone.Question) phone.Question {
	q.Actions = slices.DeleteFunc(slices.Clone(q.Actions), func(a phone.Action) bool { return a.ID == auto.ActApprove })
	q.Whole, q.Footer = false, "This is too long to show whole, so it can be approved only at the terminal. "+q.Footer
	return q
}

func (r *Runner) stillOpen(id string, stopped bool) bool {
	run, err := r.load()
	if err != nil {
		return !errors.Is(err, ledger.ErrNoRun)
	}
	q := run.Question(id)
	return q != nil && q.Answer == nil && (stopped || run.Stopped.IsZero())
}

// await returns how the phone's side ended. During an outage a terminal can
// still answer, so with a watcher the question stays open and is sent again.
func (r *Runner) await(ctx context.Context, channel phone.Channel, unreachable error, q phone.Question, wait time.Duration) (heard phone.Answer, err error) {
	// The second measure holds when the clock is set back.
	end, began := clock.Now().Add(wait), time.Now()
	left := func() time.Duration { return min(end.Sub(clock.Now()), wait-time.Since(began)) }
	if errors.Is(unreachable, errNoPhone) {
		until(ctx, func() bool { return left() <= 0 })
		return phone.Answer{Outcome: phone.TimedOut}, ctx.Err()
	}
	for q.Timeout = wait; ; q.Timeout = left() {
		if unreachable != nil {
			heard = phone.Unreachable(unreachable)
		} else if heard, err = channel.Ask(ctx, q); err != nil {
			return heard, err
		}
		if heard.Outcome != phone.Outage || !ledger.Watching(r.Session) {
			return heard, nil
		}
		for failed := time.Now(); time.Since(failed) < resend || left() < resend; {
			if left() <= 0 {
				return heard, nil
			}
			if !clock.Pause(ctx, tick) {
				return heard, ctx.Err()
			}
		}
	}
}

// resolve decides under the ledger's lock which answer came first.
func (r *Runner) resolve(ctx context.Context, q auto.Question, heard phone.Answer, failed error, stopped bool) (answer phone.Answer, err error) {
	var unanswered error
	_, err = r.change(func(run *auto.Run, now time.Time) {
		run.Fresh(heard.MessageID)
		switch open := run.Question(q.ID); {
		case open == nil:
			unanswered = errWithdrawn
		case open.Answer != nil:
			answer = *open.Answer
		case !stopped && !run.Stopped.IsZero():
			answer = phone.Answer{Outcome: phone.Tapped, ActionID: auto.ActStop}
		case failed != nil:
			unanswered = failed
		default:
			answer = heard
		}
		if unanswered != nil {
			run.Withdraw(func(open auto.Question) bool { return open.ID == q.ID })
			return
		}
		if run.Stage == auto.Opening && q.Offers(auto.ActStart) {
			answer = q.AsOpening(answer)
		}
		run.Resolve(now, q, answer)
	})
	switch {
	case errors.Is(err, ledger.ErrNoRun):
		return answer, errWithdrawn
	case unanswered != nil && ctx.Err() != nil:
		return answer, ctx.Err()
	}
	return answer, errors.Join(err, unanswered)
}

// resultOf starts a tool's result with the fields of an answer.
func resultOf(a phone.Answer, fallback string) Result {
	var result Result
	fields, _ := json.Marshal(a.Result(fallback)) // only strings and booleans
	_ = json.Unmarshal(fields, &result)
	return result
}

// whyNot says why an answer was no approval.
func whyNot(a phone.Answer) string {
	switch {
	case a.Outcome == phone.Outage:
		return "the phone could not be reached"
	case a.Outcome == phone.TimedOut:
		return "no answer"
	case a.Text != "":
		return "answered in words, which never approve: " + a.Text
	case a.ActionID != "" || a.Outcome == phone.Dismissed:
		return "declined"
	}
	return "needs a tap"
}

// until tries done at every tick, until it holds or ctx ends.
func until(ctx context.Context, done func() bool) {
	for !done() {
		if !clock.Pause(ctx, tick) {
			return
		}
	}
}
