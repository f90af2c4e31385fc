package auto

import (
	"fmt"
	"time"

	"marchas/internal/phone"
)

// Need is how many of the day's messages must be left for a run to spend some on a purpose.
// The steps keep a reserve for what matters more: a question costs three, and
// a Stop with its report six.
type Need int

// The purposes, from the first to be given up to the last.
const (
	ForLiveAlarm Need = phone.LowQuota // one that is postponed for as long as the run lives
	ForNews      Need = 25             // heartbeats, receipts, and any alarm
	ForBlocker   Need = 15
	ForQuestion  Need = 9
	ForEnding    Need = 6
	ForOpening   Need = 3
	ForReport    Need = 0
)

// The alarm of a watched run is postponed every AlarmEvery, so it rings only if the watcher is gone.
const (
	AlarmEvery = 30 * time.Minute
	AlarmAfter = 40 * time.Minute
)

// Alarm is how the message for a run that died is set.
type Alarm string

// The alarms. The empty one is whatever was set before, if any was.
const (
	Postponed  Alarm = "postponed"
	AtDeadline Alarm = "at-deadline" // set once, to ring after the deadline
	NoAlarm    Alarm = "none"
)

// AlarmFor chooses the alarm that so many messages can pay for. With few left there is
// none: it might not be possible to cancel it, and it would ring for a run that ended well.
func AlarmFor(left int, watched bool) Alarm {
	switch {
	case left < int(ForNews):
		return NoAlarm
	case left < int(ForLiveAlarm) || !watched:
		return AtDeadline
	}
	return Postponed
}

// QuotaWarning tells the person that the messages left will not last a run of this length, or returns "".
func QuotaWarning(left int, budget time.Duration) string {
	const questionsAnHour = 2
	questions := 1 + int(budget.Hours()*questionsAnHour)
	needed := int(ForNews) + int(budget/heartbeatGap) + int(budget/AlarmEvery) + 3*questions
	if left >= needed {
		return ""
	}
	return fmt.Sprintf("Warning: the day's quota of phone messages may not last: %d are left, and this run may need %d. "+
		"News of commits will be left out first, to keep a reserve for questions, Stop and the report.", left, needed)
}
