package hwip

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"marchas/e2e/harness"
	"marchas/internal/phone"
	"marchas/internal/phone/hwip/hwiptest"
	"marchas/internal/phone/local"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/testenv"
)

func start(t *testing.T) *hwiptest.Service {
	t.Helper()
	testenv.Home(t)
	testenv.MoveClock(t, 0)
	return hwiptest.Start(t)
}

// connect returns a channel with short waits.
func connect(t *testing.T, url string, run phone.Run) *Channel {
	t.Helper()
	c, err := New(local.Hwip{APIKey: hwiptest.APIKey, HookID: hwiptest.HookID, BaseURL: url, KeyBaseURL: url}, run)
	if err != nil {
		t.Fatal(err)
	}
	c.second = 5 * time.Millisecond
	return c
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func says(t *testing.T, got any, part string) {
	t.Helper()
	if !strings.Contains(fmt.Sprint(got), part) {
		t.Errorf("%q is not in %v", part, got)
	}
}

func TestQuestionTravelsSealed(t *testing.T) {
	s := start(t)
	s.List(hwiptest.NewDevice("dev_laptop", "cli"))
	s.List(hwiptest.Device{ID: "dev_keyless", Type: "android"})
	q := phonetest.Push()
	q.Placeholder = "why not?"
	ends := phonetest.Expect(t, connect(t, s.URL, phone.Run{}), q)
	m := s.Next()
	m.Tap("push")
	ends(phone.Tapped, "push")

	same(t, "sealed", m.Content.Get("[title,body,ask.placeholder,ask.actions]"),
		`["Push?","git push origin main","why not?",[{"id":"push","label":"Push","style":"danger"},{"id":"skip","label":"Skip"}]]`)
	same(t, "fields in the clear", m.Clear.Get("@keys"), `["isEncrypted","senderPublicKey","body","deviceKeyMap","actions","timeout","hookType"]`)
	same(t, "their values", m.Clear.Get("[isEncrypted,actions,timeout,hookType]"), `[true,[{"id":"push","style":"danger"},{"id":"skip"}],180,"combo"]`)
	same(t, "readers", m.Clear.Get("deviceKeyMap|@keys"), `["dev_laptop","dev_phone"]`)
	same(t, "sender", m.Clear.Get("senderPublicKey"), m.Asker.PublicKey)
	ids := m.Asker.ID + " " + m.Content.Get("ask.id").String() + " " + s.Requests("trigger")[0].Once
	if !regexp.MustCompile(`^dev_listener_[0-9a-f]{8} [\w-]{22} \w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}$`).MatchString(ids) {
		t.Errorf("the ids of the device, the question and the request are %s", ids)
	}

	ends = phonetest.Expect(t, connect(t, s.URL, phone.Run{}), q)
	s.Next().Type("push 한글 🔐")
	same(t, "action of typed words", ends(phone.Typed, "push 한글 🔐").ActionID, "")
	same(t, "registrations", len(s.Requests("public-key")), 1)
	same(t, "dismissals", len(s.Requests("dismiss")), 0)
}

func TestRunAddsStopWhereThereIsRoom(t *testing.T) {
	s := start(t)
	c := connect(t, s.URL, phonetest.NewRun("run"))
	q := phonetest.Push()
	ends := phonetest.Expect(t, c, q)
	m := s.Next()
	m.Tap("stop")
	ends(phone.Tapped, phone.StopID)

	q.Actions = append(q.Actions, phone.Action{ID: "c"}, phone.Action{ID: "d"})
	ends = phonetest.Expect(t, c, q)
	m = s.Next()
	same(t, "actions", m.Clear.Get("actions.#.id"), `["push","skip","c","d"]`)
	m.Tap("d")
	ends(phone.Tapped, "d")
}

func TestEndsWithoutAnAnswer(t *testing.T) {
	s := start(t)
	c := connect(t, s.URL, phone.Run{})
	for status, want := range map[string]phone.Outcome{"timed_out": phone.TimedOut, "cancelled": phone.Dismissed, "approved": phone.Outage} {
		ends := phonetest.Expect(t, c, phonetest.Push())
		s.Next().End(status, map[string]string{"actionId": "push"})
		ends(want, "")
	}

	ends := phonetest.Expect(t, c, phonetest.Push())
	s.Next()
	testenv.MoveClock(t, time.Hour)
	ends(phone.TimedOut, "")
	same(t, "dismissed at the deadline", len(s.Requests("push_3/dismiss")), 1)

	ctx, cancel := context.WithCancel(t.Context())
	wait := phonetest.Begin(ctx, t, c, phonetest.Push())
	s.Next()
	harness.Eventually(t, "a poll", func() bool { return len(s.Requests("event_4")) > 0 })
	cancel()
	_, err := wait()
	same(t, "error", err, context.Canceled)
	same(t, "dismissed when withdrawn", len(s.Requests("push_4/dismiss")), 1)
}

func TestRetries(t *testing.T) {
	for _, test := range []struct {
		fault hwiptest.Fault
		tries int
		ok    bool
	}{
		{hwiptest.Fault{Route: "trigger", Status: 503, Times: 3}, 4, true},
		{hwiptest.Fault{Route: "trigger", Status: 504, Times: 1, Late: true}, 2, true},
		{hwiptest.Fault{Route: "trigger", Status: 409, Code: "IDEMPOTENCY_IN_PROGRESS", Times: 7}, 8, true},
		{hwiptest.Fault{Route: "events", Status: 404, Times: 2}, 1, true},
		{hwiptest.Fault{Route: "events", Status: 500, Times: 8}, 1, true},
		{hwiptest.Fault{Route: "GET /devices", Status: 502, Times: 1}, 1, true},
		{hwiptest.Fault{Route: "trigger", Status: 429}, 4, false},
		{hwiptest.Fault{Route: "trigger", Status: 409, Code: "IDEMPOTENCY_IN_PROGRESS"}, 8, false},
		{hwiptest.Fault{Route: "trigger", Status: 403, Code: "QUOTA_EXCEEDED"}, 1, false},
		{hwiptest.Fault{Route: "events", Status: 401, Code: "UNAUTHORIZED"}, 1, false},
		{hwiptest.Fault{Route: "public-key", Status: 403, Code: "FORBIDDEN"}, 0, false},
	} {
		t.Run(fmt.Sprint(test.fault), func(t *testing.T) {
			s := start(t)
			s.Fail(test.fault)
			ends := phonetest.Expect(t, connect(t, s.URL, phone.Run{}), phonetest.Push())
			if test.ok {
				s.Next().Tap("skip")
				ends(phone.Tapped, "skip")
			} else {
				says(t, ends(phone.Outage, "").Reason, fmt.Sprint(test.fault.Status, ": ", test.fault.Code))
			}
			tries := s.Requests("trigger")
			same(t, "tries", len(tries), test.tries)
			for _, try := range tries {
				same(t, "a repeat is the same request", try == tries[0], true)
			}
		})
	}
}

func TestUnreadableAtTheDeadlineIsAnOutage(t *testing.T) {
	s := start(t)
	s.Fail(hwiptest.Fault{Route: "events", Status: http.StatusBadGateway})
	ends := phonetest.Expect(t, connect(t, s.URL, phone.Run{}), phonetest.Push())
	s.Next()
	testenv.MoveClock(t, time.Hour)
	says(t, ends(phone.Outage, "").Reason, "502")
}

func TestNothingIsSentWithoutAPhone(t *testing.T) {
	s := start(t)
	c := connect(t, s.URL, phone.Run{})
	same(t, "healthy at first", c.Check(t.Context()).OK, true)
	s.List(hwiptest.NewDevice(s.Phone.ID, "web"))
	says(t, phonetest.Expect(t, c, phonetest.Push())(phone.Outage, "").Reason, "no phone")
	says(t, c.Notify(t.Context(), phone.Notice{}), "no phone")
	says(t, c.Check(t.Context()).Problem, "no phone")
	same(t, "posts", len(s.Requests("POST")), 0)
}

func TestLongestApprovalFits(t *testing.T) {
	s := start(t)
	c := connect(t, s.URL, phone.Run{})
	q := phone.Question{Whole: true, Title: strings.Repeat(`"`, 999), Body: strings.Repeat(`"`, maxText), Placeholder: strings.Repeat(`"`, 999)}
	for i := range phone.MaxActions {
		q.Actions = append(q.Actions, phone.Action{ID: fmt.Sprint(i, strings.Repeat(`"`, 63)), Label: q.Title})
	}
	ends := phonetest.Expect(t, c, q)
	m := s.Next()
	same(t, "whole", m.Content.Get("body").String() == q.Body, true)
	m.Type("fine")
	ends(phone.Typed, "fine")

	q.Body += "x"
	_, err := c.Ask(t.Context(), q)
	same(t, "one byte more is refused", errors.Is(err, phone.ErrTooLong), true)
}

func TestNotice(t *testing.T) {
	s := start(t)
	c := connect(t, s.URL, phone.Run{})
	c.settings.DeviceID, c.settings.SessionID = "dev_phone", "s1"
	same(t, "error", c.Notify(t.Context(), phone.Notice{Title: "Two\nlines", Body: "Secret", Priority: phone.High}), nil)
	m := s.Next()
	same(t, "sealed", m.Content, `{"title":"Two lines","body":"Secret"}`)
	same(t, "in the clear", m.Clear.Get("[type,priority,targetDeviceId,sessionId,title]"), `["hook","high","dev_phone","s1"]`)

	s.Fail(hwiptest.Fault{Route: "send", Status: http.StatusServiceUnavailable})
	says(t, c.Notify(t.Context(), phone.Notice{}), "503")
	same(t, "sends", len(s.Requests("send")), 2)
}

func TestKeyFollowsNoRedirect(t *testing.T) {
	s := start(t)
	var asked atomic.Bool
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(true)
		http.Redirect(w, r, s.URL+r.URL.Path, http.StatusTemporaryRedirect)
	}))
	defer front.Close()
	says(t, connect(t, front.URL, phone.Run{}).Notify(t.Context(), phone.Notice{}), "307")
	same(t, "asked, and followed", []any{asked.Load(), len(s.Requests(""))}, []any{true, 0})
}
