package runner

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

// sendLimit keeps an outage from holding up the work.
const sendLimit = 15 * time.Second

var (
	errNoPhone = errors.New("the run has no phone")
	errReserve = errors.New("the day's last phone messages are kept for what matters more")
)

type notifyInput struct {
	Title    string `json:"title"`
	Body     string `json:"body"`
	Priority string `json:"priority"`
}

func (r *Runner) notifyTool(ctx context.Context, in notifyInput) (Result, error) {
	notice := phone.Notice{Title: text.Line(in.Title), Body: in.Body, Priority: phone.Priority(strings.ToLower(in.Priority))}
	if notice.Title == "" {
		return nil, errors.New(`"title" is missing`)
	}
	send := r.blocker
	switch notice.Priority {
	case "", "blocker":
		notice.Priority = phone.High
	case phone.Low, phone.Normal:
		send = r.notify
	case phone.High, phone.Urgent:
	default:
		return nil, fmt.Errorf("the priority %q is none of low, normal, high and urgent", in.Priority)
	}
	if err := send(ctx, notice); err != nil {
		return Result{"ok": false, "outage": true, "error": err.Error()}, nil //nolint:nilerr // an outage is a result: the work goes on
	}
	return Result{"ok": true, "sent": true}, nil
}

// blocker records a notice for the report, and sends it.
func (r *Runner) blocker(ctx context.Context, n phone.Notice) error {
	what := strings.TrimSuffix(n.Title+": "+n.Body, ": ")
	_, err := r.change(func(run *auto.Run, _ time.Time) { run.Block(strings.TrimPrefix(what, titled(run, ""))) })
	if err != nil && !errors.Is(err, ledger.ErrUnsaved) {
		return err
	}
	return r.notify(ctx, n)
}

// notify sends a notice if the day's quota allows one of its priority, and records an outage if it can't.
// A run without a phone shows it at the terminal.
func (r *Runner) notify(ctx context.Context, n phone.Notice) error {
	need := auto.ForNews
	if n.Priority == phone.High || n.Priority == phone.Urgent {
		need = auto.ForBlocker
	}
	return r.sendIfAffordable(ctx, need, n)
}

func (r *Runner) sendIfAffordable(ctx context.Context, need auto.Need, n phone.Notice) error {
	run, err := r.load()
	if err != nil {
		return err
	}
	if run.NoPhone {
		return r.show(strings.TrimSpace(strings.TrimPrefix(n.Title, titled(run, "")) + "\n" + n.Body))
	}
	runs := onThePhone(run)
	n.Title, err = amongOthers(run, runs, n.Title), errReserve
	if need == auto.ForReport || r.messagesLeft(ctx, len(runs)) >= int(need) {
		err = r.send(ctx, n)
	}
	switch {
	case err != nil: // the first failure is the news
		_, _ = r.change(func(run *auto.Run, _ time.Time) {
			run.Outage("not sent: "+strings.TrimPrefix(n.Title, titled(run, "")), err.Error())
		})
	case len(runs) > 1 && n.Priority != phone.Low:
		_, _ = r.change(func(run *auto.Run, now time.Time) { run.Wrote = now })
	}
	return err
}

// send puts a notice on the phone as it is.
func (r *Runner) send(ctx context.Context, n phone.Notice) error {
	return r.call(ctx, func(ctx context.Context, channel phone.Channel) error { return channel.Notify(ctx, n) })
}

// messagesLeft returns how much of the day's quota this run may count on, when
// so many runs share it. Where the service tells of none, there is no end to it.
func (r *Runner) messagesLeft(ctx context.Context, runs int) int {
	left := math.MaxInt
	_ = r.call(ctx, func(ctx context.Context, channel phone.Channel) error {
		if n, limited := channel.Remaining(ctx); limited {
			left = n - (runs-1)*int(auto.ForEnding)
		}
		return nil
	})
	return left
}

func (r *Runner) dial(run *auto.Run) (phone.Channel, error) {
	if run.NoPhone {
		return nil, errNoPhone
	}
	return r.Dial(run)
}

