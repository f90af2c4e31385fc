package ntfy

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/tidwall/gjson"

	"marchas/internal/phone"
	"marchas/internal/phone/wire"
)

// Check implements [phone.Channel]. The server lets it test the right to read,
// but not the right to publish.
func (c *Channel) Check(ctx context.Context) phone.Health {
	ctx, cancel := context.WithTimeout(ctx, wire.RequestTimeout/2)
	defer cancel()
	health := phone.Health{
		Channel: c.Name(), Server: c.Server,
		Forgeable: "unknown", Forgery: "the server could not be asked; if this machine may read the questions, as on any open server, it can",
	}
	if err := c.mayRead(ctx, c.TapTopic); err != nil {
		health.Problem, health.Hint = err.Error(), c.hint(err)
		return health
	}
	if left, limited := c.Remaining(ctx); limited {
		health.Remaining = &left
		if left == 0 {
			health.Problem = quotaSpent + ", so neither questions nor taps get through"
			health.Hint = "wait until it is renewed, by default at 00:00 UTC, or give hwip-auto setup ntfy another --server or the --token of a paid account"
			return health
		}
	}
	health.OK = true

	// An account may have fewer rights than a stranger has.
	stranger := New(c.Ntfy, phone.Run{})
	stranger.Token = ""
	for _, who := range []*Channel{c, stranger} {
		switch err := who.mayRead(ctx, c.Topic); {
		case err == nil:
			health.Forgeable, health.Forgery = "yes", "it can read the topic from your settings, and the buttons from the topic"
			return health
		case status(err) != http.StatusForbidden:
			return health
		}
	}
	health.Forgeable, health.Forgery = "no", "this machine may not read the questions back; that holds while the server's files and the phone's login are out of its reach"
	return health
}

// Remaining implements [phone.Channel]. Without a paid account the server counts
// by address, and every post, tap, replacement and deletion is one message.
func (c *Channel) Remaining(ctx context.Context) (int, bool) {
	ctx, cancel := context.WithTimeout(ctx, wire.Parting)
	defer cancel()
	reply, err := c.call(ctx, http.MethodGet, "/v1/account", nil)
	left := gjson.GetBytes(reply, "stats.messages_remaining")
	limited := gjson.GetBytes(reply, "limits.messages").Int() > 0
	return int(left.Int()), err == nil && limited && left.Type == gjson.Number
}

func (c *Channel) mayRead(ctx context.Context, topic string) error {
	reply, err := c.call(ctx, http.MethodGet, "/"+topic+"/auth", nil)
	if err != nil {
		return err
	}
	var verdict struct{ Success bool }
	if json.Unmarshal(reply, &verdict) != nil || !verdict.Success {
		return errNotNtfy
	}
	return nil
}

func (c *Channel) hint(err error) string {
	switch status(err) {
	case http.StatusUnauthorized:
		return "make a token with ntfy token add USER, and give it to hwip-auto setup ntfy --token -"
	case http.StatusForbidden:
		return fmt.Sprintf("give hwip-auto setup ntfy a --token that may write to %s, and read %s and %s", c.Topic, c.TapTopic, c.SayTopic)
	case http.StatusTooManyRequests:
		return "the server limits requests from this address; try again in a minute"
	}
	return "check the network, and that " + c.Server + " is the address of an ntfy server"
}
