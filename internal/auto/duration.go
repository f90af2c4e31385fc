package auto

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"marchas/internal/sys/text"
)

// The limits of a budget.
const (
	DefaultBudget = time.Hour
	MinBudget     = 10 * time.Minute
	MaxBudget     = 8 * time.Hour
	Extension     = 30 * time.Minute
)

// longestSpan is the most words that a duration takes: "for 1 hour and 30 minutes".
const longestSpan = 6

// A span is a duration that was read from the first words of a text.
type span struct {
	length time.Duration
	words  int  // how many it took; 0 if there is none
	bare   bool // a number with no unit, which a task could begin with too
}

// readSpan reads the longest duration with which words begin.
func readSpan(words []string, now time.Time) span {
	for n := min(len(words), longestSpan); n > 0; n-- {
		phrase := strings.TrimRight(strings.ToLower(strings.Join(words[:n], " ")), ",:;.!")
		if length, ok := lengthOf(phrase, n == len(words), now); ok {
			last := phrase[strings.LastIndexByte(phrase, ' ')+1:]
			return span{length, n, isNumber(last)}
		}
	}
	return span{}
}

// lengthOf reads a whole phrase. alone says that no task follows it.
func lengthOf(phrase string, alone bool, now time.Time) (time.Duration, bool) {
	first, rest := text.FirstWord(phrase)
	switch {
	case slices.Contains([]string{"overnight", "all night", "for the night"}, phrase):
		return MaxBudget, true
	case isUntil(first):
		return untilTime(rest, now)
	case first == "for":
		if isNumber(rest) && !alone { // "for 30 failing tests, ..."
			return 0, false
		}
		return spelledDuration(rest)
	}
	// "3d viewer" and "404s on login" are tasks: no run lasts days or seconds.
	if n := len(phrase) - 1; !alone && n > 0 && isNumber(phrase[:n]) && strings.ContainsAny(phrase[n:], "ds") {
		return 0, false
	}
	return spelledDuration(phrase)
}

func isUntil(word string) bool {
	return slices.Contains([]string{"until", "till", "til"}, strings.ToLower(word))
}

// spelledDuration reads a duration that may have spaces and numbers in words.
func spelledDuration(phrase string) (time.Duration, bool) {
	switch phrase {
	case "half an hour", "a half hour":
		return 30 * time.Minute, true
	}
	if hours, ok := strings.CutSuffix(phrase, " and a half"); ok && strings.Contains(hours, "hour") {
		whole, ok := spelledDuration(hours)
		return whole + 30*time.Minute, ok
	}
	words := strings.Fields(phrase)
	if len(words) < 2 {
		return ParseDuration(phrase)
	}
	if n := numberIn(words[0]); n > 0 && len(words[1]) > 1 {
		words[0] = strconv.Itoa(n)
	}
	if i := slices.Index(words, "and"); i > 0 && i < len(words)-1 {
		words = slices.Delete(words, i, i+1)
	}
	// Each number needs a unit of its own, or "30 2h jobs" and "1h 3 bugs" would be joined.
	for i, word := range words {
		unitFollows := i+1 < len(words) && unitMinutes(words[i+1]) > 0
		if isNumber(word) && !unitFollows {
			return 0, false
		}
	}
	return ParseDuration(strings.Join(words, ""))
}

func numberIn(word string) int {
	if word == "a" || word == "an" {
		return 1
	}
	return 1 + slices.Index([]string{"one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}, word)
}

// untilTime returns how long it is to the next 7am, 7:30, 19:00 or noon. An hour
// that could be either, like 7, is the one that comes first.
func untilTime(phrase string, now time.Time) (time.Duration, bool) {
	phrase = strings.NewReplacer("noon", "12pm", "midday", "12pm", "midnight", "12am", " tomorrow", "", "tomorrow ", "", " o'clock", "").Replace(phrase)
	parts := regexp.MustCompile(`^(\d{1,2})(?:[:.h]([0-5]\d))? ?(?:([ap])\.?m)?$`).FindStringSubmatch(phrase)
	if parts == nil {
		return 0, false
	}
	hour, _ := strconv.Atoi(parts[1])
	minute, _ := strconv.Atoi(parts[2]) // none is zero
	hours := []int{hour}
	switch half := parts[3]; {
	case hour > 23, half != "" && hour > 12:
		return 0, false
	case half == "a":
		hours = []int{hour % 12}
	case half == "p":
		hours = []int{hour%12 + 12}
	case hour <= 12 && parts[1][0] != '0':
		hours = []int{hour % 12, hour%12 + 12}
	}
	for day := now.Day(); ; day++ {
		for _, hour := range hours {
			if at := time.Date(now.Year(), now.Month(), day, hour, minute, 0, 0, now.Location()); at.After(now) {
				return at.Sub(now), true
			}
		}
	}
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

// ParseExtension reads what follows extend, which may be nothing.
func ParseExtension(args string) (time.Duration, error) {
	words := strings.Fields(strings.ToLower(args))
	if len(words) == 0 {
		return Extension, nil
	}
	words = slices.DeleteFunc(words, func(word string) bool {
		return slices.Contains([]string{"by", "for", "another", "more", "it", "the", "run", "please", "+"}, word)
	})
	if len(words) == 0 {
		return Extension, nil
	}
	by, ok := spelledDuration(strings.Trim(strings.Join(words, " "), "+.!"))
	if !ok || by < time.Minute {
		return 0, fmt.Errorf("%q is not a duration; write 2h, 90m, 1h30m or a number of minutes", text.Cut(args, 40))
	}
	return by, nil
}

// mistypedSpan refuses words that were meant as a duration, like -5m, 1:30 or
// "until 25:00", where 2fa or 404s-page begins a task.
func mistypedSpan(words []string) error {
	if len(words) > 1 && isUntil(words[0]) {
		vague := slices.Contains([]string{"morning", "tomorrow", "tonight", "evening"}, strings.ToLower(words[1]))
		if vague || numeric(words[1]) {
			return fmt.Errorf("%q is not a time of day; write until 7am, until 19:30 or overnight", text.Cut(words[1], 40))
		}
	}
	if len(words) > 1 && strings.EqualFold(words[0], "for") && !isNumber(words[1]) {
		words = words[1:]
	}
	if len(words) > 0 && numeric(words[0]) && strings.Trim(strings.ToLower(words[0]), "0123456789+-.,:hm") == "" {
		return fmt.Errorf("%q is not a duration; write 2h, 90m, 1h30m or a number of minutes, or put the task in quotes", text.Cut(words[0], 40))
	}
	return nil
}

// numeric reports whether word begins with a number.
func numeric(word string) bool {
	word = strings.TrimLeft(word, "+-")
	return word != "" && word[0] >= '0' && word[0] <= '9'
}

func isNumber(word string) bool { return numeric(word) && strings.Trim(word, "0123456789.") == "" }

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
