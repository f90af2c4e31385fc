// Package ntfy is the phone channel over an ntfy server.
//
// Questions and notices go out on one topic. A button posts its nonce to a
// second, and free text comes on a third. That split lets a server with accounts
// keep this machine from reading the nonces back, with no token in any button.
package ntfy

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"marchas/internal/phone"
	"marchas/internal/phone/local"
)

// maxText is about what two messages hold; see [Channel.layOut].
const maxText = 2000

// A Channel implements [phone.Channel].
type Channel struct {
	local.Ntfy
	run        phone.Run
	pace       pace
	unreadable atomic.Int32 // how many of the reply topics the server denies
	old        atomic.Bool  // the server ignored a sequence id, as those before 2.16 do
}

var _ phone.Channel = (*Channel)(nil)

// New returns the channel with these settings. It makes no request.
func New(settings local.Ntfy, run phone.Run) *Channel {
	return &Channel{Ntfy: settings, run: run, pace: defaultPace()}
}

// NewTopic returns a topic name that cannot be guessed.
func NewTopic() string { return "hwip-" + newNonce() }

// Name implements [phone.Channel].
func (c *Channel) Name() string { return local.NtfyName }

// MaxText implements [phone.Channel].
func (c *Channel) MaxText() int { return maxText }

// Notify implements [phone.Channel].
func (c *Channel) Notify(ctx context.Context, n phone.Notice) error {
	n = n.Prepared(maxText)
	d := draft{title: n.Title, body: n.Body, priority: n.Priority}
	for _, pick := range n.Picks {
		d.buttons = append(d.buttons, c.button(pick.Label, pickPrefix+pick.ID))
	}
	if c.run.ID != "" && !n.NoStop && len(n.Picks) == 0 {
		d.buttons = append(d.buttons, c.button("Stop", c.stopNonce()))
	}
	for _, p := range c.layOut(d) {
		if _, err := c.publish(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// Arm implements [phone.Channel]. The server allows delays from ten seconds to,
// by default, three days. An old server gets no alarm, since every postponement would ring.
func (c *Channel) Arm(ctx context.Context, after time.Duration, n phone.Notice) error {
	if _, old := c.recall(); old {
		return nil
	}
	n = n.Prepared(maxText)
	p := c.shortened(newPost(n.Title, n.Body, n.Priority, nil))
	p.Sequence = c.alarm()
	p.Delay = fmt.Sprintf("%ds", max(10, int(after.Seconds())))
	_, err := c.publish(ctx, p)
	return err
}

// Disarm implements [phone.Channel].
func (c *Channel) Disarm(ctx context.Context) error {
	return c.persist(ctx, func(ctx context.Context) error { return c.remove(ctx, c.alarm()) })
}

// alarm is the sequence id of the run's delayed message.
func (c *Channel) alarm() string { return "alarm-" + c.sign("alarm") }

func (c *Channel) remove(ctx context.Context, sequence string) error {
	_, err := c.call(ctx, http.MethodDelete, "/"+c.Topic+"/"+sequence, nil)
	return err
}

func (c *Channel) button(label, nonce string) button {
	return button{Action: "http", Label: label, URL: c.Server + "/" + c.TapTopic, Method: http.MethodPost, Body: nonce, Clear: true}
}

func newPost(title, body string, priority phone.Priority, buttons []button) post {
	// The server would fill an empty body with the word "triggered".
	return post{Sequence: "m-" + newNonce()[:16], Title: title, Message: cmp.Or(body, title), Priority: priorityOf(priority), Actions: buttons}
}

// priorityOf numbers a priority as ntfy does, where low is 2 and urgent 5.
func priorityOf(p phone.Priority) int { return 2 + slices.Index(phone.Priorities(), p) }
