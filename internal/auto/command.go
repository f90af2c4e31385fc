package auto

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"marchas/internal/sys/money"
	"marchas/internal/sys/text"
)

// Usage is the help of /hwip-auto.
const Usage = `/hwip-auto [--no-phone] [--budget DOLLARS] [--escalate GEAR] [DURATION] [TASK…]  work alone, steered from your phone
  DURATION          2h, 90 min, until 7am, overnight or a number of minutes; 1h if none
  --no-phone        ask at this terminal instead
  --budget DOLLARS  wrap up once that much is spent
  --escalate GEAR   give each unit's last attempt that gear
  A task in quotes is taken as it is.
/hwip-auto status | stop [all] | extend [DURATION] | report`

// maxTask is the longest task, in bytes.
const maxTask = 16 << 10

// Verb is what /hwip-auto was asked to do.
type Verb string

// The verbs. Any other first word begins a task.
const (
	Start      Verb = "start"
	ShowStatus Verb = "status"
	StopRun    Verb = "stop"
	StopAll    Verb = "stop all"
	ExtendRun  Verb = "extend"
	ShowReport Verb = "report"
	Help       Verb = "help"
)

// Command is a parsed /hwip-auto line.
type Command struct {
	Verb    Verb
	Budget  time.Duration
	Task    string
	NoPhone bool
	Dollars money.Dollars // what the run may cost, or zero
	// Escalate names the gear of each unit's last attempt. The hook checks it, since it knows the gears.
	Escalate string
	Notice   string // how words that could mean two things were read, or that the budget met a limit
}

// ParseCommand reads the arguments of /hwip-auto. A verb counts only when no
// task follows it, so "stop the leak in the cache" starts a run.
func ParseCommand(args string, now time.Time) (Command, error) {
	if len(args) > maxTask {
		return Command{}, fmt.Errorf("the task is longer than %d KiB; put it in a file and name the file", maxTask>>10)
	}
	args = strings.TrimPrefix(args, "\ufeff")
	if c, isVerb, err := parseVerb(strings.Fields(args)); isVerb {
		return c, err
	}
	return parseStart(args, now.Local())
}

// parseVerb reports whether words are a verb, or so near to one that they must not start a run.
func parseVerb(words []string) (c Command, isVerb bool, err error) {
	if len(words) == 0 || isQuoteStart(words[0]) {
		return Command{}, false, nil
	}
	for len(words) > 1 && slices.Contains([]string{"please", "show", "me", "the"}, strings.ToLower(words[0])) {
		words = words[1:]
	}
	first, rest := strings.ToLower(strings.TrimFunc(words[0], notInWord)), strings.Join(words[1:], " ")
	alone := onlyFiller(wordsOf(strings.TrimPrefix(rest, "of ")))
	switch verb := Verb(first); {
	case verb == StopRun && alone && StopsAll(first+" "+rest):
		return Command{Verb: StopAll}, true, nil
	case alone && slices.Contains([]Verb{ShowStatus, StopRun, ShowReport, Help}, verb):
		return Command{Verb: verb}, true, nil
	case alone && (words[0] == "-h" || words[0] == "?"):
		return Command{Verb: Help}, true, nil
	case verb == ExtendRun && meantAsExtension(rest):
		by, err := ParseExtension(rest)
		return Command{Verb: ExtendRun, Budget: by}, true, err
	}
	meant := nearVerb(first)
	flagFollows := strings.HasPrefix(rest, "-")
	extension := meant == ExtendRun && meantAsExtension(rest)
	namesARun := len(words) == 2 && (Verb(first) == StopRun || isNumber(rest)) // "stop shop", "report 2"
	if meant != "" && (alone || flagFollows || extension || namesARun) {
		return Command{}, true, fmt.Errorf("%q started no run; did you mean /hwip-auto %s? If it is a task, put it in quotes",
			text.Cut(strings.Join(words, " "), 40), meant)
	}
	return Command{}, false, nil
}

// meantAsExtension tells "extend by 1 hour" from "extend the parser".
func meantAsExtension(rest string) bool {
	_, err := ParseExtension(rest)
	first, _ := text.FirstWord(strings.TrimPrefix(strings.ToLower(rest), "to "))
	return err == nil || numeric(first) || isUntil(first) || first == "by" || first == "for"
}

// nearVerb returns the verb that a word is a slip of or another name for, or "".
func nearVerb(word string) Verb {
	switch word {
	case "cancel", "abort", "quit", "exit", "end", "halt", "kill", "done", "finish", "pause", "off":
		return StopRun
	case "resume", "state", "stats", "info":
		return ShowStatus
	}
	for _, verb := range []Verb{ShowStatus, StopRun, ExtendRun, ShowReport, Help} {
		shortened := len(word) >= 3 && strings.HasPrefix(string(verb), word)
		if shortened || resembles(word, string(verb)) {
			return verb
		}
	}
	return ""
}

// resembles reports whether typed is want with a slip: one wrong letter in four, or letters swapped.
func resembles(typed, want string) bool {
	if len(typed) > 2*len(want) {
		return false
	}
	sorted := func(s string) string { return string(slices.Sorted(slices.Values([]rune(s)))) }
	distance := levenshtein.ComputeDistance(typed, want)
	swapped := distance == 2 && sorted(typed) == sorted(want)
	return distance <= len(want)/4 || swapped || (len(want) > 6 && distance <= 3)
}

