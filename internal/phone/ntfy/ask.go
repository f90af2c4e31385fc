package ntfy

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"marchas/internal/phone"
	"marchas/internal/phone/wire"
	"marchas/internal/sys/text"
)

// An asking is an open question. Its nonces live here and nowhere else.
type asking struct {
	*Channel
	question phone.Question
	posts    []post                  // in the order of sending
	actions  map[string]phone.Action // by nonce
	tried    int                     // how many posts may have reached the server
	at       cursor                  // of the first post, once that is out
}

// Ask implements [phone.Channel].
func (c *Channel) Ask(ctx context.Context, q phone.Question) (phone.Answer, error) {
	q, err := q.Prepared(maxText)
	if err != nil {
		return phone.Answer{}, err
	}
	a, err := c.compose(q)
	if err != nil {
		return phone.Answer{}, err
	}
	answer := a.await(ctx)

	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), wire.Parting)
	defer cancel()
	if ctx.Err() != nil {
		a.withdraw(parting)
		return phone.Answer{}, ctx.Err()
	}
	a.showOutcome(parting, a.acknowledgement(answer))
	return answer, nil
}

// compose gives each button a nonce of its own, so that knowing "skip" tells
// nothing of "approve", and spreads the question over messages.
func (c *Channel) compose(q phone.Question) (*asking, error) {
	a := &asking{Channel: c, question: q, actions: map[string]phone.Action{}}
	actions := q.Actions
	if room := len(actions) == 0 || len(actions)%buttonsPerMessage != 0; room && c.run.ID != "" {
		actions = q.WithStop()
	}
	d := draft{title: q.Title, body: phone.Paragraphs(q.Body, q.Note), footer: q.Footer, priority: phone.High}
	for i, action := range actions {
		nonce := newNonce()
		if i >= len(q.Actions) {
			nonce = c.stopNonce()
		}
		a.actions[nonce] = action
		d.buttons = append(d.buttons, c.button(action.Label, nonce))
	}
	if !q.Whole {
		d.footer = phone.Paragraphs(d.footer, c.invitation(q.Placeholder))
		a.posts = c.layOut(d)
		return a, nil
	}

	// What is approved matters more than the added Stop button, and than a long title.
	d.whole = len(q.Body)
	lean := d
	lean.buttons, lean.title = d.buttons[:len(q.Actions)], text.CutBytes(d.title, shortTitle)
	for _, d := range []draft{d, lean} {
		if a.posts = c.layOut(d); a.posts != nil {
			return a, nil
		}
	}
	return nil, fmt.Errorf("%w: ntfy would cut its %d bytes on the way to an Android phone", phone.ErrTooLong, len(q.Body))
}

// main is the post with the question and its first buttons.
func (a *asking) main() post { return a.posts[len(a.posts)-1] }

// invitation says where to type, since ntfy has no text field.
func (c *Channel) invitation(placeholder string) string {
	if placeholder != "" {
		placeholder = " (" + placeholder + ")"
	}
	return "Reply in words" + placeholder + " at " + c.Server + "/" + c.SayTopic
}

// await publishes the question and waits for it to end.
func (a *asking) await(ctx context.Context) phone.Answer {
	window, cancel := wire.Window(ctx, a.question.Timeout)
	defer cancel()

	// Subscribing first loses no tap, however quick, even on a server that keeps no history.
	s, broken := a.open(window, cursor{})
	if final(broken) {
		return phone.Unreachable(broken)
	}
	if err := a.send(ctx); err != nil {
		if s != nil {
			s.close()
		}
		return phone.Unreachable(err)
	}

	defer a.repeatWhenAsked(window)()

	var answer phone.Answer
	hear := func(m message) (ok bool) {
		answer, ok = a.read(m)
		return ok
	}
	connected := s != nil
	err := a.follow(window, s, reader{
		from:   func() cursor { return a.at },
		hear:   hear,
		linked: func(_ *stream, err error) { connected = err == nil },
	})
	if err != nil {
		return phone.Unreachable(err)
	}
	if answer.Answered() {
		return answer
	}

	// A stream can die without a sign, so it is silence only if the server says so.
	last, cancel := context.WithTimeout(ctx, wire.Parting)
	defer cancel()
	backlog, err := a.poll(last, a.at)
	switch {
	case slices.ContainsFunc(backlog, hear):
		return answer
	case err == nil, connected && status(err) == http.StatusTooManyRequests:
		return phone.Answer{Outcome: phone.TimedOut}
	}
	return phone.Unreachable(err)
}

