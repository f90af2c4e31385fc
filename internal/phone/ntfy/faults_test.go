package ntfy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"marchas/e2e/harness"
	"marchas/internal/phone"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/testenv"
)

func TestTapSurvivesADroppedStream(t *testing.T) {
	p := start(t)
	c, l := throughLine(t, p, phone.Run{})
	ends := phonetest.Expect(t, c, phonetest.Push())
	p.Question("Push")
	l.set(refuseStreams)
	p.Press("Push")
	l.set(nil)
	ends(phone.Tapped, "push")
	equal(t, "polls", l.count("poll=1"), 0)
}

func TestTapSurvivesAServerCrash(t *testing.T) {
	p := start(t)
	c := connect(p.URL, phone.Run{})
	c.pace = defaultPace() // the crash may take the reply to the question with it
	ends := phonetest.Expect(t, c, phonetest.Push())
	p.Question("Push")
	p.Stop()
	p.Start()
	p.Press("Push")
	ends(phone.Tapped, "push")
}

// A question is sent again if the reply to it is lost, and the copy comes after a quick tap.
func TestTapOnAQuestionWhoseReceiptWasLost(t *testing.T) {
	p := start(t)
	c, l := throughLine(t, p, phone.Run{})
	tapped := make(chan struct{})
	l.set(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost || l.count("POST") > 1 {
			return refuseStreams(w, r)
		}
		l.forward(httptest.NewRecorder(), r)
		<-tapped
		w.WriteHeader(http.StatusGatewayTimeout)
		return true
	})
	q := phonetest.Push()
	q.Timeout = 3 * time.Second
	ends := phonetest.Expect(t, c, q)
	p.Press("Push")
	close(tapped)
	ends(phone.Tapped, "push")
}

// mute answers each of the first n streams with a greeting, and then with nothing.
func mute(n int32) func(http.ResponseWriter, *http.Request) bool {
	var streams atomic.Int32
	return func(w http.ResponseWriter, r *http.Request) bool {
		if !isStream(r) || streams.Add(1) > n {
			return false
		}
		fmt.Fprintln(w, `{"id":"greeting","time":1,"event":"open"}`)
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		return true
	}
}

func TestStreamWithoutKeepalivesIsReplaced(t *testing.T) {
	p := start(t)
	c, l := throughLine(t, p, phone.Run{})
	c.pace.idle = 300 * time.Millisecond
	l.set(mute(1))
	ends := phonetest.Expect(t, c, phonetest.Push())
	p.Press("Push")
	ends(phone.Tapped, "push")
}

func TestTapBehindADeadStreamIsFoundAtTheDeadline(t *testing.T) {
	testenv.MoveClock(t, 0)
	p := start(t)
	c, l := throughLine(t, p, phone.Run{})
	l.set(mute(1000))
	ends := phonetest.Expect(t, c, phonetest.Push())
	p.Press("Push")
	testenv.MoveClock(t, time.Hour)
	ends(phone.Tapped, "push")
}

func TestOldWordsAreIgnoredWhenTheServerForgetsTheCursor(t *testing.T) {
	p := start(t)
	c, l := throughLine(t, p, phone.Run{})
	p.Say("old words")
	typedAt := p.Messages(topic)[0].Get("time").Int()
	harness.Eventually(t, "the next second", func() bool { return time.Now().Unix() > typedAt })

	l.set(refuseStreams)
	ends := phonetest.Expect(t, c, phonetest.Push())
	p.Press("Skip")
	l.set(func(_ http.ResponseWriter, r *http.Request) bool {
		if isStream(r) {
			r.URL.RawQuery = "since=AAAAAAAAAAAA"
		}
		return false
	})
	ends(phone.Tapped, "skip")
}

