package session

import (
	"time"

	"marchas/internal/sys/money"
)

// Budget is what the person has said about one session's spending, and where that stands.
type Budget struct {
	// Limit replaces the config's budget for a session. Off lifts every budget.
	Limit money.Dollars `json:"limit_usd,omitempty"`
	Off   bool          `json:"off,omitempty"`
	// Passed names the warnings that were given and the limits that have shifted the gear.
	Passed []string `json:"passed,omitempty"`
	// Plan is a subscription's usage, as the latest response from Provider reported it.
	Plan     []PlanWindow `json:"plan,omitempty"`
	Provider string       `json:"provider,omitempty"`
}

// PlanWindow is how much of a subscription's allowance for some time is used.
type PlanWindow struct {
	Name    string    `json:"name"` // as in "5-hour" or "weekly"
	Percent int       `json:"percent"`
	Resets  time.Time `json:"resets"`
}
