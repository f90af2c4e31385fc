package budgethook

import (
	"fmt"
	"slices"
	"strings"

	"marchas/internal/config"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/gearhook"
	"marchas/internal/sys/store"
)

// mostPassed bounds the memory of warnings and shifts.
const mostPassed = 20

// Review warns of each limit that is near, and shifts at one that is reached if on_limit names a gear.
// Each happens once, so a person who shifts back stays there. It reports whether it shifted.
func Review(d *decision.Decision) (shifted bool) {
	gear := gearAtLimit(d)
	for _, l := range limitsOf(d) {
		switch {
		case l.reached() && gear != "":
			if firstTime(d, "shift "+l.id) {
				shiftAt(d, l, gear)
				shifted = true
			}
		case l.reached():
			if firstTime(d, "reached "+l.id) {
				d.Answer.ToUser(fmt.Sprintf("%s is reached: %s. No further request will be sent.", capital(l.title), l.figures))
			}
		case l.near():
			if firstTime(d, "near "+l.id) {
				d.Answer.ToUser(fmt.Sprintf("%s is over %d%% used: %s. %s", capital(l.title), warnAt, l.figures, atTheLimit(d)))
			}
		}
	}
	return shifted
}

// hasShifted reports whether each of the limits has had its one shift.
func hasShifted(d *decision.Decision, limits []limit) bool {
	isAhead := func(l limit) bool { return !slices.Contains(d.Record.Budget.Passed, "shift "+l.id) }
	return gearAtLimit(d) != "" && !slices.ContainsFunc(limits, isAhead)
}

func shiftAt(d *decision.Decision, l limit, gear string) {
	outcome := gearhook.ShiftDown(d, gear)
	d.Answer.ToUser(fmt.Sprintf("%s is reached: %s. %s", capital(l.title), l.figures, outcome))
}

// Stop is why a session may send no request. The zero Stop lets them leave.
type Stop struct {
	Reason string // the limit and its figures
	Notice string // that, and how to go on
}

const noticeOpening = "marchas sent no request: "

// Stopped says whether a limit holds the session's requests back.
func Stopped(d *decision.Decision) Stop {
	if gearAtLimit(d) != "" {
		return Stop{}
	}
	limits := limitsOf(d)
	at := slices.IndexFunc(limits, limit.reached)
	if at < 0 {
		return Stop{}
	}
	reason := fmt.Sprintf("%s is reached (%s)", limits[at].title, limits[at].figures)
	return Stop{reason, noticeOpening + reason + ". " + waysOn(limits[at])}
}

// IsNotice reports whether a turn's last message is no reply of the model's, but the notice in its place.
func IsNotice(reply string) bool { return strings.HasPrefix(reply, noticeOpening) }

// BeforePrompt lets a limit's gear go out with the prompt, and tells the person of a budget that can't hold.
func BeforePrompt(d *decision.Decision) {
	if Stopped(d).Reason == "" { // else the first step says why
		Review(d)
	}
	ReportSlip(d)
	d.ToUserOnce(unusableGear(d))
	if d.Event.HooksOnly && d.Facts.Settings().User.Budget != (config.Budget{}) {
		d.ToUserOnce(notCounted)
	}
}

// ReportSlip says, at every prompt, that a slip in the config may have cost a budget.
func ReportSlip(d *decision.Decision) {
	if lost := d.Facts.Settings().User.Budget.Lost; lost != nil && !d.Record.Budget.Off {
		d.Answer.ToUser("A budget may not be in force until you mend " + lost.String() + ".")
	}
}

// gearAtLimit is the gear to shift to, or "" to stop. Where gears are off, or the gear's model
// can't be used, a shift would not save what the person counts on.
func gearAtLimit(d *decision.Decision) string {
	settings := d.Facts.Settings()
	if settings.User.Budget.OnLimit == "" || gearhook.Obstacle(d, settings.User.Budget.OnLimit) != "" {
		return ""
	}
	return settings.User.Budget.OnLimit
}

// unusableGear says that a limit will stop the session although on_limit names a gear, or is "".
func unusableGear(d *decision.Decision) string {
	settings := d.Facts.Settings()
	g, named := settings.Gears.Find(settings.User.Budget.OnLimit)
	if !named || d.Record.Budget.Off || gearhook.ModelFault(d, g) == "" {
		return ""
	}
	return fmt.Sprintf("A limit stops the session instead of shifting to %s, since %s.", g.Name, gearhook.ModelFault(d, g))
}

func atTheLimit(d *decision.Decision) string {
	if gear := gearAtLimit(d); gear != "" {
		return "At the limit, the session shifts to " + gear + "."
	}
	return "At the limit, no further request is sent."
}

func waysOn(l limit) string { return l.raise + ", and /marcha budget off lifts it for this session." }

func firstTime(d *decision.Decision, what string) bool {
	passed := d.Record.Budget.Passed
	if slices.Contains(passed, what) {
		return false
	}
	d.Record.Budget.Passed = store.AppendKeeping(passed, what, mostPassed)
	return true
}

func capital(words string) string { return strings.ToUpper(words[:1]) + words[1:] }
