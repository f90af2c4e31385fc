package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

const (
	// The alarm of a watched run is postponed every alarmEvery, so it rings only if the watcher is gone.
	alarmEvery = 10 * time.Minute
	alarmAfter = 25 * time.Minute

	// sendLimit keeps an outage from holding up the work.
	sendLimit = 15 * time.Second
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
	if _, err := r.change(func(run *auto.Run, _ time.Time) { run.Block(what) }); err != nil {
		return err
	}
	return r.notify(ctx, n)
}

// notify sends a notice, and records an outage if it can't.
func (r *Runner) notify(ctx context.Context, n phone.Notice) error {
	err := r.call(ctx, func(ctx context.Context, channel phone.Channel) error { return channel.Notify(ctx, n) })
	if err != nil {
		_, _ = r.change(func(run *auto.Run, _ time.Time) { run.Outage("not sent: "+n.Title, err.Error()) }) // the first failure is the news
	}
	return err
}

func (r *Runner) call(ctx context.Context, do func(context.Context, phone.Channel) error) error {
	run, err := r.load()
	if err != nil {
		return err
	}
	channel, err := r.Dial(run)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sendLimit)
	defer cancel()
	return do(ctx, channel)
}

// heartbeat announces what has landed, if it is time to.
func (r *Runner) heartbeat(ctx context.Context) {
	var body string
	run, err := r.change(func(run *auto.Run, now time.Time) { body = run.TakeHeartbeat(now) })
	if err == nil && body != "" {
		_ = r.notify(ctx, phone.Notice{Title: titled(run, run.Score()), Body: body})
	}
}

func titled(run *auto.Run, what string) string { return filepath.Base(run.Root) + ": " + what }

// arm sets or postpones the alarm for a run that died. It is a courtesy, so failures pass.
func (r *Runner) arm(ctx context.Context) {
	run, err := r.change(func(run *auto.Run, now time.Time) { run.Armed = now })
	if err != nil {
		return
	}
	after := alarmAfter
	if !ledger.Watching(r.Session) { // nobody will postpone it
		after += run.Left(clock.Now())
	}
	notice := phone.Notice{
		Title: titled(run, "the run has gone silent"), Priority: phone.High,
		Body: "Its session or its machine seems to be gone. No work is lost: hwip-auto report, in " + run.Root + ", tells where it stands.",
	}
	_ = r.call(ctx, func(ctx context.Context, channel phone.Channel) error { return channel.Arm(ctx, after, notice) })
}

func (r *Runner) disarm(ctx context.Context) {
	_ = r.call(context.WithoutCancel(ctx), func(ctx context.Context, channel phone.Channel) error { return channel.Disarm(ctx) })
}

// catchUp hears the phone once, for a run that has no watcher to do it.
func (r *Runner) catchUp(ctx context.Context) {
	if ledger.Watching(r.Session) {
		return
	}
	var events []phone.Event
	_ = r.call(ctx, func(ctx context.Context, channel phone.Channel) (err error) { // the next call tries again
		events, err = channel.Backlog(ctx)
		return err
	})
	for _, event := range events {
		r.hear(ctx, event)
	}
}

// hear acts on a Stop or on free text, and reports whether it is done with it.
// Text waits while a question is open, since it may be the answer.
func (r *Runner) hear(ctx context.Context, event phone.Event) (done bool) {
	if run, err := r.load(); err == nil {
		if heard := !run.Fresh(event.ID); heard || event.Kind == phone.Text && run.Asking(clock.Now()) {
			return heard // without taking the lock: a replay is long, and so is a question
		}
	}
	var reply string
	watched := ledger.Watching(r.Session)
	run, err := r.change(func(run *auto.Run, now time.Time) {
		if done = event.Kind == phone.Stop || !run.Asking(now); !done || !run.Fresh(event.ID) || !run.Timed() && event.Kind == phone.Stop {
			return
		}
		running, asking := run.Stopped.IsZero(), run.Asking(now)
		run.Texted(now, cmp.Or(event.Text, auto.ActStop))
		if watched {
			run.ToUser("From the phone: " + text.Line(cmp.Or(event.Text, "Stop")))
		}
		switch {
		case asking: // the question acknowledges it
		case running && !run.Stopped.IsZero():
			reply = "Stopping. The report follows."
		case event.Kind == phone.Text:
			reply = "Passed on to the agent: " + event.Text
		}
	})
	if err == nil && reply != "" {
		_ = r.notify(ctx, phone.Notice{Title: titled(run, "heard"), Body: reply, Priority: phone.Low, NoStop: !run.Stopped.IsZero()})
	}
	return done && err == nil
}
