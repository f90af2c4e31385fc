package runner

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

// signOfLife is how often the watcher writes the time, by which a clock set back is measured.
const signOfLife = 30 * time.Second

// View is one instruction from the watcher to the adapter, which decides nothing.
type View struct {
	Band []string `json:"band,omitempty"` // replaces the lines above the prompt
	Show string   `json:"show,omitempty"` // for the person alone
	Wake string   `json:"wake,omitempty"` // start a turn with this, if none is running
	Halt bool     `json:"halt,omitempty"` // end the running turn
	Over bool     `json:"over,omitempty"` // the run has ended
}

// watcher is the state of [Runner.Watch].
type watcher struct {
	*Runner
	emit  func(View)
	band  []string
	asked string // the question last shown
	// unsaved is why the ledger took no change at the last try, and halted says that the turn was ended for it.
	unsaved error
	halted  bool
	jobs    sync.WaitGroup
	slow    sync.Mutex // held by the one job that may be waiting for git or the phone
}

// Watch listens to the phone and keeps the clock until the run or ctx ends.
// It returns at once if the run has a watcher already.
func (r *Runner) Watch(ctx context.Context, emit func(View)) error {
	if _, err := r.load(); err != nil {
		return err
	}
	release, err := ledger.LockWatch(r.Session)
	if errors.Is(err, store.ErrLocked) {
		return errors.New("this run has a watcher already")
	} else if err != nil {
		return err
	}
	defer release()
	run, err := r.change(func(run *auto.Run, _ time.Time) {
		// After a crash, the person may have worked in the tree.
		run.Away, run.Watched = run.Away || run.Watched, true
	})
	if err != nil {
		return err
	}

	w := &watcher{Runner: r, emit: emit}
	defer w.jobs.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	w.jobs.Go(func() { w.stayAwake(ctx) })
	if !run.NoPhone {
		w.jobs.Go(func() { w.listen(ctx, run) })
	}
	for last := run; ; {
		run, err := r.load()
		switch {
		case errors.Is(err, ledger.ErrNoRun), err == nil && run.ID != last.ID:
			w.farewell(last)
			return nil
		case err == nil:
			last = run
			w.look(ctx, run, clock.Now())
		default:
			w.draw([]string{"hwip-auto: " + text.Line(err.Error()) + "; /hwip-auto stop ends the run"})
		}
		if !clock.Pause(ctx, 2*tick) {
			return nil
		}
	}
}

func (w *watcher) look(ctx context.Context, run *auto.Run, now time.Time) {
	stopIsNews := run.Yielded && !run.Stopped.IsZero() // it may be one that could not be saved
	if len(run.Notices) > 0 || run.WakeDue(now) || now.Sub(run.Seen) > signOfLife || stopIsNews || w.unsaved != nil {
		var views []View
		_, err := w.change(func(run *auto.Run, now time.Time) {
			for _, notice := range run.Notices {
				views = append(views, View{Show: text.Plain(notice)})
			}
			run.Notices = nil
			if w.unsaved != nil && run.WakeAt.IsZero() { // the model was told to end its turn
				run.WakeAt = now
			}
			if run.WakeDue(now) && !run.Overdue(now) {
				views = append(views, View{Wake: run.Wake(now)})
			}
		})
		if err == nil { // else they are still in the ledger
			for _, view := range views {
				w.emit(view)
			}
		}
		w.noteDisk(run, err)
	}

	band, q := []string{run.Band(now)}, run.Pending(now)
	if q != nil {
		band = append(band, text.Line(q.Title), text.Line(q.Menu()))
		if q.ID != w.asked {
			w.asked = q.ID
			w.emit(View{Show: text.Plain(q.ForTerminal())})
		}
	} else if run.Paused || run.Away {
		band = append(band, "Type anything to go on, or /hwip-auto stop.")
	}
	if w.unsaved != nil {
		w.draw(append(band[:1], withHints(w.unsaved)))
		return
	}
	w.draw(band)

	switch {
	case run.Overdue(now), run.HandsOff() && !run.Stopped.IsZero() && run.Stage == auto.Working:
		how := ending{halt: true, when: func(run *auto.Run, now time.Time) bool { return run.WrappingUp(now) }}
		w.aside(func() {
			if _, err := w.wrapUp(ctx, how); err != nil && !errors.Is(err, errBusy) {
				clock.Pause(ctx, time.Minute) // it is not mended by the next look
			}
		})
	case run.HeartbeatDue(now):
		w.aside(func() { w.heartbeat(ctx) })
	case !run.Armed.IsZero() && now.Sub(run.Armed).Abs() >= auto.AlarmEvery:
		w.aside(func() { w.arm(ctx) })
	}
}

// noteDisk tells the terminal when the ledger stops taking changes, and ends the turn of a run that stops meanwhile.
func (w *watcher) noteDisk(run *auto.Run, saving error) {
	if !errors.Is(saving, ledger.ErrUnsaved) {
		if saving == nil {
			w.unsaved, w.halted = nil, false
		}
		return
	}
	if w.unsaved == nil {
		w.emit(View{Show: "hwip-auto: " + withHints(saving) + ". /hwip-auto stop still works."})
	}
	if w.unsaved = saving; run.WrappingUp(clock.Now()) && !w.halted {
		w.halted = true
		w.emit(View{Show: stoppedUnsaved, Halt: true})
	}
}

// aside runs a slow job beside the clock, unless one is running.
func (w *watcher) aside(job func()) {
	if w.slow.TryLock() {
		w.jobs.Go(func() {
			defer w.slow.Unlock()
			job()
		})
	}
}

func (w *watcher) draw(band []string) {
	if !slices.Equal(band, w.band) {
		w.band = band
		w.emit(View{Band: band})
	}
}

// farewell shows what the ended run had left to say. One that was taken away
// without a report has left a model at work that nothing told, unless it was asking.
func (w *watcher) farewell(seen *auto.Run) {
	last := View{Over: true, Halt: len(seen.Questions) == 0 && seen.Stopped.IsZero()}
	for _, run := range ledger.Reports() {
		if run.ID == seen.ID {
			last.Show, last.Halt = text.Plain(strings.Join(run.Notices, "\n")), run.Halt
		}
	}
	w.emit(last)
}

// listen hears the phone. Text is held back while a question is open, and a Stop is not.
func (w *watcher) listen(ctx context.Context, run *auto.Run) {
	texts := make(chan phone.Event, 1000)
	defer close(texts)
	w.jobs.Go(func() {
		for event := range texts {
			until(ctx, func() bool { return w.hear(ctx, event) })
		}
	})
	outage := func(cause string) {
		_, _ = w.change(func(run *auto.Run, now time.Time) {
			run.Outage("the phone could not be heard at "+now.Local().Format("15:04"), cause)
			run.ToUser("The phone can't be reached: " + cause + ". Questions can still be answered here.")
		})
	}
	channel, err := w.dial(run)
	if err == nil {
		err = channel.Listen(ctx, func(event phone.Event) {
			switch event.Kind {
			case phone.Stop, phone.Pick:
				until(ctx, func() bool { return w.hear(ctx, event) })
			case phone.Text:
				select {
				case texts <- event:
				case <-ctx.Done():
				}
			case phone.Down:
				outage(event.Text)
			case phone.Up:
				_ = w.show("The phone can be reached again.")
			}
		})
	}
	if err != nil && ctx.Err() == nil {
		outage(err.Error())
	}
}
