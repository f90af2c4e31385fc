package budgethook

import (
	"fmt"
	"slices"
	"strings"

	"marchas/internal/hook/decision"
	"marchas/internal/hook/usage"
	"marchas/internal/sys/money"
	"marchas/internal/sys/text"
)

// The words after /marcha that are this package's.
const (
	Stats  = "stats"
	Budget = "budget"
)

// Overshoot says by how much a budget can be passed.
const Overshoot = "A budget is checked between requests, so it can be passed by the cost of those under way: one for each session and subagent."

// Takes reports whether what follows /marcha is for [Command].
func Takes(d *decision.Decision, args string) bool {
	word, rest := text.FirstWord(strings.ToLower(args))
	if word != Budget {
		return word == Stats
	}
	// An amount is no prompt for a gear of that name, whose owner must still be able to raise a budget.
	_, err := money.Parse(rest)
	return !HiddenByGear(d) || err == nil || isOff(rest)
}

func isOff(args string) bool { return slices.Contains([]string{"off", "none"}, strings.ToLower(args)) }

// Command answers /marcha stats and /marcha budget.
func Command(d *decision.Decision, args string) {
	switch word, rest := text.FirstWord(args); {
	case strings.EqualFold(word, Stats):
		showStats(d, rest)
	case rest == "":
		showBudget(d)
	case d.RequirePerson("sets or lifts a budget"):
		setBudget(d, rest)
	}
}

// HiddenByGear reports whether the user has a gear that is named budget, which /marcha budget then shifts to.
func HiddenByGear(d *decision.Decision) bool {
	_, isGear := d.Facts.Settings().Gears.Find(Budget)
	return isGear
}

func setBudget(d *decision.Decision, args string) {
	amount, err := money.Parse(args)
	lifts := isOff(args)
	switch {
	case err != nil && !lifts:
		d.Answer.Reply(fmt.Sprintf("Nothing changed: %v. /marcha budget off lifts the budget.", err))
		return
	case d.Event.HooksOnly:
		d.Answer.Reply("Nothing changed. " + notCounted)
		return
	}
	budget := &d.Record.Budget
	budget.Limit, budget.Off = amount, lifts
	budget.Passed = slices.DeleteFunc(slices.Clone(budget.Passed), func(what string) bool { return strings.Contains(what, " session ") })
	d.Record.Touch(d.Now)
	showBudget(d)
	if !lifts {
		d.Answer.Reply(Overshoot + " " + usage.ListPrices)
	}
}

const notCounted = "No budget can hold here: this Claude Code runs no plugin modules, so marchas sees no requests."

func showBudget(d *decision.Decision) {
	limits := limitsOf(d)
	for _, l := range limits {
		line := fmt.Sprintf("%s: %s.", capital(l.title), l.figures)
		if l.reached() {
			line += " It is reached. " + waysOn(l)
		}
		d.Answer.Reply(line)
	}
	rows, _ := d.Facts.Usage() // /marcha stats says why they can't be read
	cost := "It has cost " + usage.Total(rows).CostText() + "."
	if usage.Total(rows).KnownCost() == nil {
		cost = "Its requests are unpriced."
	}
	switch {
	case d.Record.Budget.Off:
		d.Answer.Reply("The budget is off: nothing limits this session. " + cost + " /marcha budget 5 sets one of $5.")
	case len(limits) == 0:
		d.Answer.Reply("This session has no budget. " + cost + " /marcha budget 5 sets one of $5.")
	case hasShifted(d, limits):
		d.Answer.Reply("The limit has shifted the gear once already, and stops nothing.")
	default:
		d.Answer.Reply(atTheLimit(d))
	}
	d.Answer.Reply(unusableGear(d))
	if percent := d.Facts.Settings().User.Budget.PlanPercent; percent > 0 && len(planOf(d)) == 0 {
		d.Answer.Reply(fmt.Sprintf("plan_percent is %g, but the host has reported no subscription's usage in this session.", percent))
	}
	ReportSlip(d)
}

// showStats covers the session, and with --since every session.
func showStats(d *decision.Decision, args string) {
	query, err := usage.ParseQuery(args, d.Now)
	if err != nil {
		d.Answer.Reply(fmt.Sprintf("/marcha stats: %v. For example: /marcha stats --by model --since 7d", err))
		return
	}
	if query.Since != "" {
		rows, err := d.Facts.UsageSince(query.Since)
		if d.Answer.Reply(query.TableOfAll(rows, d.Now)); err != nil {
			d.Answer.Reply("Left out: " + err.Error() + ".")
		}
		return
	}
	rows, err := d.Facts.Usage()
	if err != nil {
		d.Answer.Reply("The usage can't be read: " + err.Error() + ".")
		return
	}
	d.Answer.Reply(query.TableOfSession(rows))
}
