package auto

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"marchas/internal/sys/text"
)

// ActStartWithout is the button that starts a run without the checks that can't pass.
const ActStartWithout = "start-without"

// shownFailures is how many failures a phone's message and the report name.
const shownFailures = 5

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
	return &Standing{Failing: len(failures), Names: each(failures[:min(len(failures), shownFailures)], short), Blocked: each(blocked, short), Took: took}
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
		names := strings.Join(s.Names, ", ")
		if more := s.Failing - len(s.Names); more > 0 {
			names += fmt.Sprintf(" and %d more", more)
		}
		parts = append(parts, text.Count(s.Failing, "failure")+": "+names)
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
		return `none found, so "it builds or runs" is the gate`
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
		for _, verb := range []string{"without ", "start without ", "leave out ", "skip "} {
			if words, ok := strings.CutPrefix(strings.ToLower(line), verb); ok {
				checks = slices.DeleteFunc(slices.Clone(checks), func(check string) bool { return holdsWords(check, words) })
			}
		}
	}
	if named != nil {
		return named
	}
	return checks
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
