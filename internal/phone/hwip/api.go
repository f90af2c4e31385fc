package hwip

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"marchas/internal/phone/wire"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

// A request is one call of the service.
type request struct {
	method, path string
	body         []byte
	once         string // the Idempotency-Key, under which a repeat does nothing twice
}

// A refusal is a reply other than success.
type refusal struct {
	Status  int    `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string {
	said := text.Cut(text.Line(r.Code+" "+r.Message), 200)
	return strings.TrimSuffix(fmt.Sprintf("hwip answered HTTP %d: %s", r.Status, said), ": ")
}

var errNotHwip = errors.New("the server's reply is not hwip's")

// refused returns the refusal behind err, or an empty one if the server gave none.
func refused(err error) refusal {
	if r, ok := errors.AsType[*refusal](err); ok {
		return *r
	}
	return refusal{}
}

// final reports whether the service would refuse the same request again.
func final(err error) bool {
	status := refused(err).Status
	return status != 0 && !wire.Transient(status)
}

// call makes one request and decodes the reply's data into out, if that is not nil.
func (c *Channel) call(ctx context.Context, r request, out any) error {
	ctx, cancel := context.WithTimeout(ctx, wire.RequestTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, r.method, c.settings.BaseURL+r.path, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	req.Header.Set("X-API-Key", c.settings.APIKey)
	if r.body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	if r.once != "" {
		req.Header.Set("Idempotency-Key", r.once)
	}
	resp, err := wire.Do(req)
	if err != nil {
		return err
	}
	body, err := resp.All()
	if err != nil {
		return err
	}
	var reply struct {
		Data  json.RawMessage `json:"data"`
		Error refusal         `json:"error"`
	}
	err = json.Unmarshal(body, &reply)
	if resp.Status/100 != 2 {
		reply.Error.Status = resp.Status
		reply.Error.Message = strings.ReplaceAll(reply.Error.Message, c.settings.APIKey, "(the key)")
		return &reply.Error
	}
	if out != nil && (err != nil || json.Unmarshal(reply.Data, out) != nil) {
		return errNotHwip
	}
	return nil
}

// persist is call for a request that is safe to repeat, with the waits of hwip's own clients.
func (c *Channel) persist(ctx context.Context, r request, out any) error {
	failures, conflicts := 0, 0
	for {
		err := c.call(ctx, r, out)
		var pause time.Duration
		switch {
		case refused(err).Code == "IDEMPOTENCY_IN_PROGRESS" && conflicts < 7:
			// The service holds the key for 30 s after a request that it lost.
			pause = 5 * c.second
			conflicts++
		case err == nil || final(err) || failures == 3:
			return err
		default:
			pause = c.second << failures
			failures++
		}
		if !clock.Pause(ctx, pause) {
			return err
		}
	}
}

// newUUID returns a random UUID, version 4.
func newUUID() string {
	b := random(16)
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}
