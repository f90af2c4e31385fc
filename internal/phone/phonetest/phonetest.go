// Package phonetest is a phone channel in memory, whose person follows a script.
package phonetest

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"marchas/internal/phone"
	"marchas/internal/sys/text"
)

// A Channel answers each question with the next reply of its script, and with
// silence once that has run out. The zero value is ready, and safe for concurrent use.
type Channel struct {
	mu        sync.Mutex
	script    []Reply
	questions []phone.Question
	notices   []phone.Notice
	events    []phone.Event
	heard     chan struct{} // closed when events grows
	alarm     time.Duration
	failure   error
	quota     *int
}

var _ phone.Channel = (*Channel)(nil)

// A Reply is what the person does about one question.
type Reply func(ctx context.Context, q phone.Question) (phone.Answer, error)

// Tap presses the button with the given id. One that is not offered is an error.
func Tap(id string) Reply {
	return func(_ context.Context, q phone.Question) (phone.Answer, error) {
		offered := slices.ContainsFunc(q.Actions, func(a phone.Action) bool { return a.ID == id })
		if !offered && (id != phone.StopID || q.NoStop) {
			return phone.Answer{}, fmt.Errorf("phonetest: %q has no button %q", q.Title, id)
		}
		return phone.Answer{Outcome: phone.Tapped, ActionID: id}, nil
	}
}

// Type answers in words.
func Type(text string) Reply { return Give(phone.Answer{Outcome: phone.Typed, Text: text}) }

// Silence lets the question time out, at once.
func Silence() Reply { return Give(phone.Answer{Outcome: phone.TimedOut}) }

// Outage fails to carry the question.
func Outage(reason string) Reply { return Give(phone.Answer{Outcome: phone.Outage, Reason: reason}) }

// Give ends the question with exactly this answer.
func Give(a phone.Answer) Reply {
	return func(context.Context, phone.Question) (phone.Answer, error) { return a, nil }
}

// Hang leaves the question open until the asker withdraws it.
func Hang() Reply {
	return func(ctx context.Context, _ phone.Question) (phone.Answer, error) {
		<-ctx.Done()
		return phone.Answer{}, ctx.Err()
	}
}

// New returns a channel with a script.
func New(script ...Reply) *Channel { return &Channel{script: script} }

// Script adds replies.
func (c *Channel) Script(replies ...Reply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.script = append(c.script, replies...)
}

// Fail makes everything that is sent meet an outage, until it is called with nil.
func (c *Channel) Fail(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.failure = cause
}

// Send gives listeners an event and returns its id, which it makes up if there is none.
func (c *Channel) Send(e phone.Event) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e.ID == "" {
		e.ID = fmt.Sprint("m", len(c.events)+1)
	}
	c.events = append(c.events, e)
	if c.heard != nil {
		close(c.heard)
		c.heard = nil
	}
	return e.ID
}

// Questions returns what has been asked so far, each with all of its text in Body.
func (c *Channel) Questions() []phone.Question {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.questions)
}

// Notices returns the notices sent so far.
func (c *Channel) Notices() []phone.Notice {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.notices)
}

// Alarm returns the delay with which the alarm was last armed, or 0 if it is off.
func (c *Channel) Alarm() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.alarm
}

// Name implements [phone.Channel].
func (c *Channel) Name() string { return "test" }

// MaxText implements [phone.Channel], with ntfy's limit.
func (c *Channel) MaxText() int { return 2000 }

// Ask implements [phone.Channel].
func (c *Channel) Ask(ctx context.Context, q phone.Question) (phone.Answer, error) {
	if q.Whole && len(q.Body) > c.MaxText() {
		return phone.Answer{}, phone.ErrTooLong
	}
	reply := Silence()
	err := c.deliver(func() {
		shown := q
		shown.Body = phone.Paragraphs(text.CutBytes(q.Body, c.MaxText()), q.Note, q.Footer)
		c.questions = append(c.questions, shown)
		if len(c.script) > 0 {
			reply, c.script = c.script[0], c.script[1:]
		}
	})
	if err != nil {
		return phone.Unreachable(err), nil
	}
	return reply(ctx, q)
}

// Notify implements [phone.Channel].
func (c *Channel) Notify(_ context.Context, n phone.Notice) error {
	return c.deliver(func() { c.notices = append(c.notices, n) })
}

// Arm implements [phone.Channel].
func (c *Channel) Arm(_ context.Context, after time.Duration, _ phone.Notice) error {
	return c.deliver(func() { c.alarm = after })
}

// Disarm implements [phone.Channel].
func (c *Channel) Disarm(context.Context) error {
	return c.deliver(func() { c.alarm = 0 })
}

// SetRemaining gives the channel a daily quota with that many messages left. It does not count them.
func (c *Channel) SetRemaining(left int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.quota = &left
}

// Remaining implements [phone.Channel].
func (c *Channel) Remaining(context.Context) (int, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.quota == nil {
		return 0, false
	}
	return *c.quota, true
}

// Check implements [phone.Channel].
func (c *Channel) Check(context.Context) phone.Health {
	if err := c.deliver(func() {}); err != nil {
		return phone.Health{Channel: c.Name(), Problem: err.Error()}
	}
	return phone.Health{Channel: c.Name(), OK: true}
}

// Backlog implements [phone.Channel].
func (c *Channel) Backlog(context.Context) (events []phone.Event, err error) {
	err = c.deliver(func() {
		events = slices.DeleteFunc(slices.Clone(c.events), func(e phone.Event) bool {
			return e.Kind == phone.Down || e.Kind == phone.Up
		})
	})
	return events, err
}

// Listen implements [phone.Channel].
func (c *Channel) Listen(ctx context.Context, hear func(phone.Event)) error {
	for next := 0; ; {
		c.mu.Lock()
		if c.heard == nil {
			c.heard = make(chan struct{})
		}
		fresh, more := c.events[next:], c.heard
		c.mu.Unlock()
		for _, e := range fresh {
			hear(e)
		}
		next += len(fresh)
		select {
		case <-more:
		case <-ctx.Done():
			return nil
		}
	}
}

// deliver runs do under the lock, unless the channel is failing.
func (c *Channel) deliver(do func()) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.failure == nil {
		do()
	}
	return c.failure
}
