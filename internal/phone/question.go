package phone

import "time"

// Limits of a question, the same on every channel.
const (
	DefaultTimeout = 180 * time.Second
	MaxTimeout     = 600 * time.Second
	MaxActions     = 10
)

// StopID is the action id of a Stop button.
const StopID = "stop"

// A Question is a message with buttons. Free text can always answer it too.
type Question struct {
	Title, Body string
	// Note follows the body, and is the first to be cut. Footer comes last, and never is.
	Note, Footer string
	// Actions are the buttons, the recommended one first. In a run, a Stop
	// button follows them where there is room, unless one has [StopID].
	Actions []Action
	// Placeholder hints at what to type.
	Placeholder string
	// Timeout is [DefaultTimeout] if zero, and at most [MaxTimeout].
	Timeout time.Duration
	// Whole marks an approval, whose Body is what a tap approves: rather than
	// cut it, Ask returns [ErrTooLong]. Control characters are spelled out, and count.
	Whole bool
	// NoStop leaves out the added Stop button and ignores those of other messages.
	NoStop bool
	// Takes, if set, says whether typed words are meant for this question, on a
	// channel where every open question hears them. It returns the words to keep.
	Takes func(typed Event) (string, bool)
	// Again makes a channel show the question once more, where a later message
	// can have taken over its buttons.
	Again <-chan struct{}
}

// An Action is a button.
type Action struct {
	ID    string `json:"id"`
	Label string `json:"label"`
	Style Style  `json:"style,omitempty"`
}

// Style is how a button looks, where the channel can show it.
type Style string

// The styles. The empty value is Secondary.
const (
	Primary   Style = "primary"
	Secondary Style = "secondary"
	Danger    Style = "danger"
)

// An Answer is how a question ended. A run's ledger stores one that was given at the terminal.
type Answer struct {
	Outcome Outcome `json:"outcome,omitempty"`
	// ActionID is the button that was Tapped.
	ActionID string `json:"choice,omitempty"`
	// Text is what was Typed, or a note that came with a tap.
	Text string `json:"text,omitempty"`
	// MessageID names the message that answered; see [Event.ID].
	MessageID string `json:"-"`
	// Reason is the cause of an Outage.
	Reason string `json:"-"`
}

// Outcome tells the ends of a question apart.
type Outcome string

// The outcomes. Only Tapped may approve anything.
const (
	Tapped    Outcome = "tapped"
	Typed     Outcome = "typed"
	TimedOut  Outcome = "timed-out" // the service worked and nobody answered
	Dismissed Outcome = "dismissed" // the person closed the question without answering
	Outage    Outcome = "outage"    // the question or its answer could not travel
)

// Unreachable is the answer for an outage with the given cause.
func Unreachable(cause error) Answer {
	return Answer{Outcome: Outage, Reason: cause.Error()}
}

// Answered reports whether the person tapped or typed. The ledgers of 0.1.0
// store such an answer without its outcome.
func (a Answer) Answered() bool {
	return a.Outcome == Tapped || a.Outcome == Typed || a.ActionID != "" || a.Text != ""
}

// Chose reports whether the person picked that button.
func (a Answer) Chose(id string) bool { return a.Answered() && a.ActionID == id }

// A Result is an answer as the hwip_ask tool and `hwip-auto ask` print it.
type Result struct {
	ActionID string `json:"actionId,omitempty"`
	Value    string `json:"value,omitempty"`
	TimedOut bool   `json:"timedOut"`
	// After an outage or a dismissal the default is named by Fallback, since
	// an ActionID without TimedOut would read as a tap.
	Outage    bool   `json:"outage,omitempty"`
	Dismissed bool   `json:"dismissed,omitempty"`
	Fallback  string `json:"fallback,omitempty"`
	Error     string `json:"error,omitempty"`
}

// Result applies the question's fallback, which may be empty, to the answer.
func (a Answer) Result(fallback string) Result {
	switch {
	case a.Answered():
		return Result{ActionID: a.ActionID, Value: a.Text}
	case a.Outcome == TimedOut:
		return Result{ActionID: fallback, TimedOut: true}
	case a.Outcome == Dismissed:
		return Result{Dismissed: true, Fallback: fallback}
	default:
		return Result{Outage: true, Fallback: fallback, Error: a.Reason}
	}
}
