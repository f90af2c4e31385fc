package config

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"marchas/internal/sys/money"
	"marchas/internal/sys/text"
)

// StopAtLimit is the value of on_limit that names no gear.
const StopAtLimit = "stop"

// Budget bounds what sessions spend. A zero amount is no bound.
type Budget struct {
	Session     money.Dollars `toml:"session"`
	Day         money.Dollars `toml:"day"`
	PlanPercent Percent       `toml:"plan_percent"`
	// OnLimit is the gear to shift to, or "" to stop.
	OnLimit string `toml:"on_limit"`

	// Lost is the fault, if any, that may have cost the section a bound.
	Lost *Problem
}

// Percent is above 0 and at most 100.
type Percent float64

// spelled gives a TOML value as a person would type it in a command.
func spelled(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

func assignPercent(into reflect.Value, value any) (want string) {
	number, err := strconv.ParseFloat(strings.Trim(spelled(value), " %"), 64)
	// Less than 1 is most likely a fraction, and as a percentage would stop every session.
	if inRange := number >= 1 && number <= 100; err != nil || !inRange {
		return "a percentage from 1 to 100, such as 90"
	}
	into.SetFloat(number)
	return ""
}

func assignDollars(into reflect.Value, value any) (want string) {
	amount, err := money.Parse(spelled(value))
	if err != nil {
		return "a positive number of US dollars up to a million, such as 5 or 2.50"
	}
	into.SetInt(int64(amount))
	return ""
}

// checkBudget makes an on_limit that names no gear stop, which spends the least.
func (d *decoder) checkBudget(user *User) {
	budget, gears := &user.Budget, user.GearSet()
	written := strings.TrimSpace(budget.OnLimit)
	g, isGear := gears.Find(written)
	switch budget.OnLimit = ""; {
	case written == "" || strings.EqualFold(written, StopAtLimit):
	case isGear:
		budget.OnLimit = g.Name
	default:
		d.reject([]string{"budget", "on_limit"}, "must be %s, not %s; until it is, a limit stops the session",
			text.Or(append([]string{StopAtLimit}, gears.Names()...)), describe(written))
	}
	budget.Lost = Lost(d.sortedProblems(), BudgetSection)
}
