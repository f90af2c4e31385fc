package auto

import "time"

const (
	// Grace is how long the model has to wrap up before the binary does.
	Grace = 5 * time.Minute

	minMargin = 5 * time.Minute
	// clockSlack is how far two processes may disagree before the clock counts as set back.
	clockSlack = time.Minute
	// abandoned is how long a closing question or a Review may be silent without a watcher.
	abandoned = time.Hour
)

// Left returns the time until the deadline.
func (r *Run) Left(now time.Time) time.Duration { return max(r.Deadline.Sub(now), 0) }

// Margin returns the end of the budget in which no unit opens.
func (r *Run) Margin() time.Duration {
	return max(time.Duration(r.Minutes)*time.Minute/10, minMargin)
}

// InMargin reports whether it is too late for a new unit.
func (r *Run) InMargin(now time.Time) bool { return r.Left(now) <= r.Margin() }

// WrappingUp reports whether only wrap-up may run.
func (r *Run) WrappingUp(now time.Time) bool {
	return r.Timed() && (!r.Stopped.IsZero() || !now.Before(r.Deadline))
}

// Overdue reports whether the binary must now wrap up by itself.
func (r *Run) Overdue(now time.Time) bool {
	isLongAfter := func(end time.Time) bool { return !now.Before(end.Add(Grace)) }
	stoppedLongAgo := !r.Stopped.IsZero() && isLongAfter(r.Stopped)
	return r.Timed() && (r.NoGrace || isLongAfter(r.Deadline) || stoppedLongAgo)
}

// HandsOff reports whether the tree may hold the person's own edits, in which
// case the binary reverts nothing by itself.
func (r *Run) HandsOff() bool { return r.Paused || r.Away || r.Yielded || r.Stage == Opening }

// Dead reports whether nothing drives the run any more. watching says whether
// its watcher is alive; a run that never had one lives until its deadline.
func (r *Run) Dead(now time.Time, watching bool) bool {
	switch {
	case watching:
		return false
	case r.Watched || r.Closed:
		return true
	case r.Timed():
		return !now.Before(r.Deadline) || r.Overdue(now)
	}
	return now.Sub(r.Seen) > abandoned
}

// Shorten honours a deadline only if it is earlier, and reports whether it was.
func (r *Run) Shorten(deadline time.Time) bool {
	if !r.Timed() || !deadline.Before(r.Deadline) {
		return false
	}
	r.Deadline = deadline
	return true
}

// FollowClock moves the run back with a clock that was set back, so that the
// jump buys no time. It reports whether it did.
func (r *Run) FollowClock(now time.Time) bool {
	jump := now.Sub(r.Seen)
	if jump > -clockSlack {
		return false
	}
	for _, t := range []*time.Time{&r.Started, &r.Deadline, &r.Seen, &r.Stopped, &r.Finished, &r.WakeAt, &r.Heartbeat, &r.Asked, &r.Wrote} {
		if !t.IsZero() {
			*t = t.Add(jump)
		}
	}
	return true
}

// LostTrack reports whether it is time to write the time down, where no watcher does.
// A clock that is set back is measured from there.
func (r *Run) LostTrack(now time.Time) bool {
	return r.Timed() && !r.Watched && r.Seen.Before(r.Deadline) && now.Sub(r.Seen) > clockSlack
}

// Stop tells the run to wrap up now. The first reason stands, and no grant survives.
func (r *Run) Stop(now time.Time, reason string) {
	if !r.Timed() || !r.Stopped.IsZero() {
		return
	}
	r.Stopped, r.Reason, r.Grants, r.Spent = now, reason, nil, ""
	r.Yielded = r.Paused || r.Away
	r.wakeNow(now)
}

// Extend gives the run more time, never more than MaxBudget from now, and puts
// it back to work. A run that is out of time or has wrapped up counts from now.
func (r *Run) Extend(now time.Time, by time.Duration) {
	if !r.Timed() || !now.Before(r.Deadline) {
		r.Deadline, r.Minutes = now, 0
	}
	by = min(by, MaxBudget-r.Left(now))
	r.Deadline = r.Deadline.Add(by).Truncate(time.Second)
	r.Minutes += int(by / time.Minute)
	r.Spending.extend(by)
	if r.Stage != Opening {
		r.Stage = Working
	}
	r.Stopped, r.Finished, r.Reason, r.Remaining = time.Time{}, time.Time{}, "", nil
	r.IdleTurns, r.Unanswered, r.Yielded, r.NoGrace = 0, 0, false, false
	if r.Alarm == AtDeadline {
		r.Alarm = ""
	}
	r.resume(now)
}
