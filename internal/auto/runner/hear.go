package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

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

// hear acts on what the person sent, and reports whether it is done with it.
// Text waits while a question is open, since it may be the answer.
func (r *Runner) hear(ctx context.Context, event phone.Event) (done bool) {
	run, err := r.load()
	if err != nil {
		return false
	}
	if heard := !run.Fresh(event.ID); heard || (event.Kind == phone.Text && run.Asking(clock.Now())) {
		return heard // without taking the lock: a replay is long, and so is a question
	}
	words, forUs := r.wordsFor(ctx, run, event)

	var reply string
	watched := ledger.Watching(r.Session)
	_, err = r.change(func(run *auto.Run, now time.Time) {
		done = event.Kind != phone.Text || !run.Asking(now)
		stopOfThePast := event.Kind == phone.Stop && !run.Timed()
		if !done || !run.Fresh(event.ID) || !forUs || stopOfThePast {
			return
		}
		if watched {
			run.ToUser("From the phone: " + text.Line(cmp.Or(words, "Stop")))
		}
		if q := run.Pending(now); q != nil && event.Kind == phone.Pick {
			q.Answer = &phone.Answer{Outcome: phone.Typed, Text: words}
			return
		}
		running, asking := run.Stopped.IsZero(), run.Asking(now)
		run.Texted(now, cmp.Or(words, auto.ActStop))
		switch {
		case asking: // the question acknowledges it
		case running && !run.Stopped.IsZero():
			reply = stopping
		case event.Kind != phone.Stop:
			reply = passedOn + words
		}
	})
	receipt := phone.Notice{Title: titled(run, "heard"), Body: reply, Priority: phone.Low, NoStop: reply == stopping}
	switch unsaved := errors.Is(err, ledger.ErrUnsaved); {
	case unsaved && watched && reply == passedOn+words:
		receipt.Body = "Not passed on, because " + withHints(err) + ", and send it again."
		_ = r.send(ctx, receipt)
		return true
	case unsaved: // a stop holds, and later words must not queue behind these
		return true
	case err == nil && reply == stopping:
		_ = r.sendIfAffordable(ctx, auto.ForEnding, receipt)
	case err == nil && reply != "":
		_ = r.notify(ctx, receipt)
	}
	return done && err == nil
}

const (
	stopping = "Stopping. The report follows."
	passedOn = "Passed on to the agent: "
)

// wordsFor reports whether an event is meant for this run, of all that share the phone, and returns its words.
func (r *Runner) wordsFor(ctx context.Context, run *auto.Run, event phone.Event) (words string, forUs bool) {
	switch event.Kind {
	case phone.Pick:
		chosen, words := ledger.TapRoute(event.ID, event.Text)
		return words, chosen == run.ID
	case phone.Text:
		route := r.routeOf(ctx, run, event)
		return route.Words, slices.Contains(route.Runs, run.ID)
	}
	return "", true // a Stop button is tied to its run
}

// routeOf decides whom typed words are for, unless another run has, and asks the person if that is unclear.
func (r *Runner) routeOf(ctx context.Context, run *auto.Run, typed phone.Event) ledger.Route {
	runs := onThePhone(run) // before the stored route: whoever stores one may end right after
	if stored := ledger.RouteOf(typed.ID); stored != nil {
		return *stored
	}
	to, words := auto.Address(clock.Now(), typed.Text, runs)
	route := ledger.Route{Message: typed.ID, Words: words}
	for _, addressee := range to {
		route.Runs = append(route.Runs, addressee.ID)
	}
	if len(runs) == 1 {
		return route
	}
	which := phone.Notice{
		Title: "Which run is this for?", Priority: phone.High,
		Body: text.Cut(typed.Text, 300) + "\n\nNo run has it yet. Next time, begin with the project's name and a colon.",
	}
	if len(to) == 0 {
		route.Buttons = map[string]string{}
		for _, candidate := range runs {
			button := rand.Text()
			route.Buttons[button] = candidate.ID
			which.Picks = append(which.Picks, phone.Action{ID: button, Label: candidate.Label()})
		}
	}
	route, isNew := ledger.FixRoute(route)
	if isNew && len(to) == 0 {
		_ = r.send(ctx, which)
	}
	return route
}

// onThePhone returns the runs of this machine that listen to the phone, this one among them.
func onThePhone(run *auto.Run) []*auto.Run {
	all, _ := ledger.All() // one that can't be read can't be steered
	runs := slices.DeleteFunc(all, func(other *auto.Run) bool { return other.ID != run.ID && (other.NoPhone || Dead(other)) })
	if !slices.ContainsFunc(runs, func(other *auto.Run) bool { return other.ID == run.ID }) {
		runs = append(runs, run)
	}
	return runs
}
