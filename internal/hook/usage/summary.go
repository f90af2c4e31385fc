package usage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"marchas/internal/sys/text"
)

// The names under which requests count when no agent of the person's made them.
const (
	NoAgent   = "(none)"
	Subagents = "(subagents)"
)

// Summary is usage by gear and by agent.
type Summary struct {
	Total   Counts            `json:"total"`
	ByGear  map[string]Counts `json:"by_gear"`
	ByAgent map[string]Counts `json:"by_agent"`
}

func summarise(rows []Row) Summary {
	s := Summary{ByGear: map[string]Counts{}, ByAgent: map[string]Counts{}}
	for _, row := range rows {
		agent := cmp.Or(row.Agent, NoAgent)
		s.Total = s.Total.plus(row.Counts)
		s.ByGear[row.Gear] = s.ByGear[row.Gear].plus(row.Counts)
		s.ByAgent[agent] = s.ByAgent[agent].plus(row.Counts)
	}
	return s
}

// Table shows the summary under a title such as "This session".
func (s Summary) Table(title string) string {
	if s.Total.Requests == 0 {
		return title + ": no requests yet."
	}
	var rows [][]string
	for _, group := range []struct {
		heading string
		counts  map[string]Counts
	}{{"gear", s.ByGear}, {"agent", s.ByAgent}} {
		rows = append(rows, nil, []string{group.heading, "requests", "rewritten", "output", "cache read", "cache write"})
		for _, name := range slices.Sorted(maps.Keys(group.counts)) {
			c, row := group.counts[name], []string{text.Line(name)}
			for _, n := range []int64{c.Requests, c.Rewritten, c.Output, c.CacheRead, c.CacheWrite} {
				row = append(row, strconv.FormatInt(n, 10))
			}
			rows = append(rows, row)
		}
	}
	head := fmt.Sprintf("%s: %s, %d rewritten. Tokens are as the host reported them.", title, text.Count(int(s.Total.Requests), "request"), s.Total.Rewritten)
	return head + "\n" + strings.TrimRight(text.Columns(rows), "\n")
}
