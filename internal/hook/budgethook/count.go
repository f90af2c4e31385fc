package budgethook

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/hook/usage"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

// Counted is what became of one response.
type Counted struct {
	usage.Counts
	Model string
	Err   error
}

// AfterResponse notes the plan's usage, and tells the person what the count could not do.
func AfterResponse(d *decision.Decision, ev *event.Usage, counted Counted) {
	if len(ev.Plan) > 0 && ev.Response.Child == "" { // a child may use another provider
		notePlan(d, ev)
	}
	switch {
	case store.IsDamaged(counted.Err):
		d.Answer.ToUser("The usage record " + counted.Err.Error() + ".")
	case !InForce(d):
	case counted.Err != nil:
		d.Answer.ToUser(fmt.Sprintf("A response is not counted, so the budget can't hold: %v. Make the state folder writable.", counted.Err))
	case counted.Unpriced() > 0:
		d.ToUserOnce(fmt.Sprintf("The host has no price for %s, so its requests count toward no budget.", cmp.Or(text.Line(counted.Model), "this model")))
	}
}

func notePlan(d *decision.Decision, ev *event.Usage) {
	var plan []session.PlanWindow
	for _, used := range ev.Plan {
		// A whole percent, so that most responses leave the record as it is. The small addend undoes 0.57*100 < 57.
		window := session.PlanWindow{Name: windowName(used.Length), Percent: int(math.Floor(min(used.Percent, 999) + 1e-6)), Resets: used.Resets.UTC()}
		if used.Resets.IsZero() {
			window.Resets = d.Now.Add(used.Length).Truncate(time.Hour).UTC()
		}
		plan = append(plan, window)
	}
	d.Record.Budget.Plan, d.Record.Budget.Provider = plan, providerOf(cmp.Or(ev.Selection.Model, d.Record.Model))
}

func windowName(length time.Duration) string {
	switch hours := int(length.Round(time.Hour).Hours()); {
	case hours == 7*24:
		return "weekly"
	case hours > 24:
		return fmt.Sprintf("%d-day", hours/24)
	default:
		return fmt.Sprintf("%d-hour", max(hours, 1))
	}
}
