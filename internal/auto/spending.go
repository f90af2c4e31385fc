package auto

import (
	"fmt"
	"time"

	"marchas/internal/sys/money"
)

// Spending is what a run has cost, and what it may.
type Spending struct {
	Cost money.Dollars `json:"cost_usd,omitempty"`
	// Unpriced is true if the host gave no dollars for some of its requests.
	Unpriced bool `json:"unpriced,omitempty"`
	// Budget is zero for a run that only its deadline bounds.
	Budget money.Dollars `json:"budget_usd,omitempty"`
	// PerMinute is the budget over the duration, as the run was started.
	PerMinute money.Dollars `json:"per_minute_usd,omitempty"`
}

func (c *Command) setDollars(value string) (err error) {
	if c.Dollars, err = money.Parse(value); err != nil {
		return fmt.Errorf("--budget: %w", err)
	}
	return nil
}

// BudgetNote tells the person at the start what the run may cost, or is "".
func (r *Run) BudgetNote() string {
	if r.Spending.Budget == 0 {
		return ""
	}
	return "Budget: " + r.Spending.Budget.String() + " at list prices. Once that is spent the run wraps up, which takes a few more requests."
}

// SetBudget bounds what a new run may cost.
func (r *Run) SetBudget(budget money.Dollars) {
	r.Spending.Budget, r.Spending.PerMinute = budget, budget/money.Dollars(max(r.Minutes, 1))
}

func (s Spending) spent() bool { return s.Budget > 0 && s.Cost >= s.Budget }

// String is as in "$3.10", "$3.10 of $20.00" or "unpriced". It is "" if nothing was counted and nothing is bounded.
func (s Spending) String() string {
	if s == (Spending{}) {
		return ""
	}
	cost := s.Cost.Text(s.Unpriced)
	if s.Budget > 0 {
		cost += " of " + s.Budget.String()
	}
	return cost
}

// AddCost adds the cost of a response, and has the run wrap up once its budget is spent. It reports whether the run changed.
func (r *Run) AddCost(now time.Time, cost money.Dollars, unpriced bool) bool {
	s, before := &r.Spending, r.Spending
	s.Cost, s.Unpriced = s.Cost+cost, s.Unpriced || unpriced
	if s.Unpriced && !before.Unpriced && s.Budget > 0 {
		const uncounted = "the host has no price for this model, so its requests do not count toward the run's budget"
		r.Block(uncounted)
		r.ToUser("hwip-auto: " + uncounted + ".")
	}
	if s.spent() && !r.WrappingUp(now) {
		r.Stop(now, "its budget of "+s.Budget.String()+" is spent")
	}
	return *s != before
}

// CutOff stops a run whose model can get no further request, and so no time to wrap up. It reports whether the run changed.
func (r *Run) CutOff(now time.Time, reason string) bool {
	if !r.Timed() || r.NoGrace {
		return false
	}
	r.Stop(now, reason)
	r.NoGrace = true
	return true
}

// allowance is what more time adds to a budget that is spent, which would otherwise end the run again at once.
func (s Spending) allowance(by time.Duration) money.Dollars {
	return s.PerMinute * money.Dollars(by/time.Minute)
}

func (s *Spending) extend(by time.Duration) {
	if s.spent() {
		s.Budget = s.Cost + s.allowance(by)
	}
}

func (r *Run) costForReport() string {
	s := r.Spending
	switch {
	case s == Spending{}:
		return ""
	case s.Unpriced && s.Cost == 0:
		return "Cost: unpriced, since the host has no price for the model\n"
	case s.spent() && r.Live():
		return fmt.Sprintf("Cost: %s, at list prices; another %s would allow %s more\n", s, Span(Extension), s.allowance(Extension))
	}
	return fmt.Sprintf("Cost: %s, at list prices\n", s)
}

// CostSentence is " Cost: $3.10.", or "" if nothing was counted.
func (r *Run) CostSentence() string {
	if r.Spending == (Spending{}) {
		return ""
	}
	return " Cost: " + r.Spending.String() + "."
}
