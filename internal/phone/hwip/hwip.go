// Package hwip is the phone channel over the hwip service, encrypted end to end.
//
// It follows what hwip's public clients send and expect, and has not been run
// against the service itself. The routes that they show carry nothing from the
// phone but answers, and have no delayed message, so this channel hears nothing
// between questions and has no alarm.
package hwip

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"marchas/internal/phone"
	"marchas/internal/phone/local"
	"marchas/internal/phone/wire"
	"marchas/internal/sys/hint"
)

// maxText keeps a sealed question under the service's 48 KiB, even if JSON
// doubles every character of it.
const maxText = 12000

// A Channel implements [phone.Channel].
type Channel struct {
	settings local.Hwip
	run      phone.Run
	identity func() (identity, error)
	second   time.Duration // the unit of every wait
}

var _ phone.Channel = (*Channel)(nil)

// New returns the channel with these settings. It makes no request.
func New(settings local.Hwip, run phone.Run) (*Channel, error) {
	base, err := wire.BaseURL(settings.BaseURL)
	if err != nil {
		return nil, hint.Add(fmt.Errorf("hwip's base URL cannot be used: %w", err), "correct HWIP_BASE_URL, or baseUrl in %s", local.HwipFile())
	}
	if home, err := wire.BaseURL(settings.KeyBaseURL); err != nil || home.Scheme != base.Scheme || !strings.EqualFold(home.Host, base.Host) {
		return nil, hint.Add(fmt.Errorf("HWIP_BASE_URL points at %s, but the API key in %s belongs to another server", base.Host, local.HwipFile()),
			"set HWIP_API_KEY too, or unset HWIP_BASE_URL")
	}
	settings.BaseURL = base.String()
	return &Channel{settings: settings, run: run, identity: sync.OnceValues(loadIdentity), second: time.Second}, nil
}

// Name implements [phone.Channel].
func (c *Channel) Name() string { return local.HwipName }

// MaxText implements [phone.Channel].
func (c *Channel) MaxText() int { return maxText }

// content is what an envelope holds on its way to the phone.
type content struct {
	Title string `json:"title"`
	Body  string `json:"body,omitempty"`
	Ask   *ask   `json:"ask,omitempty"`
}

// Notify implements [phone.Channel]. The route has no key against repeats, so it is tried once.
func (c *Channel) Notify(ctx context.Context, n phone.Notice) error {
	n = n.Prepared(maxText)
	to, err := c.gather(ctx)
	if err != nil {
		return err
	}
	sealed, err := to.me.seal(wire.JSON(content{Title: n.Title, Body: n.Body}), to.devices)
	if err != nil {
		return err
	}
	push := struct {
		envelope
		Type      string         `json:"type"`
		Priority  phone.Priority `json:"priority"`
		Target    string         `json:"targetDeviceId,omitempty"`
		SessionID string         `json:"sessionId,omitempty"`
	}{sealed, "hook", n.Priority, c.settings.DeviceID, c.settings.SessionID}
	return c.call(ctx, request{method: http.MethodPost, path: "/pushes/send", body: wire.JSON(push)}, &struct{}{})
}

// Listen implements [phone.Channel]. It hears nothing.
func (c *Channel) Listen(ctx context.Context, _ func(phone.Event)) error {
	<-ctx.Done()
	return nil
}

// Backlog implements [phone.Channel]. It is always empty.
func (c *Channel) Backlog(context.Context) ([]phone.Event, error) { return nil, nil }

// Arm implements [phone.Channel]. It does nothing.
func (c *Channel) Arm(context.Context, time.Duration, phone.Notice) error { return nil }

// Disarm implements [phone.Channel]. It does nothing.
func (c *Channel) Disarm(context.Context) error { return nil }

// Remaining implements [phone.Channel]. The service does not tell.
func (c *Channel) Remaining(context.Context) (int, bool) { return 0, false }

// Check implements [phone.Channel]. It cannot test the hook id without asking something.
func (c *Channel) Check(ctx context.Context) phone.Health {
	ctx, cancel := context.WithTimeout(ctx, wire.RequestTimeout/2)
	defer cancel()
	health := phone.Health{
		Channel: c.Name(), Server: c.settings.BaseURL, Forgeable: "unknown",
		Forgery: "whoever reads " + keysPath() + " can seal an answer as the phone's; whether the service would take it is not known",
	}
	var devices []device
	_, err := c.identity()
	if err == nil {
		err = c.call(ctx, listDevices(), &devices)
	}
	if err == nil && len(phones(devices)) == 0 {
		err = errNoPhone
	}
	if health.OK = err == nil; !health.OK {
		health.Problem = err.Error()
	}
	if status := refused(err).Status; status == http.StatusUnauthorized || status == http.StatusForbidden {
		health.Hint = "check HWIP_API_KEY, or apiKey in " + local.HwipFile()
	} else if errors.Is(err, errNotHwip) {
		health.Hint = "check HWIP_BASE_URL, or baseUrl in " + local.HwipFile()
	}
	return health
}
