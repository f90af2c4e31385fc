package usage

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"marchas/internal/sys/text"
)

// Query is what a person wants to see. Each part is empty if they did not say.
type Query struct {
	By    []Grouping
	Since string // the first day
}

// GroupingNames lists the values of --by.
func GroupingNames() (names []string) {
	for _, g := range Groupings() {
		names = append(names, string(g))
	}
	return names
}

// AddBy takes a value of --by, such as "model" or "gear,day".
func (q *Query) AddBy(value string) error {
	for name := range strings.SplitSeq(strings.Trim(value, ", "), ",") {
		g := Grouping(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(name)), "s"))
		if !slices.Contains(Groupings(), g) {
			return fmt.Errorf("--by takes %s, not %q", text.Or(GroupingNames()), text.Cut(name, 40))
		}
		if !slices.Contains(q.By, g) {
			q.By = append(q.By, g)
		}
	}
	return nil
}

// SetSince takes a value of --since. Usage is kept by the day, and "7d" is today with the six days before it.
func (q *Query) SetSince(value string, now time.Time) error {
	first, ok := parseSince(strings.ToLower(strings.Trim(value, ` "'`)), now.Local())
	switch {
	case !ok:
		return fmt.Errorf("--since takes a date such as %s, a span such as 7d or 2w, today or yesterday, not %q", day(now), text.Cut(value, 40))
	case day(first) > day(now):
		return fmt.Errorf("--since %s is in the future; today is %s", day(first), day(now))
	}
	q.Since = day(first)
	return nil
}

func parseSince(value string, now time.Time) (first time.Time, ok bool) {
	for _, layout := range []string{"2006-1-2", "2006/1/2", "20060102"} {
		if date, err := time.ParseInLocation(layout, value, time.Local); err == nil {
			return date, true
		}
	}
	if moment, err := time.Parse(time.RFC3339, strings.ToUpper(value)); err == nil {
		return moment, true
	}
	if back, named := map[string]int{"today": 0, "yesterday": 1}[value]; named {
		return now.AddDate(0, 0, -back), true
	}
	unit := strings.TrimLeft(value, "0123456789")
	n, err := strconv.Atoi(strings.TrimSuffix(value, unit))
	if err != nil || n < 1 || n > 9999 {
		return first, false
	}
	switch strings.TrimSpace(strings.TrimSuffix(unit, " ago")) {
	case "h", "hour", "hours":
		return now.Add(-time.Duration(n) * time.Hour), true
	case "", "d", "day", "days":
		return now.AddDate(0, 0, 1-n), true
	case "w", "week", "weeks":
		return now.AddDate(0, 0, 1-7*n), true
	}
	return first, false
}

// ParseQuery reads what follows /marcha stats. A grouping needs no --by before it, and a time no --since.
func ParseQuery(args string, now time.Time) (q Query, err error) {
	words := strings.Fields(strings.NewReplacer("=", " ", `"`, "", "'", "").Replace(args))
	for len(words) > 0 && err == nil {
		word, value := words[0], strings.Join(words[1:min(2, len(words))], "")
		switch strings.ToLower(strings.TrimLeft(word, "-—–")) { // a keyboard may turn two hyphens into a dash
		case "by":
			words, err = words[min(2, len(words)):], q.AddBy(value)
		case "since":
			words, err = q.takeSince(words[1:], now)
		default:
			if q.AddBy(word) == nil {
				words = words[1:]
			} else if words, err = q.takeSince(words, now); err != nil {
				err = fmt.Errorf("it takes --by and --since, not %q", text.Cut(word, 40))
			}
		}
	}
	return q, err
}

// takeSince takes the longest time with which words begin, as in "2 weeks ago", and returns the words after it.
func (q *Query) takeSince(words []string, now time.Time) (rest []string, err error) {
	for n := min(3, len(words)); ; n-- {
		if err = q.SetSince(strings.Join(words[:n], " "), now); err == nil || n <= 1 {
			return words[n:], err
		}
	}
}

// FirstDay is the first day of a look at every session.
func (q Query) FirstDay(now time.Time) string {
	if q.Since == "" {
		return firstDay(now)
	}
	return q.Since
}

// TableOfAll shows every session's rows from [Query.FirstDay] on.
func (q Query) TableOfAll(rows []Row, now time.Time) string {
	title := fmt.Sprintf("The last %d days", Days)
	if q.Since != "" {
		title = "All sessions since " + q.Since
	}
	if q.FirstDay(now) < firstDay(now) {
		title += fmt.Sprintf(" (a session's usage is kept for %d days after its last request)", Days)
	}
	if q.By == nil {
		q.By = Groupings()
	}
	return Table(title, rows, q.By)
}

// TableOfSession shows one session's rows. Unless asked, it leaves out a project or a day that is the only one.
func (q Query) TableOfSession(rows []Row) string {
	if q.By == nil {
		q.By = slices.DeleteFunc(Groupings(), func(g Grouping) bool { return (g == ByProject || g == ByDay) && len(g.sum(rows)) < 2 })
	}
	return Table("This session", rows, q.By)
}
