package ntfy

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"marchas/internal/phone/wire"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

// A post is a message on its way out.
type post struct {
	Topic    string   `json:"topic"`
	Sequence string   `json:"sequence_id"` // a later post with the same one replaces it
	Title    string   `json:"title"`
	Message  string   `json:"message"`
	Priority int      `json:"priority"`
	Actions  []button `json:"actions,omitempty"`
	Delay    string   `json:"delay,omitempty"`
}

// A button makes the phone post Body to URL. Every reader of the topic sees it,
// so it has no headers, and the nonce is not in the URL, which a link preview would fetch.
type button struct {
	Action string `json:"action"`
	Label  string `json:"label"`
	URL    string `json:"url"`
	Method string `json:"method"`
	Body   string `json:"body"`
	Clear  bool   `json:"clear"`
}

// protected keeps the title and the labels text. The server passes both through
// HTTP headers, where it decodes anything of the form =?UTF-8?…?=, once.
func (p post) protected() post {
	encoded := func(s string) string { return "=?UTF-8?B?" + base64.StdEncoding.EncodeToString([]byte(s)) + "?=" }
	if strings.Contains(p.Title, "=?") {
		p.Title = encoded(p.Title)
	}
	p.Actions = slices.Clone(p.Actions)
	for i, b := range p.Actions {
		if strings.Contains(b.Label, "=?") {
			quoted := wire.JSON(b.Label) // a label is decoded inside the buttons' JSON
			p.Actions[i].Label = encoded(string(quoted[1 : len(quoted)-1]))
		}
	}
	return p
}

// A refusal is a reply other than success.
type refusal struct {
	Status int    `json:"-"`
	Code   int    `json:"code"`
	Text   string `json:"error"`
}

const (
	codeDailyQuota   = 42908
	codeFailedLogins = 42909
)

func (r *refusal) Error() string {
	switch {
	case r.Status == http.StatusUnauthorized:
		return "the ntfy server does not accept the token (HTTP 401)"
	case r.Status == http.StatusForbidden:
		return "the ntfy server denies access to the topic (HTTP 403)"
	case r.Code == codeDailyQuota:
		return quotaSpent + " (HTTP 429)"
	case r.Status/100 == 3:
		return fmt.Sprintf("the ntfy server redirects to another address (HTTP %d)", r.Status)
	case r.Text == "":
		return fmt.Sprintf("the ntfy server answered HTTP %d", r.Status)
	}
	return fmt.Sprintf("the ntfy server answered HTTP %d: %s", r.Status, text.Cut(text.Line(r.Text), 200))
}

const quotaSpent = "the ntfy server's daily message quota is spent"

var errNotNtfy = errors.New("the server's reply is not ntfy's")

// status is the HTTP status behind err, or 0 if the server gave none.
func status(err error) int {
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.Status
	}
	return 0
}

// final reports whether trying again is useless or worse: failed logins lock the address out.
func final(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && (!wire.Transient(r.Status) || r.Code == codeDailyQuota || r.Code == codeFailedLogins)
}

// request returns a successful reply.
//
// The server keeps one current account per address, so it may deny a good token
// while the phone, on the same network, is making a request too. A denial is no
// failed login, which makes one more try safe.
func (c *Channel) request(ctx context.Context, method, path string, body []byte) (*wire.Reply, error) {
	reply, err := c.requestOnce(ctx, method, path, body)
	if status(err) == http.StatusForbidden && c.Token != "" && clock.Pause(ctx, c.pace.retry/4) {
		return c.requestOnce(ctx, method, path, body)
	}
	return reply, err
}

func (c *Channel) requestOnce(ctx context.Context, method, path string, body []byte) (*wire.Reply, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.Server+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	resp, err := wire.Do(req)
	if err != nil || resp.Status == http.StatusOK {
		return resp, err
	}
	refused := &refusal{Status: resp.Status}
	if reply, err := resp.All(); err == nil {
		_ = json.Unmarshal(reply, refused) // a proxy's page has only its status to offer
	}
	return nil, refused
}

// call makes one request and returns the reply.
func (c *Channel) call(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, wire.RequestTimeout)
	defer cancel()
	resp, err := c.request(ctx, method, path, body)
	if err != nil {
		return nil, err
	}
	return resp.All()
}

// publishOnce returns the post's place in the server's history.
func (c *Channel) publishOnce(ctx context.Context, p post) (cursor, error) {
	p.Topic = c.Topic
	reply, err := c.call(ctx, http.MethodPost, "/", wire.JSON(p.protected()))
	if err != nil {
		return cursor{}, err
	}
	sent, ok := parse(reply)
	if !ok || sent.Event != eventMessage {
		return cursor{}, errNotNtfy
	}
	c.old.Store(sent.Sequence == "")
	return cursor{sent.ID, sent.Time}, nil
}

// publish rides out a short outage. A copy of a post that did arrive replaces it.
func (c *Channel) publish(ctx context.Context, p post) (at cursor, err error) {
	began, tries := time.Now(), 0
	err = c.persist(ctx, func(ctx context.Context) error {
		tries++
		at, err = c.publishOnce(ctx, p)
		return err
	})
	if err != nil {
		return cursor{}, err
	}
	if tries > 1 {
		// An earlier try may have arrived and been answered before this one.
		at = cursor{time: at.time - int64(time.Since(began).Seconds()) - 1}
	}
	if p.Delay == "" {
		c.anchor(at)
	}
	return at, nil
}

// persist tries up to four times, within twenty seconds.
func (c *Channel) persist(ctx context.Context, try func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, 2*wire.RequestTimeout)
	defer cancel()
	for n := 0; ; n++ {
		err := try(ctx)
		if err == nil || final(err) || n == 3 {
			return err
		}
		pause := c.pace.retry << n
		if status(err) == http.StatusTooManyRequests {
			pause = c.pace.refill
		}
		if !clock.Pause(ctx, pause) {
			return err
		}
	}
}

// pace holds the channel's waits.
type pace struct {
	retry  time.Duration // before the first new attempt; it doubles
	refill time.Duration // in which the server allows one more request; a 429 does not say
	idle   time.Duration // without a line, after which a stream is taken for dead
}

// defaultPace suits ntfy's defaults: a request every 5 s, and a keepalive every 45 s.
func defaultPace() pace {
	return pace{retry: 400 * time.Millisecond, refill: 5 * time.Second, idle: 100 * time.Second}
}
