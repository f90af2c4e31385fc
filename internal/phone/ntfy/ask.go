package ntfy

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"marchas/internal/phone"
	"marchas/internal/phone/wire"
	"marchas/internal/sys/text"
)

const buttonsPerMessage = 3

// An asking is an open question. Its nonces live here and nowhere else.
type asking struct {
	*Channel
	question phone.Question
	posts    []post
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
	a := c.compose(q)
	answer := a.await(ctx)

	parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), wire.Parting)
	defer cancel()
	if ctx.Err() != nil {
		a.withdraw(parting)
		return phone.Answer{}, ctx.Err()
	}
	a.settle(parting, a.acknowledgement(answer))
	return answer, nil
}

// compose gives each button a nonce of its own, so that knowing "skip" tells
// nothing of "approve", and spreads the buttons over messages.
func (c *Channel) compose(q phone.Question) *asking {
	a := &asking{Channel: c, question: q, actions: map[string]phone.Action{}}
	actions := q.Actions
	if room := len(actions) == 0 || len(actions)%buttonsPerMessage != 0; room && c.run.ID != "" {
		actions = q.WithStop()
	}
	var buttons []button
	for i, action := range actions {
		nonce := newNonce()
		if i >= len(q.Actions) {
			nonce = c.stopNonce()
		}
		a.actions[nonce] = action
		buttons = append(buttons, c.button(action.Label, nonce))
	}

	body := q.Body
	if len(buttons) > buttonsPerMessage {
		body += "\n\nMore choices follow in the next message."
	}
	if !q.Whole {
		body += "\n\n" + c.invitation(q.Placeholder)
	}
	first := min(len(buttons), buttonsPerMessage)
	a.posts = []post{newPost(q.Title, strings.TrimSpace(body), phone.High, buttons[:first])}
	for more := range slices.Chunk(buttons[first:], buttonsPerMessage) {
		a.posts = append(a.posts, newPost(q.Title, "More choices for this question.", phone.High, more))
	}
	return a
}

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
	if words, ok := a.typed(m); ok {
		return phone.Answer{Outcome: phone.Typed, Text: words, MessageID: m.ID}, true
	}
	return phone.Answer{}, false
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

// settle replaces the question by how it ended, without buttons. On iOS a tap
// changes nothing on the screen, so this is the only sign that it counted.
// Failures here are dropped: the nonces die with the question either way.
func (a *asking) settle(ctx context.Context, outcome string) {
	if a.at.time == 0 {
		return
	}
	p := newPost(a.question.Title, outcome+"\n\n"+a.question.Body, phone.Low, nil)
	p.Sequence = a.posts[0].Sequence
	_, _ = a.publishOnce(ctx, p)
	for _, more := range a.posts[1:a.tried] {
		_ = a.remove(ctx, more.Sequence)
	}
}

// withdraw takes the question off the phone's screen.
func (a *asking) withdraw(ctx context.Context) {
	switch {
	case a.at.time != 0:
		a.settle(ctx, "No longer needs an answer.")
		_, _ = a.call(ctx, http.MethodPut, "/"+a.Topic+"/"+a.posts[0].Sequence+"/clear", nil)
	case a.tried > 0:
		_ = a.remove(ctx, a.posts[0].Sequence)
	}
}
