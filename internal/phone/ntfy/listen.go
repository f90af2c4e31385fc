package ntfy

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"marchas/internal/phone"
	"marchas/internal/phone/wire"
)

// failuresToDown is how many attempts in a row make an outage rather than a blip.
const failuresToDown = 3

// Listen implements [phone.Channel].
func (c *Channel) Listen(ctx context.Context, hear func(phone.Event)) error {
	var began cursor // stands in for the run's first message until there is one
	failures := 0
	seen := map[string]bool{}
	return c.follow(ctx, nil, reader{
		from: func() cursor { return cmp.Or(c.start(), began) },
		hear: func(m message) bool {
			if e, ok := c.event(m); ok && !seen[m.ID] {
				seen[m.ID] = true
				hear(e)
			}
			return false
		},
		linked: func(s *stream, err error) {
			if err != nil {
				if failures++; failures == failuresToDown {
					hear(phone.Event{Kind: phone.Down, Text: err.Error()})
				}
				return
			}
			if failures >= failuresToDown {
				hear(phone.Event{Kind: phone.Up})
			}
			failures, began.time = 0, cmp.Or(began.time, s.opened)
		},
	})
}

// Backlog implements [phone.Channel].
func (c *Channel) Backlog(ctx context.Context) ([]phone.Event, error) {
	at := c.start()
	if at.time == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, wire.Parting)
	defer cancel()
	messages, err := c.poll(ctx, at)
	var events []phone.Event
	for _, m := range messages {
		if e, ok := c.event(m); ok {
			events = append(events, e)
		}
	}
	return events, err
}

func (c *Channel) event(m message) (phone.Event, bool) {
	if c.stops(m) {
		return phone.Event{Kind: phone.Stop, ID: m.ID}, true
	}
	if id, ok := strings.CutPrefix(m.Message, pickPrefix); ok && m.Topic == c.TapTopic {
		return phone.Event{Kind: phone.Pick, ID: m.ID, Text: id}, true
	}
	words, ok := c.typed(m)
	return phone.Event{Kind: phone.Text, ID: m.ID, Text: words}, ok
}

// anchor keeps the place of the run's first message. Being the server's own, it
// is right whatever this machine's clock says. If it cannot be kept, listeners
// start at the present, which is no reason to fail a message that has gone out.
func (c *Channel) anchor(at cursor) {
	if c.run.ID != "" {
		memo := fmt.Sprint(at.time, " ", at.id)
		if c.old.Load() {
			memo += oldServerMark
		}
		_, _ = c.run.Memo.Fix(memo)
	}
}

// oldServerMark ends the memo of a run whose server can neither replace nor cancel a message.
const oldServerMark = ";old"

// recall returns what anchor kept, or the zero cursor.
func (c *Channel) recall() (at cursor, oldServer bool) {
	if c.run.ID == "" {
		return cursor{}, false
	}
	kept, _ := c.run.Memo.Recall()
	kept, oldServer = strings.CutSuffix(kept, oldServerMark)
	_, _ = fmt.Sscan(kept, &at.time, &at.id) // what is missing stays zero
	return at, oldServer
}

// start is where the run's messages begin.
func (c *Channel) start() cursor {
	at, _ := c.recall()
	return at
}