// parseStart reads the flags, the duration and the task.
func parseStart(args string, now time.Time) (Command, error) {
	c := Command{Verb: Start}
	all := strings.Fields(args)
	words, read, spelled, err := c.takeLeading(all, now)
	if err != nil {
		return Command{}, err
	}
	from := len(all) - len(words)
	if len(words) > 0 && words[0] == "--" {
		return c.withBudget(read, sliceWords(args, from+1, len(all))), nil
	}
	if words, err = c.takeLastFlags(words); err != nil {
		return Command{}, err
	}
	task := sliceWords(args, from, from+len(words))
	if inner, quoted := unquote(task); quoted {
		return c.withBudget(read, inner), nil
	}
	if read.words > 0 {
		doubtful := read.bare || read.length < MinBudget || read.length > MaxBudget
		if doubtful && task != "" {
			c.Notice = fmt.Sprintf("%q was read as the duration, %s, and %q as the task. %s",
				spelled, inMinutes(read), text.Cut(text.Line(task), 60), sayInQuotes(spelled+" "+task))
		}
		return c.withBudget(read, task), nil
	}
	if verb, isVerb, err := parseVerb(words); isVerb {
		return verb, err
	}
	if err := mistypedSpan(words); err != nil {
		return Command{}, err
	}
	// The words stay in the task, since "cache the results for 2 hours" needs them.
	if read, spelled = lastSpan(words, now); read.words > 0 {
		c.Notice = fmt.Sprintf("%q was read as the duration. %s", spelled, sayInQuotes(task))
	}
	return c.withBudget(read, task), nil
}

// takeLeading applies the flags before the task, reads the duration among them, and returns the words that are left.
func (c *Command) takeLeading(words []string, now time.Time) (rest []string, read span, spelled string, err error) {
	for len(words) > 0 {
		var taken int
		switch _, isFlag := flagName(words[0]); {
		case isFlag:
			if taken, err = c.takeFlag(words); err != nil {
				return nil, read, "", err
			}
		case read.words == 0 && isStartWord(words, now):
			taken = 1
		case read.words == 0:
			read = readSpan(words, now)
			taken, spelled = read.words, strings.Join(words[:read.words], " ")
		case slices.Contains([]string{"-", "—", "–", ":"}, words[0]): // "2h - fix it"
			taken = 1
		}
		if taken == 0 {
			break
		}
		words = words[taken:]
	}
	return words, read, spelled, nil
}

// isStartWord tells the needless verb in "start 2h fix it" from the task "start the server" or "start 3 workers".
func isStartWord(words []string, now time.Time) bool {
	if !strings.EqualFold(words[0], string(Start)) {
		return false
	}
	if len(words) == 1 {
		return true
	}
	_, flagFollows := findFlag(words[1])
	next := readSpan(words[1:], now)
	return flagFollows || (next.words > 0 && !next.bare)
}

// lastSpan reads "for 2 hours", "until 7am" or "overnight" at the end of a task, if a run could last that long.
func lastSpan(words []string, now time.Time) (read span, spelled string) {
	for i := max(1, len(words)-longestSpan); i < len(words); i++ {
		first := strings.TrimRight(strings.ToLower(words[i]), ".!")
		if first != "for" && first != "overnight" && !isUntil(first) {
			continue
		}
		read := readSpan(words[i:], now)
		plausible := !read.bare && read.length >= MinBudget && read.length <= 12*time.Hour
		if read.words == len(words)-i && plausible {
			return read, strings.Join(words[i:], " ")
		}
	}
	return span{}, ""
}

func (c Command) withBudget(read span, task string) Command {
	asked := read.length
	if read.words == 0 {
		asked = DefaultBudget
	}
	c.Budget, c.Task = min(max(asked, MinBudget), MaxBudget), task
	if c.Budget != asked {
		limit := fmt.Sprintf("A run lasts from %s to %s, so this one lasts %s.", Span(MinBudget), Span(MaxBudget), Span(c.Budget))
		c.Notice = strings.TrimSpace(c.Notice + "\n" + limit)
	}
	return c
}

func inMinutes(read span) string {
	return text.Count(int(read.length.Round(time.Minute)/time.Minute), "minute")
}

func sayInQuotes(task string) string {
	return `If all of it is the task, type /hwip-auto stop and put it in quotes: /hwip-auto "` + text.Cut(text.Line(task), 80) + `"`
}

// sliceWords returns the words of s from one up to another, with the spaces and line breaks between them.
func sliceWords(s string, from, to int) string {
	skip := func(n int) string {
		rest := strings.TrimSpace(s)
		for range n {
			_, rest = text.FirstWord(rest)
		}
		return rest
	}
	return strings.TrimSpace(strings.TrimSuffix(skip(from), skip(to)))
}

const (
	openingQuotes = `"'“‘«„`
	closingQuotes = `"'”’»“`
)

func isQuoteStart(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return strings.ContainsRune(openingQuotes, first)
}

func isQuoteEnd(word string) bool {
	last, _ := utf8.DecodeLastRuneInString(word)
	return strings.ContainsRune(closingQuotes, last)
}

// unquote strips the quotes around a task. `"a" becomes "b"` is in quotes too, but keeps them.
func unquote(task string) (string, bool) {
	runes := []rune(task)
	if len(runes) < 2 || !isQuoteStart(task) || !isQuoteEnd(task) {
		return task, false
	}
	inner := string(runes[1 : len(runes)-1])
	if strings.Contains(inner, string(runes[0])+" ") {
		return task, true
	}
	return strings.TrimSpace(inner), true
}
