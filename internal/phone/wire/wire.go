// Package wire holds what the channels share in talking to a service: one
// careful HTTP client, and waiting.
package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"marchas/internal/sys/clock"
)

const (
	// RequestTimeout bounds one request that is not a stream.
	RequestTimeout = 10 * time.Second
	// Parting bounds what is sent after a question has ended, so that a slow
	// service does not hold up an answer that is already in.
	Parting = 3 * time.Second

	maxReply   = 1 << 20
	maxAddress = 200
)

// A Reply is a status and a body, which its receiver reads with All or closes.
type Reply struct {
	Status int
	io.ReadCloser
}

// All returns the body, up to a size that no honest reply has, and closes it.
func (r *Reply) All() ([]byte, error) {
	defer r.Close()
	body, err := io.ReadAll(io.LimitReader(r, maxReply))
	if err != nil {
		return nil, fmt.Errorf("the server's reply broke off: %w", err)
	}
	return body, nil
}

// Do sends a request and follows no redirect, which would carry the credentials
// elsewhere. Its error names the host alone: a path may hold a secret topic.
func Do(req *http.Request) (*Reply, error) {
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req) //nolint:bodyclose // the Reply takes it over
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", req.URL.Host, err)
	}
	return &Reply{resp.StatusCode, resp.Body}, nil
}

// BaseURL checks a server's address and returns it without a final slash.
// Its errors do not quote the address, which may hold a password.
func BaseURL(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(address), "/"))
	switch {
	case err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https"):
		return nil, errors.New("it is no http:// or https:// address")
	case u.User != nil:
		return nil, errors.New("it holds a user name or password")
	case u.RawQuery != "" || u.ForceQuery || u.Fragment != "":
		return nil, errors.New("it has a part after ? or #")
	case len(address) > maxAddress:
		return nil, fmt.Errorf("it is longer than %d characters", maxAddress)
	}
	return u, nil
}

// JSON encodes plain data without HTML escapes, which would make a shell
// command up to six times as long.
func JSON(v any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		panic(err) // only a type that JSON cannot hold gets here
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// Transient reports whether a request that got this status may succeed if sent again.
func Transient(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500
}

// Window returns a context that ends once d has passed, either in real time or
// on the product's clock. The clock counts a sleeping laptop's hours, and real
// time keeps a clock that was set back from prolonging the wait.
func Window(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	end := clock.Now().Add(d)
	ctx, cancel := context.WithTimeout(ctx, d)
	go func() {
		for clock.Pause(ctx, 100*time.Millisecond) {
			if !clock.Now().Before(end) {
				cancel()
			}
		}
	}()
	return ctx, cancel
}
