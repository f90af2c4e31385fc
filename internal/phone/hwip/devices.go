package hwip

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"

	"marchas/internal/phone/wire"
)

// A device is an entry of the account's list.
type device struct {
	ID        string `json:"deviceId"`
	PublicKey string `json:"publicKey,omitempty"`
	Type      string `json:"type,omitempty"`
}

var errNoPhone = errors.New("no phone is signed in to the hwip account; sign in to the app on iOS or Android")

func listDevices() request { return request{method: http.MethodGet, path: "/devices"} }

// phones picks the devices that are a phone with a key to seal for.
func phones(devices []device) []device {
	return slices.DeleteFunc(slices.Clone(devices), func(d device) bool {
		_, err := parsePublicKey(d.PublicKey)
		return err != nil || (d.Type != "ios" && d.Type != "android")
	})
}

// An audience is who takes part in one message.
type audience struct {
	me      identity
	devices []device // who can read it
	trusted []device // who may answer
}

// gather fetches the account's devices, and puts this machine among them if it
// is missing: the phone seals its answer for the key that the list gives.
func (c *Channel) gather(ctx context.Context) (a audience, err error) {
	if a.me, err = c.identity(); err != nil {
		return a, err
	}
	if err := c.persist(ctx, listDevices(), &a.devices); err != nil {
		return a, err
	}
	if a.trusted = phones(a.devices); len(a.trusted) == 0 {
		return a, errNoPhone
	}
	if !slices.ContainsFunc(a.devices, func(d device) bool { return d.ID == a.me.id && d.PublicKey == a.me.publicKey }) {
		nickname, _ := os.Hostname()
		body := wire.JSON(map[string]string{"publicKey": a.me.publicKey, "nickname": nickname})
		if err := c.persist(ctx, request{method: http.MethodPut, path: "/devices/" + a.me.id + "/public-key", body: body}, nil); err != nil {
			return a, fmt.Errorf("this machine's key could not be registered: %w", err)
		}
	}
	if c.run.ID != "" {
		a.trusted, err = c.pinned(a.trusted)
	}
	return a, err
}

// pinned returns the phones that the account had at the run's first message.
// Whoever holds the API key can add a device, and must not gain a say by it.
func (c *Channel) pinned(current []device) (first []device, err error) {
	kept, err := c.run.Memo.Fix(string(wire.JSON(current)))
	if err == nil {
		err = json.Unmarshal([]byte(kept), &first)
	}
	if err != nil {
		return nil, fmt.Errorf("the record of this run's phones cannot be used: %w", err)
	}
	return first, nil
}
