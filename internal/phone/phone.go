// Package phone says what a question, an answer and a notice are, whichever
// service carries them. Start at [Channel]; package dial opens the one that the
// user has set up.
//
// # Promises of every channel
//
// Only a tap on a button of the open question is [Tapped]. Silence, an outage,
// free text and an old or repeated tap never are. An outage is never reported
// as silence, and text that must be seen whole is never cut.
package phone

import (
	"context"
	"errors"
	"time"
)

// A Channel reaches the person's phone. Several processes may use the same one
// at once; those that opened it for the same run share its Stop button and alarm.
type Channel interface {
	// Name is "ntfy" or "hwip".
	Name() string

	// MaxText is the longest body, in bytes, that is not cut. An approval may have less room.
	MaxText() int

	// Ask waits for the first answer, until q.Timeout has passed on the
	// product's clock. A failure of the service is an [Outage], not an error.
	// The error is for a question that cannot be asked, such as [ErrTooLong],
	// or is that of ctx, in which case the question has been withdrawn.
	Ask(ctx context.Context, q Question) (Answer, error)

	// Notify sends a notice, cut to MaxText. It returns [ErrMuted] or the outage.
	Notify(ctx context.Context, n Notice) error

	// Listen passes on what the person sends during the run, one event at a
	// time, and reconnects by itself. It starts from the run's first message,
	// so a new listener hears again what an earlier one heard: keep the ids.
	// It returns nil when ctx ends, and an error if the service refuses it for good.
	Listen(ctx context.Context, hear func(Event)) error

	// Backlog returns the Stop, Text and Pick events that Listen would start with.
	// It costs a request of a small budget, so it is no way to wait.
	Backlog(ctx context.Context) ([]Event, error)

	// Arm has the service deliver n after a delay, even if this machine is gone
	// by then. Arming again replaces the run's alarm, which postpones it.
	// A service without delayed messages does nothing.
	Arm(ctx context.Context, after time.Duration, n Notice) error

	// Disarm cancels the run's alarm, if there is one.
	Disarm(ctx context.Context) error

	// Remaining returns how many more messages the service takes today from
	// this machine, and false if it has no such limit or does not tell.
	Remaining(ctx context.Context) (int, bool)

	// Check tests the service and the credentials without disturbing the phone.
	Check(ctx context.Context) Health
}

var (
	// ErrTooLong refuses a [Question.Whole] that the phone would show cut.
	ErrTooLong = errors.New("the text is too long for the phone to show whole")
	// ErrMuted says that nothing was sent because the project is muted.
	ErrMuted = errors.New("notifications are muted for this project")
)

// A Notice is a message that expects no answer.
type Notice struct {
	Title, Body string
	Priority    Priority
	// NoStop leaves out the Stop button that a run's notices otherwise carry.
	NoStop bool
	// Picks are buttons in its place. A tap on one is a [Pick] for every listener.
	Picks []Action
}

// Priority is how loudly a notice arrives. The empty value is [Normal].
type Priority string

// The priorities, from silent to insistent.
const (
	Low    Priority = "low"
	Normal Priority = "normal"
	High   Priority = "high"
	Urgent Priority = "urgent"
)

// An Event is something that a listener hears.
type Event struct {
	Kind EventKind
	// ID names the message of a Stop, a Text or a Pick. An open question hears the same
	// message: if it takes it as its answer, [Answer.MessageID] equals ID.
	ID string
	// Text is what the person typed, the id of a Pick's button, or the cause of a Down.
	Text string
}

// EventKind tells events apart.
type EventKind string

// The kinds of event.
const (
	Stop EventKind = "stop" // a tap on one of the run's Stop buttons
	Text EventKind = "text" // free text
	Pick EventKind = "pick" // a tap on one of a notice's Picks
	Down EventKind = "down" // the service cannot be reached; sent once per outage
	Up   EventKind = "up"   // it can again
)

// Health is the result of [Channel.Check], as `hwip-auto channel --json` prints it.
type Health struct {
	// Channel is "ntfy", "hwip", or empty if none is set up.
	Channel string `json:"channel"`
	Server  string `json:"server,omitempty"`
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitempty"`
	Hint    string `json:"hint,omitempty"`
	// Forgeable is whether a process of the same user can forge an answer:
	// "yes", "no" or "unknown". Forgery says why.
	Forgeable string `json:"forgeable,omitempty"`
	Forgery   string `json:"forgery,omitempty"`
	Muted     bool   `json:"muted"`
	// Remaining is what is left of the day's messages, if the service tells.
	Remaining *int `json:"messages_remaining,omitempty"`
}

// LowQuota is the number of messages below which a night's run must ration them.
const LowQuota = 100

// A Run is what a channel knows of the run that it serves. Outside one it is zero.
type Run struct {
	// ID is unique to the run. Stop buttons and the alarm are tied to it.
	ID string
	// Memo is shared by the run's processes. It is set whenever ID is.
	Memo Memo
}

// A Memo holds one value that a channel fixes at the start of a run.
type Memo interface {
	// Recall returns the value, or "" if there is none yet.
	Recall() (string, error)
	// Fix keeps value unless there is one already, and returns the one that stands.
	Fix(value string) (string, error)
}
