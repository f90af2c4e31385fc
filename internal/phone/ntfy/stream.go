package ntfy

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"marchas/internal/phone/wire"
	"marchas/internal/sys/clock"
)

// A cursor is where reading resumes: after a message, or with no id, at a second
// of the server's clock. The zero cursor is the present.
//
// A reader never advances it. A replay of several topics is not in order of
// arrival, so a moved cursor could skip a tap; repeats are dropped by id instead.
type cursor struct {
	id   string
	time int64
}

func (at cursor) query() string {
	switch {
	case at.id != "":
		return "since=" + at.id
	case at.time != 0:
		return "since=" + strconv.FormatInt(at.time, 10)
	}
	return ""
}

// admits reports whether m is a message from the cursor on. A server that has
// forgotten the id replays all it has, so the time is checked too.
func (at cursor) admits(m message) bool { return m.Event == eventMessage && m.Time >= at.time }

// subscribe asks for all the topics that may hold a reply. One that this token
// may not read fails the whole request, so it then does with fewer.
func (c *Channel) subscribe(ctx context.Context, query string) (*wire.Reply, error) {
	topics := []string{c.TapTopic, c.SayTopic, c.Topic}
	for n := len(topics) - int(c.unreadable.Load()); ; n-- {
		resp, err := c.request(ctx, http.MethodGet, "/"+strings.Join(topics[:n], ",")+"/json?"+query, nil)
		if err == nil {
			c.unreadable.Store(int32(len(topics) - n))
		}
		if status(err) != http.StatusForbidden || n == 1 {
			return resp, err
		}
	}
}

// poll returns the messages that the server holds from the cursor on.
func (c *Channel) poll(ctx context.Context, at cursor) ([]message, error) {
	resp, err := c.subscribe(ctx, "poll=1&"+at.query())
	if err != nil {
		return nil, err
	}
	body, err := resp.All()
	if err != nil {
		return nil, err
	}
	var messages []message
	for line := range bytes.Lines(body) {
		m, ok := parse(line)
		if !ok && len(messages) == 0 {
			return nil, errNotNtfy
		}
		if ok && at.admits(m) {
			messages = append(messages, m)
		}
	}
	return messages, nil
}

// A stream is one open subscription.
type stream struct {
	opened   int64 // by the server's clock
	early    *message
	lines    *bufio.Scanner
	body     io.Closer
	watchdog *time.Timer
	idle     time.Duration
	cancel   context.CancelFunc
}

// open returns once the server has confirmed the subscription.
func (c *Channel) open(ctx context.Context, at cursor) (*stream, error) {
	ctx, cancel := context.WithCancel(ctx)
	watchdog := time.AfterFunc(wire.RequestTimeout, cancel)
	resp, err := c.subscribe(ctx, at.query())
	if err != nil {
		watchdog.Stop()
		cancel()
		return nil, err
	}
	s := &stream{lines: bufio.NewScanner(resp), body: resp, watchdog: watchdog, idle: c.pace.idle, cancel: cancel}
	s.lines.Buffer(nil, 1<<20)
	if s.lines.Scan() {
		// A message that is published just now may overtake the greeting.
		if first, ok := parse(s.lines.Bytes()); ok {
			s.opened = first.Time
			if first.Event != eventOpen {
				s.early = &first
			}
			return s, nil
		}
	}
	s.close()
	return nil, errNotNtfy
}

// next returns the next line, or false once the stream has broken or fallen silent.
func (s *stream) next() (message, bool) {
	if m := s.early; m != nil {
		s.early = nil
		return *m, true
	}
	for s.watchdog.Reset(s.idle); s.lines.Scan(); s.watchdog.Reset(s.idle) {
		if m, ok := parse(s.lines.Bytes()); ok {
			return m, true
		}
	}
	return message{}, false
}

func (s *stream) close() {
	s.watchdog.Stop()
	s.cancel()
	_ = s.body.Close()
}

// A reader says what to do with a subscription that outlives its streams.
type reader struct {
	// from is where a new stream starts.
	from func() cursor
	// hear takes a message, perhaps not for the first time, and reports whether to stop.
	hear func(message) bool
	// linked learns the result of each attempt to connect.
	linked func(*stream, error)
}

// follow reads s, which may be nil, and then stream after stream, until the
// reader has enough or ctx ends. Its error is a refusal that will not pass.
func (c *Channel) follow(ctx context.Context, s *stream, r reader) error {
	for pause := c.pace.retry / 2; ; pause *= 2 {
		at := r.from()
		var err error
		if s == nil {
			if s, err = c.open(ctx, at); err != nil && ctx.Err() != nil {
				return nil
			}
			r.linked(s, err)
		}
		if final(err) {
			return err
		}
		if s != nil {
			began := time.Now()
			if s.drain(at, r.hear) {
				return nil
			}
			if s = nil; time.Since(began) > 2*c.pace.refill {
				pause = c.pace.retry / 2
			}
		}
		// An attempt that reaches the server spends a budget that the phone may share.
		switch {
		case status(err) == http.StatusTooManyRequests:
			pause = 2 * c.pace.refill
		case err == nil:
			pause = min(pause, 2*c.pace.refill)
		default:
			pause = min(pause, c.pace.refill)
		}
		if !clock.Pause(ctx, pause) {
			return nil
		}
	}
}

// drain reads the stream to its end, or until hear has enough, which it reports.
func (s *stream) drain(at cursor, hear func(message) bool) bool {
	defer s.close()
	for {
		m, ok := s.next()
		if !ok {
			return false
		}
		if at.admits(m) && hear(m) {
			return true
		}
	}
}
