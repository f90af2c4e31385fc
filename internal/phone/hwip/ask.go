package hwip

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"time"

	"marchas/internal/phone"
	"marchas/internal/phone/local"
	"marchas/internal/phone/wire"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

const (
	// roomFor is how many buttons hwip's own tool offers at most.
	roomFor = 4
	// leastTimeout is the shortest, in seconds, that it asks the service for.
	leastTimeout = 10
	maxPathID    = 128
)

// An ask is the part of a sealed message that makes it a question.
type ask struct {
	ID          string         `json:"id"`
	Device      string         `json:"device"`
	Actions     []phone.Action `json:"actions,omitempty"`
	Placeholder string         `json:"placeholder,omitempty"`
}

// A trigger puts a question up. It names no fallback, which the service would
// hand back in the shape of a tap.
type trigger struct {
	envelope
	Actions   []bareAction `json:"actions,omitempty"`
	Timeout   int          `json:"timeout"`
	HookType  string       `json:"hookType"`
	SessionID string       `json:"sessionId,omitempty"`
}

// A bareAction is what the service may see of a button.
type bareAction struct {
	ID    string      `json:"id"`
	Style phone.Style `json:"style,omitempty"`
}

// An asking is an open question.
type asking struct {
	*Channel
	audience
	ask     ask
	receipt struct {
		EventID string `json:"eventId"`
		PushID  string `json:"pushId"`
	}
	found bool // the service has shown the event at least once
	over  bool // and has closed it
}

// Ask implements [phone.Channel].
func (c *Channel) Ask(ctx context.Context, q phone.Question) (phone.Answer, error) {
	q, err := q.Prepared(maxText)
	if err != nil {
		return phone.Answer{}, err
	}
	if c.run.ID != "" && len(q.Actions) < roomFor {
		q.Actions = q.WithStop()
	}
	window, cancel := wire.Window(ctx, q.Timeout)
	defer cancel()

	a := &asking{Channel: c}
	var answer phone.Answer
	if err = a.send(ctx, q); err == nil {
		answer, err = a.await(ctx, window)
	}
	a.dismiss(ctx)
	switch {
	case ctx.Err() != nil:
		return phone.Answer{}, ctx.Err()
	case err != nil:
		return phone.Unreachable(err), nil
	}
	return answer, nil
}

func (a *asking) send(ctx context.Context, q phone.Question) (err error) {
	ctx, cancel := context.WithTimeout(ctx, max(q.Timeout, wire.RequestTimeout))
	defer cancel()
	if a.audience, err = a.gather(ctx); err != nil {
		return err
	}
	a.ask = ask{ID: base64.RawURLEncoding.EncodeToString(random(16)), Device: a.me.id, Actions: q.Actions, Placeholder: q.Placeholder}
	t := trigger{Timeout: max(leastTimeout, int(q.Timeout.Seconds())), HookType: "combo", SessionID: a.settings.SessionID}
	if t.envelope, err = a.me.seal(wire.JSON(content{q.Title, q.Text(), &a.ask}), a.devices); err != nil {
		return err
	}
	for _, action := range q.Actions {
		t.Actions = append(t.Actions, bareAction{action.ID, action.Style})
	}
	put := request{method: http.MethodPost, path: "/hooks/" + a.settings.HookID + "/trigger", body: wire.JSON(t), once: newUUID()}
	if err := a.persist(ctx, put, &a.receipt); err != nil {
		return err
	}
	if !local.IsName(a.receipt.EventID, maxPathID) {
		return errors.New("hwip gave the question no usable id, so its answer cannot be read")
	}
	return nil
}

// await polls until the question is over or the window closes, and then once
// more: it is silence only if the service says so.
func (a *asking) await(ctx, window context.Context) (phone.Answer, error) {
	began, backoff := time.Now(), a.second
	for pause := a.second / 4; clock.Pause(window, pause); {
		answer, err := a.poll(window)
		early := !a.found && refused(err).Status == http.StatusNotFound // a new event takes a moment to show
		switch {
		case a.over || (final(err) && !early):
			return answer, err
		case err != nil:
			pause, backoff = backoff, min(2*backoff, 15*a.second)
		case time.Since(began) < 30*a.second:
			pause, backoff = a.second, a.second
		default:
			pause, backoff = 5*a.second/2, a.second
		}
	}
	ctx, cancel := context.WithTimeout(ctx, wire.Parting)
	defer cancel()
	return a.poll(ctx)
}

// poll reads the event once. While it is pending, the answer is that nobody has answered.
func (a *asking) poll(ctx context.Context) (phone.Answer, error) {
	var event struct {
		Status   string   `json:"status"`
		Response response `json:"response"`
	}
	read := request{method: http.MethodGet, path: "/hooks/" + a.settings.HookID + "/events/" + a.receipt.EventID}
	if err := a.call(ctx, read, &event); err != nil {
		return phone.Answer{}, err
	}
	a.found = true
	var devices []device
	if event.Status == "responded" {
		if err := a.call(ctx, listDevices(), &devices); err != nil {
			return phone.Answer{}, err
		}
	}
	a.over = event.Status != "pending"
	switch event.Status {
	case "pending", "timed_out":
		return phone.Answer{Outcome: phone.TimedOut}, nil
	case "cancelled":
		return phone.Answer{Outcome: phone.Dismissed}, nil
	case "responded":
		answer, err := a.accept(event.Response, devices)
		if err != nil {
			return phone.Answer{}, fmt.Errorf("an answer came and was refused: %w", err)
		}
		answer.MessageID = a.receipt.EventID
		return answer, nil
	}
	return phone.Answer{}, fmt.Errorf("hwip gave the question the unknown status %q", text.Cut(event.Status, 40))
}

// dismiss takes a question that is still open off the phone, if it can.
func (a *asking) dismiss(ctx context.Context) {
	if a.over || !local.IsName(a.receipt.PushID, maxPathID) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), wire.Parting)
	defer cancel()
	_ = a.call(ctx, request{method: http.MethodPost, path: "/pushes/" + a.receipt.PushID + "/dismiss"}, nil)
}