func (r *Runner) call(ctx context.Context, do func(context.Context, phone.Channel) error) error {
	run, err := r.load()
	if err != nil {
		return err
	}
	channel, err := r.dial(run)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendLimit)
	defer cancel()
	return do(ctx, channel)
}

// titled begins a title with the run's project and task.
func titled(run *auto.Run, what string) string { return run.Label() + ": " + what }

// amongOthers names the run in a title that does not, if other runs share the phone.
func amongOthers(run *auto.Run, runs []*auto.Run, title string) string {
	unnamed := *run
	unnamed.Task = "" // the opening question names a task that the run has yet to adopt
	if len(runs) == 1 || strings.HasPrefix(title, titled(run, "")) || strings.HasPrefix(title, unnamed.Label()+" · ") {
		return title
	}
	return titled(run, title)
}

// heartbeat announces what has landed, if it is time to.
func (r *Runner) heartbeat(ctx context.Context) {
	var body string
	run, err := r.change(func(run *auto.Run, now time.Time) { body = run.TakeHeartbeat(now) })
	if err == nil && body != "" && !run.NoPhone { // the band says as much
		_ = r.notify(ctx, phone.Notice{Title: titled(run, run.Score()), Body: body})
	}
}

// tellOfRevert sends a notice if the unit that was open before a tool has been set aside by it.
func (r *Runner) tellOfRevert(ctx context.Context, before *auto.Run) {
	run, err := r.load()
	at := len(before.Units) - 1
	if err != nil || before.OpenUnit() == nil || at >= len(run.Units) || run.Units[at].Skipped == "" {
		return
	}
	u := run.Units[at]
	if toldAlready := len(run.Blockers) > len(before.Blockers) && strings.HasPrefix(u.Skipped, string(auto.Flaky)); toldAlready {
		return
	}
	what, body := "reverted", fmt.Sprintf("The unit %q was %s.", u.Title, u.Skipped)
	if len(u.Reds) < auto.MaxReds {
		what = "set aside"
	}
	if u.Ref != "" {
		body += "\nIts work is saved at " + u.Ref + "."
	}
	body += fmt.Sprintf("\n%s; %s left.", run.Score(), auto.Span(run.Left(clock.Now())))
	_ = r.notify(ctx, phone.Notice{Title: titled(run, what+": "+u.Title), Body: body, Priority: phone.High})
}

// arm sets, postpones or cancels the alarm for a run that died. It is a courtesy, so failures pass.
func (r *Runner) arm(ctx context.Context) {
	before, err := r.load()
	if err != nil || before.NoPhone {
		return
	}
	alarm := auto.AlarmFor(r.messagesLeft(ctx, len(onThePhone(before))), ledger.Watching(r.Session))
	if alarm == auto.NoAlarm && !before.Armed.IsZero() {
		r.disarm(ctx)
	}
	run, err := r.change(func(run *auto.Run, now time.Time) { run.Armed, run.Alarm = now, alarm })
	isSet := alarm == auto.AtDeadline && before.Alarm == alarm
	if err != nil || alarm == auto.NoAlarm || isSet {
		return
	}
	after := auto.AlarmAfter
	if alarm == auto.AtDeadline {
		after += run.Left(clock.Now())
	}
	notice := phone.Notice{
		Title: titled(run, "the run has gone silent"), Priority: phone.High,
		Body: "Its session or its machine seems to be gone. No work is lost: hwip-auto report, in " + run.Root + ", tells where it stands.",
	}
	if r.call(ctx, func(ctx context.Context, channel phone.Channel) error { return channel.Arm(ctx, after, notice) }) != nil {
		// The alarm that is pending rings soon, so the next try comes sooner.
		_, _ = r.change(func(run *auto.Run, now time.Time) { run.Armed, run.Alarm = now.Add(2*time.Minute-auto.AlarmEvery), "" })
	}
}

// disarm cancels the alarm, which costs a message, if one may be set.
func (r *Runner) disarm(ctx context.Context) {
	if run, err := r.load(); err == nil && !run.Armed.IsZero() && run.Alarm != auto.NoAlarm {
		_ = r.call(context.WithoutCancel(ctx), func(ctx context.Context, channel phone.Channel) error { return channel.Disarm(ctx) })
	}
}
