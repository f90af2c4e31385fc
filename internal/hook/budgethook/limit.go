// Package budgethook decides what money does in a session: /marcha stats, /marcha budget,
// and what happens near and at a limit.
//
// A limit is never stored as reached. Each request compares the figures again, so raising a budget
// from anywhere, a new day and a plan's reset all take effect by themselves.
package budgethook

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"marchas/internal/config"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/hook/usage"
	"marchas/internal/sys/money"
)

// warnAt is the percentage of a limit at which the person is warned, and of a plan from which the band shows it.
const warnAt = 80

// limit is one bound on a session, and how much of it is used.
type limit struct {
	id          string // changes with the bound and with its period, so that each is warned of anew
	used, bound int64
	// title is as in "this session's budget", and figures as in "$4.10 of $5.00".
	title, figures string
	band           string
	raise          string // how the person makes room
	ofPlan         bool
}

func (l limit) near() bool    { return l.used*100 >= l.bound*warnAt }
func (l limit) reached() bool { return l.used >= l.bound }

// InForce reports whether the session has a budget in dollars.
func InForce(d *decision.Decision) bool {
	own, configured := d.Record.Budget, d.Facts.Settings().User.Budget
	return !own.Off && cmp.Or(own.Limit, configured.Session, configured.Day) > 0
}

// limitsOf lists the bounds in force. A session without any reads no file.
func limitsOf(d *decision.Decision) (limits []limit) {
	own, configured := d.Record.Budget, d.Facts.Settings().User.Budget
	if own.Off {
		return nil
	}
	if bound := cmp.Or(own.Limit, configured.Session); bound > 0 {
		rows, _ := d.Facts.Usage() // the next count sets a damaged file aside, and says so
		limits = append(limits, sessionLimit(usage.Total(rows), bound))
	}
	if configured.Day > 0 {
		limits = append(limits, dayLimit(d.Facts.SpentToday(), configured.Day, d.Now))
	}
	if configured.PlanPercent > 0 {
		for _, window := range planOf(d) {
			limits = append(limits, planLimit(window, configured.PlanPercent))
		}
	}
	return limits
}

func sessionLimit(spent usage.Counts, bound money.Dollars) limit {
	figures := spent.CostText() + " of " + bound.String()
	// The example must be a budget that leaves room.
	higher := (max(spent.Cost, bound)*2 + money.One - 1) / money.One
	return limit{
		id: "session " + bound.Number(), used: int64(spent.Cost), bound: int64(bound),
		title: "this session's budget", figures: figures, band: figures,
		raise: fmt.Sprintf("/marcha budget %d raises it", higher),
	}
}

func dayLimit(spent, bound money.Dollars, now time.Time) limit {
	figures := spent.String() + " of " + bound.String()
	return limit{
		id: now.Local().Format(time.DateOnly) + " " + bound.Number(), used: int64(spent), bound: int64(bound),
		title: "today's budget", figures: figures + ", in all sessions", band: "today " + figures,
		raise: "A higher day under [budget] in " + config.UserPath() + " raises it",
	}
}

func planLimit(window session.PlanWindow, bound config.Percent) limit {
	return limit{
		id: fmt.Sprint(window.Name, window.Resets.Round(time.Hour).Unix(), bound), used: int64(window.Percent) * 100, bound: int64(bound * 100),
		title:   "your limit on the plan's " + window.Name + " usage",
		figures: fmt.Sprintf("%d%% of %g%%, until %s", window.Percent, bound, window.Resets.Local().Format("Mon 15:04")),
		band:    planBand(window),
		ofPlan:  true,
		raise:   "A higher plan_percent under [budget] in " + config.UserPath() + " raises it",
	}
}

func planBand(window session.PlanWindow) string {
	return fmt.Sprintf("%s plan %d%%", window.Name, window.Percent)
}

// planOf is the subscription's usage as far as it still holds: before its reset, and for the provider in use.
func planOf(d *decision.Decision) (plan []session.PlanWindow) {
	if providerOf(cmp.Or(d.Event.Selection.Model, d.Record.Model)) != d.Record.Budget.Provider {
		return nil
	}
	for _, window := range d.Record.Budget.Plan {
		if d.Now.Before(window.Resets) {
			plan = append(plan, window)
		}
	}
	return plan
}

// providerOf is "" in a host that has only one.
func providerOf(model string) string {
	if provider, _, named := strings.Cut(model, "/"); named && !strings.HasPrefix(model, "arn:") {
		return provider
	}
	return ""
}

// Band shows the spend against each budget, a plan's usage once it is high, and a budget that a slip has cost.
func Band(d *decision.Decision) (band []event.Span) {
	shown := map[string]bool{}
	for _, l := range limitsOf(d) {
		switch {
		case l.reached():
			band = append(band, event.Span{Text: l.band, Color: "error"})
		case l.near():
			band = append(band, event.Span{Text: l.band, Color: "warning"})
		case !l.ofPlan:
			band = append(band, event.Span{Text: l.band})
		default:
			continue
		}
		shown[l.band] = true
	}
	for _, window := range planOf(d) {
		if words := planBand(window); window.Percent >= warnAt && !shown[words] {
			band = append(band, event.Span{Text: words, Color: "warning"})
		}
	}
	configured := d.Facts.Settings().User.Budget
	switch {
	case d.Record.Budget.Off && configured != config.Budget{}:
		band = append(band, event.Span{Text: "budget off"})
	case configured.Lost != nil:
		band = append(band, event.Span{Text: fmt.Sprintf("budget broken: config.toml line %d", configured.Lost.Line), Color: "error"})
	}
	return band
}