func (a *asking) send(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, max(a.question.Timeout, wire.Parting))
	defer cancel()
	for i, p := range a.posts {
		a.tried++
		at, err := a.publish(ctx, p)
		if err != nil {
			return err
		}
		if i == 0 {
			a.at = at
		}
	}
	return nil
}

// repeatWhenAsked serves [phone.Question.Again] until stop is called. stop waits
// for a post that is under way, which would else replace the outcome.
func (a *asking) repeatWhenAsked(ctx context.Context) (stop func()) {
	open, cancel := context.WithCancel(ctx)
	var repeating sync.WaitGroup
	repeating.Go(func() {
		for {
			select {
			case <-open.Done():
				return
			case <-a.question.Again:
				quiet := a.main()
				quiet.Priority = priorityOf(phone.Low)
				sending, done := context.WithTimeout(context.WithoutCancel(ctx), wire.Parting)
				_, _ = a.publishOnce(sending, quiet) // the buttons still work inside the app
				done()
			}
		}
	})
	return func() {
		cancel()
		repeating.Wait()
	}
}

// read returns the answer that m gives, if it gives one.
func (a *asking) read(m message) (phone.Answer, bool) {
	if nonce, ok := a.tapped(m); ok {
		if action, ok := a.actions[nonce]; ok {
			return phone.Answer{Outcome: phone.Tapped, ActionID: action.ID, MessageID: m.ID}, true
		}
	}
	if a.stops(m) && !a.question.NoStop {
		return phone.Answer{Outcome: phone.Tapped, ActionID: phone.StopID, MessageID: m.ID}, true
	}
	words, ok := a.typed(m)
	if ok && a.question.Takes != nil {
		words, ok = a.question.Takes(phone.Event{Kind: phone.Text, ID: m.ID, Text: words})
	}
	if !ok {
		return phone.Answer{}, false
	}
	return phone.Answer{Outcome: phone.Typed, Text: words, MessageID: m.ID}, true
}

func (a *asking) acknowledgement(answer phone.Answer) string {
	switch answer.Outcome {
	case phone.Tapped:
		for _, action := range a.actions {
			if action.ID == answer.ActionID {
				return "Answered: " + action.Label
			}
		}
		return "Answered: Stop"
	case phone.Typed:
		words := text.Cut(text.Line(answer.Text), 100)
		if a.question.Whole {
			return "Not approved, which takes a tap. Your words: " + words
		}
		return "Answered in words: " + words
	case phone.TimedOut:
		return "No answer in time."
	}
	return "Closed: answers could not be received."
}

// showOutcome replaces the question by how it ended, without buttons. On iOS a tap
// changes nothing on the screen, so this is the only sign that it counted.
// Failures here are dropped: the nonces die with the question either way.
func (a *asking) showOutcome(ctx context.Context, outcome string) {
	if a.at.time == 0 {
		return
	}
	p := a.shortened(newPost(a.question.Title, phone.Paragraphs(outcome, a.question.Body, a.question.Note), phone.Low, nil))
	p.Sequence = a.main().Sequence
	_, _ = a.publishOnce(ctx, p)
	for _, more := range a.posts[:min(a.tried, len(a.posts)-1)] {
		if len(more.Actions) > 0 {
			_ = a.remove(ctx, more.Sequence)
		}
	}
}

// withdraw takes the question off the phone's screen.
func (a *asking) withdraw(ctx context.Context) {
	switch {
	case a.at.time != 0:
		a.showOutcome(ctx, "No longer needs an answer.")
		_, _ = a.call(ctx, http.MethodPut, "/"+a.Topic+"/"+a.main().Sequence+"/clear", nil)
	case a.tried > 0:
		_ = a.remove(ctx, a.posts[0].Sequence)
	}
}