func TestServerWithoutHistoryStillCarriesATap(t *testing.T) {
	p := start(t, `cache-duration: "0"`)
	reader := connect(p.URL, phone.Run{})
	s, err := reader.open(t.Context(), cursor{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.close()
	ends := phonetest.Expect(t, connect(p.URL, phone.Run{}), phonetest.Push())
	s.next()
	p.Tap(gjson.ParseBytes(s.lines.Bytes()), "Push")
	ends(phone.Tapped, "push")
}

func TestOutageIsNotSilence(t *testing.T) {
	testenv.MoveClock(t, 0)
	p := start(t)
	c := connect(p.URL, phone.Run{})
	ends := phonetest.Expect(t, c, phonetest.Push())
	p.Question("Push")
	p.Stop()
	testenv.MoveClock(t, time.Hour)
	during := ends(phone.Outage, "")
	before := phonetest.Expect(t, c, phonetest.Push())(phone.Outage, "")
	notice := c.Notify(t.Context(), phone.Notice{Title: "Lost"})
	for _, reason := range []string{during.Reason, before.Reason, fmt.Sprint(notice), c.Check(t.Context()).Problem} {
		contains(t, reason, "cannot reach 127.0.0.1")
		if strings.Contains(reason, topic) {
			t.Errorf("%q gives the topic away", reason)
		}
	}
}

func TestRateLimitIsWaitedOut(t *testing.T) {
	p := start(t, "visitor-request-limit-burst: 3", "visitor-request-limit-replenish: 1s")
	c, l := throughLine(t, p, phone.Run{})
	c.pace.refill = time.Second
	sent := 0
	for ; l.count("POST") == sent && sent < 100; sent++ {
		notify(t, c, phone.Notice{Title: "Notice"})
	}
	if sent == 100 {
		t.Fatal("the server never refused")
	}
}

func TestSpentBudgetIsAnOutage(t *testing.T) {
	for _, test := range []struct {
		settings []string
		said     string
		tries    int
	}{
		{[]string{"visitor-request-limit-burst: 2", "visitor-request-limit-replenish: 1h"}, "too many requests", 4},
		{[]string{"visitor-request-limit-burst: 60", "visitor-message-daily-limit: 2"}, "daily message quota", 1},
	} {
		c, l := throughLine(t, start(t, test.settings...), phone.Run{})
		notify(t, c, phone.Notice{Title: "First"})
		notify(t, c, phone.Notice{Title: "Second"})
		contains(t, phonetest.Expect(t, c, phonetest.Push())(phone.Outage, "").Reason, test.said)
		equal(t, "tries", l.count("POST")-2, test.tries)
	}
}

func TestWaitingSpendsNoRequests(t *testing.T) {
	c, l := throughLine(t, start(t), phone.Run{})
	q := phonetest.Push()
	q.Timeout = 2 * time.Second
	phonetest.Expect(t, c, q)(phone.TimedOut, "")
	equal(t, "a stream, the question, a last look and the outcome", l.count(""), 4)
}

func TestOtherServersAreNotTakenForNtfy(t *testing.T) {
	var followed atomic.Bool
	for said, handler := range map[string]http.HandlerFunc{
		"not ntfy's": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "<html>Sign in to the hotel's network") },
		"redirects": func(w http.ResponseWriter, r *http.Request) {
			followed.CompareAndSwap(false, r.URL.Path == "/elsewhere")
			http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
		},
	} {
		server := httptest.NewServer(handler)
		defer server.Close()
		c := connect(server.URL, phone.Run{})
		contains(t, phonetest.Expect(t, c, phonetest.Push())(phone.Outage, "").Reason, said)
		contains(t, c.Check(t.Context()).Problem, said)
	}
	equal(t, "followed a redirect", followed.Load(), false)
}

func TestLockedServer(t *testing.T) {
	server := startLocked(t)
	c := server.as(server.runner)

	t.Run("a tap needs no token", func(t *testing.T) {
		question := server.subscribe(t)
		ends := phonetest.Expect(t, c, phonetest.Push())
		asked := question()
		if strings.Contains(asked.Raw, "tk_") || strings.Contains(asked.Raw, "headers") {
			t.Errorf("the question carries credentials: %s", asked.Raw)
		}
		server.Publish(c.TapTopic, "a stranger's words")
		server.Tap(asked, "Push")
		ends(phone.Tapped, "push")
	})
	t.Run("words need the phone's account", func(t *testing.T) {
		question := server.subscribe(t)
		ends := phonetest.Expect(t, c, choices(1))
		question()
		if _, err := server.as(server.person).call(t.Context(), http.MethodPost, "/"+c.SayTopic, []byte("later")); err != nil {
			t.Fatal(err)
		}
		ends(phone.Typed, "later")
	})
	t.Run("a refused token is not tried again", func(t *testing.T) {
		c, l := throughLine(t, server.Phone, phone.Run{})
		c.Token = "tk_" + strings.Repeat("a", 29)
		contains(t, phonetest.Expect(t, c, phonetest.Push())(phone.Outage, "").Reason, "token")
		contains(t, fmt.Sprint(c.Notify(t.Context(), phone.Notice{})), "token")
		contains(t, fmt.Sprint(c.Listen(t.Context(), nil)), "token")
		equal(t, "requests", l.count(""), 3)
	})
	t.Run("a denial is tried once more, and only with a token", func(t *testing.T) {
		c, l := throughLine(t, server.Phone, phone.Run{})
		contains(t, fmt.Sprint(c.Notify(t.Context(), phone.Notice{})), "denies")
		equal(t, "requests without a token", l.count(""), 1)
		c.Token = server.person
		contains(t, fmt.Sprint(c.Notify(t.Context(), phone.Notice{})), "denies")
		equal(t, "requests", l.count(""), 3)
	})
	t.Run("check says who can forge", func(t *testing.T) {
		health := c.Check(t.Context())
		equal(t, "ok", health.OK, true)
		equal(t, "forgeable", health.Forgeable, "no")

		anonymous := server.as("").Check(t.Context())
		equal(t, "ok without a token", anonymous.OK, false)
		contains(t, anonymous.Hint, "questions-tap")

		server.admin(t, "access", "everyone", topic, "read")
		equal(t, "forgeable when strangers may read", c.Check(t.Context()).Forgeable, "yes")
	})
}
