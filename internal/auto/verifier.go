package auto

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"marchas/internal/sys/text"
)

// ActStartWithout is the button that starts a run without the checks that can't pass.
const ActStartWithout = "start-without"

// A phone's message and the report name this many failures, in about this many bytes.
const (
	shownFailures = 5
	shownBytes    = 200
)

// Standing sums up one run of the verifier for a person.
type Standing struct {
	Failing int      `json:"failing,omitempty"` // failures that have a name
	Names   []string `json:"names,omitempty"`   // the first few of them
	// Blocked says how each check fails that names no failure, and so stays red until it passes.
	Blocked []string      `json:"blocked,omitempty"`
	Took    time.Duration `json:"took"`
}

// NewStanding sums up these named failures and blocked checks.
func NewStanding(failures, blocked []string, took time.Duration) *Standing {
	short := func(s string) string { return text.Cut(text.Line(s), 200) }
	return &Standing{Failing: len(failures), Names: firstFew(failures), Blocked: each(blocked, short), Took: took}
}

// firstFew returns as many names as a person takes in at a glance, and at least one.
func firstFew(names []string) (few []string) {
	room := shownBytes
	for _, name := range names[:min(len(names), shownFailures)] {
		name = text.Cut(text.Line(withoutFolders(name)), shownBytes)
		if room -= len(name); room < 0 && len(few) > 0 {
			break
		}
		few = append(few, name)
	}
	return few
}

// withoutFolders shortens the file or the Go package with which a name begins.
func withoutFolders(name string) string {
	place := name[:max(strings.IndexAny(name, " :"), 0)]
	if !strings.Contains(place, ".") { // a test's own words, as in "/api/users needs a login"
		return name
	}
	return name[strings.LastIndexByte(place, '/')+1:]
}

// Few lists the first names of failures for a person, and counts the rest.
func Few(names []string) string { return andMore(firstFew(names), len(names)) }

func andMore(few []string, total int) string {
	list := strings.Join(few, ", ")
	if more := total - len(few); more > 0 {
		list += fmt.Sprintf(" and %d more", more)
	}
	return list
}

// Green reports whether every check passed.
func (s *Standing) Green() bool { return s.Failing == 0 && len(s.Blocked) == 0 }

// String gives "green", or "red" with what fails.
func (s *Standing) String() string {
	if s.Green() {
		return "green"
	}
	parts := slices.Clone(s.Blocked)
	if s.Failing > 0 {
		parts = append(parts, text.Count(s.Failing, "failure")+": "+andMore(s.Names, s.Failing))
	}
	return "red, " + strings.Join(parts, "; ")
}

// Explain also says how long the checks take, and what their state means for commits.
func (s *Standing) Explain() string {
	said := fmt.Sprintf("It takes %s and is %s.", max(s.Took.Round(time.Second), time.Second), s)
	switch {
	case len(s.Blocked) > 0:
		said += "\nNo names of failures could be read there, so nothing is committed until that passes or is left out."
	case s.Failing > 0:
		said += "\nA unit is committed if it adds no failure."
	}
	return said
}

// Gate names what decides that a unit is green.
func (r *Run) Gate() string {
	if len(r.Verifier) == 0 {
		return "none found, so the agent only has to see that it builds or runs"
	}
	return strings.Join(r.Verifier, "; ")
}

// AdoptVerifier takes the checks that the opening question settled.
func (r *Run) AdoptVerifier(terms *Run) {
	r.Verifier, r.Limit, r.AtStart, r.Latest = terms.Verifier, terms.Limit, terms.AtStart, terms.Latest
}

// VerifierAtStart is what the opening question says of the verifier.
func (r *Run) VerifierAtStart() string {
	lines := []string{r.Gate()}
	if r.AtStart != nil {
		lines = append(lines, r.AtStart.Explain())
	}
	return strings.Join(append(lines, r.VerifierNotes...), "\n")
}

// CorrectVerifier replaces the checks, on the person's word. The open unit gets its attempts back.
func (r *Run) CorrectVerifier(commands []string) {
	r.Verifier = commands
	r.Approve(VerifierChange(commands))
	if u := r.OpenUnit(); u != nil {
		u.Reds, u.Green, u.Undisturbed = nil, "", ""
	}
}

// VerifierChange is how the report words a correction.
func VerifierChange(commands []string) string {
	return "change the verifier to: " + cmp.Or(strings.Join(commands, "; "), "none")
}

// Corrected applies to checks what a person has typed: a line "verify: COMMAND" names
// a check in place of them all, and "without WORDS" leaves out those that hold the words.
// Any other line is for the model.
func Corrected(checks []string, typed string) []string {
	var named []string
	for line := range strings.Lines(typed) {
		line = strings.TrimSpace(line)
		head, command, _ := strings.Cut(line, ":")
		isVerify := slices.Contains([]string{"verify", "verifier"}, strings.ToLower(strings.TrimSpace(head)))
		if command = strings.TrimSpace(command); isVerify && command != "" {
			named = append(named, unquoted(command))
		}
		for _, words := range leftOut(line) {
			checks = slices.DeleteFunc(slices.Clone(checks), func(check string) bool { return holdsWords(check, words) })
		}
	}
	if named != nil {
		return named
	}
	return checks
}

// leftOut returns "mypy" and "ruff" for "yes, but without mypy and ruff".
func leftOut(line string) []string {
	const (
		consent = `(?:(?:yes|ok|okay|sure|go|ahead|start|but|just|please)\b[ ,.!]*)*`
		verb    = `(?:without|leave out|skip|(?:don['’]?t|do not) run) `
	)
	found := regexp.MustCompile(`^` + consent + verb + `(.+?)(?:,? please)?$`).FindStringSubmatch(strings.ToLower(line))
	if found == nil {
		return nil
	}
	return regexp.MustCompile(`,? (?:and|or) |, `).Split(found[1], -1)
}

func unquoted(command string) string {
	if len(command) > 2 && command[0] == '`' && command[len(command)-1] == '`' {
		return command[1 : len(command)-1]
	}
	return command
}

// holdsWords finds "mypy" in ".venv/bin/mypy src", and "go vet" in "go vet ./...".
func holdsWords(check, words string) bool {
	spaced := func(s string) string {
		return " " + strings.Join(strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return strings.ContainsRune(" \t/.!`\"'", r) }), " ") + " "
	}
	return strings.TrimSpace(spaced(words)) != "" && strings.Contains(spaced(check), spaced(words))
}

// progress tells how far a run has come from a red start, in a line, or is empty.
func (r *Run) progress() string {
	if r.AtStart == nil || r.Latest == nil || r.AtStart.Failing == 0 || len(r.Latest.Blocked) > 0 {
		return ""
	}
	return fmt.Sprintf("Failures: %d at the start, %d now.\n", r.AtStart.Failing, r.Latest.Failing)
}

func (r *Run) verifierForModel() string {
	lines := "Verifier: " + r.Gate() + "\n"
	switch {
	case r.Stage == Opening:
		lines += "If the CI configuration runs further checks, propose them in hwip_start's \"verify\".\n"
	case r.Latest != nil && !r.Latest.Green():
		lines += "At the last commit: " + r.Latest.Explain() + "\n"
	}
	return lines
}

func (r *Run) verifierForReport() string {
	lines := "Verifier: " + text.Line(r.Gate()) + "\n"
	if r.AtStart == nil || r.Latest == nil {
		return lines
	}
	end := "At the end"
	if r.Timed() {
		end = "At the last commit"
	}
	return fmt.Sprintf("%sAt the start: %s\n%s: %s\n", lines, r.AtStart, end, r.Latest)
}
