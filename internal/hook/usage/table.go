package usage

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
)

// ListPrices says what the dollars are.
const ListPrices = "Dollars are the host's estimate at list prices, not a subscriber's bill."

const (
	barWidth    = 10
	longestName = 32
)

// Table shows rows under a title such as "This session", in the given groupings.
func Table(title string, rows []Row, groupings []Grouping) string {
	total := Total(rows)
	if total == (Counts{}) {
		return title + ": no requests yet."
	}
	lines := []string{fmt.Sprintf("%s: %s, %d rewritten, %s.", title, text.Count(int(total.Requests), "request"), total.Rewritten, total.CostText())}
	for _, g := range groupings {
		lines = append(lines, "", strings.TrimRight(text.Columns(g.cells(rows)), "\n"))
	}
	lines = append(lines, "", ListPrices)
	if n := int(total.Unpriced()); n > 0 {
		lines = append(lines, "Unpriced: the host gave no dollars for "+text.Count(n, "request")+", so only the tokens are counted.")
	}
	if n := int(total.Guessed); n > 0 {
		lines = append(lines, "Guessed: the model of "+text.Count(n, "request")+" is unpriced, and the host took another model's rates.")
	}
	return strings.Join(lines, "\n")
}

// cells lists days in their order, and anything else with the largest first.
func (g Grouping) cells(rows []Row) [][]string {
	sums := g.sum(rows)
	names := slices.Sorted(maps.Keys(sums))
	tokensOf := func(f Figures) float64 { return float64(f.Input + f.Output + f.CacheRead + f.CacheWrite) }
	sizeOf := func(f Figures) float64 { return f.Cost.Float() }
	if Total(rows).Cost == 0 {
		sizeOf = tokensOf
	}
	if g != ByDay {
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(sizeOf(sums[b]), sizeOf(sums[a])) })
	}
	var largest float64
	for _, sum := range sums {
		largest = max(largest, sizeOf(sum))
	}

	cells := [][]string{{string(g), "requests", "rewritten", "output", "cache read", "cache write", "input", "cost", ""}}
	for _, name := range names {
		sum, line := sums[name], []string{shortName(name)}
		for _, n := range []int64{sum.Requests, sum.Rewritten, sum.Output, sum.CacheRead, sum.CacheWrite, sum.Input} {
			line = append(line, strconv.FormatInt(n, 10))
		}
		cost := sum.CostText()
		if sum.Guessed > 0 {
			cost += " guessed"
		}
		cells = append(cells, append(line, cost, bar(sizeOf(sum), largest)))
	}
	return cells
}

// shortName keeps the end of a long name, which is what tells folders and models apart.
func shortName(name string) string {
	letters := []rune(text.Line(paths.WithTilde(name)))
	if len(letters) > longestName {
		return "…" + string(letters[len(letters)-longestName+1:])
	}
	return string(letters)
}

// bar is drawn in eighths of a cell, and is empty only for nothing.
func bar(size, largest float64) string {
	if size <= 0 {
		return ""
	}
	eighths := int(math.Ceil(size / largest * barWidth * 8))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
