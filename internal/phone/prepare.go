package phone

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"marchas/internal/sys/text"
)

// Limits in bytes. Those of an action are hwip's.
const (
	maxTitle = 200
	maxID    = 64
	maxLabel = 100

	maxFooter = 200
)

const defaultTitle = "hwip-auto"

// Validate reports why no channel could ask q.
func (q Question) Validate() error {
	if len(q.Actions) > MaxActions {
		return fmt.Errorf("a question takes at most %d actions, and this one has %d", MaxActions, len(q.Actions))
	}
	if q.Timeout < 0 {
		return errors.New("the timeout is negative")
	}
	for i, a := range q.Actions {
		switch {
		case a.ID == "" || len(a.ID) > maxID || a.ID != text.Line(a.ID):
			return fmt.Errorf("the id of action %d must be one line of 1 to %d characters", i+1, maxID)
		case offers(q.Actions[:i], a.ID):
			return fmt.Errorf("two actions have the id %q", a.ID)
		case !slices.Contains([]Style{"", Primary, Secondary, Danger}, a.Style):
			return fmt.Errorf("the style of action %q must be primary, secondary or danger", a.ID)
		}
	}
	return nil
}

// Offers reports whether q has an action with this id.
func (q Question) Offers(id string) bool { return offers(q.Actions, id) }

func offers(actions []Action, id string) bool {
	return slices.ContainsFunc(actions, func(a Action) bool { return a.ID == id })
}

// Prepared returns q as a channel sends it: valid, within every limit, with
// control characters spelled out, and with no two labels alike.
func (q Question) Prepared(maxText int) (Question, error) {
	if err := q.Validate(); err != nil {
		return q, err
	}
	q.Body = strings.TrimSpace(text.Plain(q.Body))
	if q.Whole && len(q.Body) > maxText {
		return q, fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrTooLong, len(q.Body), maxText)
	}
	q.Title, q.Body = title(q.Title), text.CutBytes(q.Body, maxText)
	q.Note = text.CutBytes(strings.TrimSpace(text.Plain(q.Note)), max(maxText-len(q.Body), 0))
	q.Footer = text.CutBytes(text.Line(q.Footer), maxFooter)
	q.Placeholder = text.CutBytes(text.Line(q.Placeholder), maxLabel)
	q.Timeout = min(cmp.Or(q.Timeout, DefaultTimeout), MaxTimeout)
	var actions []Action
	for _, a := range q.Actions {
		actions = appendLabelled(actions, a)
	}
	q.Actions = actions
	return q, nil
}

// Text is all that the question says below its title.
func (q Question) Text() string { return Paragraphs(q.Body, q.Note, q.Footer) }

// Paragraphs joins the texts that are not empty, with a blank line between them.
func Paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), func(s string) bool { return s == "" }), "\n\n")
}

// WithStop returns the actions followed by a Stop button, if q takes one.
func (q Question) WithStop() []Action {
	if q.NoStop || q.Offers(StopID) {
		return q.Actions
	}
	return appendLabelled(slices.Clip(q.Actions), Action{ID: StopID, Label: "Stop", Style: Danger})
}

// appendLabelled numbers a label that is taken: ntfy's web app finds a button by it.
func appendLabelled(actions []Action, a Action) []Action {
	label := cmp.Or(text.Line(a.Label), a.ID)
	a.Label = text.CutBytes(label, maxLabel)
	for n := 2; slices.ContainsFunc(actions, func(b Action) bool { return b.Label == a.Label }); n++ {
		number := fmt.Sprintf(" (%d)", n)
		a.Label = text.CutBytes(label, maxLabel-len(number)) + number
	}
	return append(actions, a)
}

// Prepared returns n as a channel sends it.
func (n Notice) Prepared(maxText int) Notice {
	n.Title, n.Body = title(n.Title), text.CutBytes(strings.TrimSpace(text.Plain(n.Body)), maxText)
	if !slices.Contains(Priorities(), n.Priority) {
		n.Priority = Normal
	}
	var picks []Action
	for _, a := range n.Picks {
		picks = appendLabelled(picks, a)
	}
	n.Picks = picks
	return n
}

// Priorities lists the priorities, from silent to insistent.
func Priorities() []Priority { return []Priority{Low, Normal, High, Urgent} }

func title(s string) string { return cmp.Or(text.CutBytes(text.Line(s), maxTitle), defaultTitle) }
