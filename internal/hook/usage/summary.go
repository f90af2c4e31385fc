package usage

import (
	"cmp"
	"encoding/json"

	"marchas/internal/sys/money"
)

// The names under which requests count when no agent of the person's made them.
const (
	NoAgent     = "(none)"
	Subagents   = "(subagents)"
	Compactions = "(compactions)"
	// Other is what a host spends beside the conversation, such as on keeping a cache warm.
	Other = "(other)"
)

// unknown stands for a model or a project that was not reported, or not yet recorded.
const unknown = "(unknown)"

// Grouping is a way to sum rows.
type Grouping string

// The groupings.
const (
	ByGear    Grouping = "gear"
	ByAgent   Grouping = "agent"
	ByModel   Grouping = "model"
	ByProject Grouping = "project"
	ByDay     Grouping = "day"
)

// Groupings lists them all.
func Groupings() []Grouping { return []Grouping{ByGear, ByAgent, ByModel, ByProject, ByDay} }

func (g Grouping) nameOf(row Row) string {
	switch g {
	case ByGear:
		return row.Gear
	case ByAgent:
		return cmp.Or(row.Agent, NoAgent)
	case ByModel:
		return cmp.Or(row.Model, unknown)
	case ByProject:
		return cmp.Or(row.Project, unknown)
	}
	return row.Day
}

func (g Grouping) sum(rows []Row) map[string]Figures {
	sums := map[string]Figures{}
	for _, row := range rows {
		name := g.nameOf(row)
		sums[name] = Figures{sums[name].plus(row.Counts)}
	}
	return sums
}

// Summary is usage in every grouping, for JSON.
type Summary struct {
	Total     Figures            `json:"total"`
	ByGear    map[string]Figures `json:"by_gear"`
	ByAgent   map[string]Figures `json:"by_agent"`
	ByModel   map[string]Figures `json:"by_model"`
	ByProject map[string]Figures `json:"by_project"`
	ByDay     map[string]Figures `json:"by_day"`
}

// Summarise sums rows.
func Summarise(rows []Row) Summary {
	return Summary{Figures{Total(rows)}, ByGear.sum(rows), ByAgent.sum(rows), ByModel.sum(rows), ByProject.sum(rows), ByDay.sum(rows)}
}

// Figures are counts as people and their scripts read them.
type Figures struct{ Counts }

// KnownCost is nil if there are requests and the host has priced none of them.
func (c Counts) KnownCost() *money.Dollars { return c.Cost.Known(c.Unpriced() > 0) }

// CostText is as in "$1.20", "$1.20 + unpriced" or "unpriced".
func (c Counts) CostText() string { return c.Cost.Text(c.Unpriced() > 0) }

// MarshalJSON implements json.Marshaler.
func (f Figures) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Requests  int64 `json:"requests"`
		Rewritten int64 `json:"rewritten"`
		Tokens
		Cost     *money.Dollars `json:"cost_usd"`
		Unpriced int64          `json:"unpriced_requests"`
		Guessed  int64          `json:"guessed_requests"`
	}{f.Requests, f.Rewritten, f.Tokens, f.KnownCost(), f.Unpriced(), f.Guessed})
}
