package auto

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"marchas/internal/sys/text"
)

// The limits of a budget.
const (
	DefaultBudget = time.Hour
	MinBudget     = 10 * time.Minute
	MaxBudget     = 8 * time.Hour
	Extension     = 30 * time.Minute
)

// maxTask is the longest task, in bytes.
const maxTask = 16 << 10

// Verb is what /hwip-auto was asked to do.
type Verb string

// The verbs. Any other first word begins a task.
const (
	Start      Verb = "start"
	ShowStatus Verb = "status"
	StopRun    Verb = "stop"
	ExtendRun  Verb = "extend"
	ShowReport Verb = "report"
	Help       Verb = "help"
)

// Command is a parsed /hwip-auto command.
type Command struct {
	Verb   Verb
	Budget time.Duration
	Task   string
	Notice string // set when the budget was brought to a limit
}

// ParseCommand reads the arguments of /hwip-auto. A verb counts only when it
// stands alone, so "stop the leak in the cache" is a task.
func ParseCommand(args string) (Command, error) {
	if len(args) > maxTask {
		return Command{}, fmt.Errorf("the task is longer than %d KiB; put it in a file and name the file", maxTask>>10)
	}
	first, rest := text.FirstWord(args)
	switch verb := Verb(strings.ToLower(first)); {
	case rest == "" && (verb == ShowStatus || verb == StopRun || verb == ShowReport || verb == Help):
		return Command{Verb: verb}, nil
	case rest == "" && (verb == "--help" || verb == "-h"):
		return Command{Verb: Help}, nil
	case verb == ExtendRun && (rest == "" || !strings.ContainsFunc(rest, unicode.IsSpace) && numeric(rest)):
		by, err := ParseExtension(rest)
		return Command{Verb: ExtendRun, Budget: by}, err
	}

	req := Command{Verb: Start, Budget: DefaultBudget, Task: strings.TrimSpace(args)}
	asked, ok := ParseDuration(first)
	if !ok {
		if mistyped(first) {
			return Command{}, notDuration(first)
		}
		return req, nil
	}
	// People also write "2 hours" and "1h 30m".
	next, after := text.FirstWord(rest)
	if joined, ok := ParseDuration(first + next); ok && next != "" && (numeric(next) != isNumber(first)) && !isNumber(next) {
		asked, rest = joined, after
	}
	req.Budget, req.Task = min(max(asked, MinBudget), MaxBudget), rest
	if req.Budget != asked {
		req.Notice = fmt.Sprintf("A run lasts from %s to %s, so the budget is %s.", Span(MinBudget), Span(MaxBudget), Span(req.Budget))
	}
	return req, nil
}

// ParseExtension reads the argument of extend, which may be empty.
func ParseExtension(word string) (time.Duration, error) {
	if word == "" {
		return Extension, nil
	}
	by, ok := ParseDuration(strings.TrimPrefix(word, "+"))
	if !ok || by < time.Minute {
		return 0, notDuration(word)
	}
	return by, nil
}

func notDuration(word string) error {
	return fmt.Errorf("%q is not a duration; write 2h, 90m, 1h30m or a number of minutes", text.Cut(word, 40))
}

// ParseDuration reads 2h, 90m, 1h30m, 1h30, 1.5h or a bare number of minutes,
// rounded to a minute. Anything beyond a year reads as a year.
func ParseDuration(word string) (time.Duration, bool) {
	const yearMinutes = 365 * 24 * 60
	var minutes float64
	rest, previous := strings.ToLower(word), float64(yearMinutes)
	for rest != "" {
		digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789."))]
		rest = rest[len(digits):]
		name := rest[:len(rest)-len(strings.TrimLeft(rest, "abcdefghijklmnopqrstuvwxyz"))]
		rest = rest[len(name):]
		n, err := strconv.ParseFloat(digits, 64)
		unit := unitMinutes(name)
		if err != nil || unit == 0 || unit >= previous {
			return 0, false
		}
		minutes, previous = minutes+n*unit, unit
	}
	return time.Duration(min(minutes, yearMinutes)+0.5) * time.Minute, word != ""
}

func unitMinutes(name string) float64 {
	switch name {
	case "d", "day", "days":
		return 24 * 60
	case "h", "hr", "hrs", "hour", "hours":
		return 60
	case "", "m", "min", "mins", "minute", "minutes":
		return 1
	case "s", "sec", "secs", "seconds":
		return 1.0 / 60
	}
	return 0
}

// mistyped reports whether word was meant as a duration, like -5m or 1:30,
// where 2fa or 404s-page begins a task.
func mistyped(word string) bool {
	return numeric(word) && strings.Trim(strings.ToLower(word), "0123456789+-.,:hm") == ""
}

func numeric(word string) bool {
	word = strings.TrimLeft(word, "+-")
	return word != "" && word[0] >= '0' && word[0] <= '9'
}

func isNumber(word string) bool { return strings.Trim(word, "0123456789.") == "" }

// Span writes a duration to the nearest minute, as in 1h30m.
func Span(d time.Duration) string {
	minutes := int(max(d, 0).Round(time.Minute) / time.Minute)
	switch {
	case minutes < 60:
		return fmt.Sprintf("%dm", minutes)
	case minutes%60 == 0:
		return fmt.Sprintf("%dh", minutes/60)
	}
	return fmt.Sprintf("%dh%dm", minutes/60, minutes%60)
}
