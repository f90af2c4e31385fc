package gear

import (
	"cmp"
	"strings"

	"marchas/internal/sys/store"
)

const (
	// openingLength is how many characters of a prompt are kept, to know it by.
	openingLength = 80
	// mostWaiting bounds the prompts that the host has yet to start.
	mostWaiting = 20
)

// Loans are gears that stand in for the session's own for a while. Nothing in them is changed in place.
type Loans struct {
	Waiting []Waiting `json:"waiting,omitempty"`
	Turn    string    `json:"turn,omitempty"`    // the gear of the turn that is under way
	Attempt string    `json:"attempt,omitempty"` // the gear of a run's last attempt at a unit
}

// Waiting is a prompt that is to get a gear of its own once the host starts it.
type Waiting struct {
	Gear    string `json:"gear"`
	Opening string `json:"opening"`
	Queued  bool   `json:"queued,omitempty"` // it was typed during a turn, so other prompts may come first
}

// Gear is the gear that is on loan, or "".
func (l Loans) Gear() string { return cmp.Or(l.Turn, l.Attempt) }

// Promise notes that a prompt is to go in a gear.
func (l *Loans) Promise(gear, prompt string, queued bool) {
	opening := []rune(squeezed(prompt))
	l.Waiting = store.AppendKeeping(l.Waiting, Waiting{gear, string(opening[:min(len(opening), openingLength)]), queued}, mostWaiting)
}

// StartTurn lends the turn the gear that its prompt was promised, and reports whether there is one.
// Another plugin may have added to the prompt. One that was due now and has not come was refused.
func (l *Loans) StartTurn(prompt string) (lent bool) {
	if len(l.Waiting) == 0 || l.Turn != "" {
		return false
	}
	prompt = squeezed(prompt)
	var left []Waiting
	for _, waiting := range l.Waiting {
		switch {
		case !lent && strings.Contains(prompt, waiting.Opening):
			l.Turn, lent = waiting.Gear, true
		case lent || waiting.Queued:
			left = append(left, waiting)
		}
	}
	l.Waiting = left
	return lent
}

func squeezed(prompt string) string { return strings.Join(strings.Fields(prompt), " ") }
