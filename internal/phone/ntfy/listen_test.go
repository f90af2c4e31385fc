package ntfy

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"marchas/e2e/harness"
	"marchas/internal/phone"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/text"
)

// listen returns a function that checks the next event. The text of an outage is left out.
func listen(t *testing.T, c *Channel) func(kind phone.EventKind, words string) phone.Event {
	events, done := make(chan phone.Event, 100), make(chan error)
	go func() { done <- c.Listen(t.Context(), func(e phone.Event) { events <- e }) }()
	t.Cleanup(func() { equal(t, "the listener's end", <-done, nil) })
	return func(kind phone.EventKind, words string) phone.Event {
		t.Helper()
		select {
		case e := <-events:
			if e.Kind != kind || (kind != phone.Down && e.Text != words) {
				t.Fatalf("heard %+v, want %s %q", e, kind, words)
			}
			return e
		case <-time.After(time.Minute):
			t.Fatalf("never heard %s %q", kind, words)
			return phone.Event{}
		}
	}
}

func TestStopOnANoticeReachesAnotherProcessOfThatRunOnly(t *testing.T) {
	p := start(t)
	notify(t, connect(p.URL, phonetest.NewRun("earlier")), phone.Notice{Title: "Earlier"})
	earlier := p.Question("Stop")
	p.Say("before the run")

	run := phonetest.NewRun("this")
	notify(t, connect(p.URL, run), phone.Notice{Title: "Landed"})
	notify(t, connect(p.URL, run), phone.Notice{Title: "Over", NoStop: true})
	hears := listen(t, connect(p.URL, run))
	p.Tap(earlier, "Stop")
	p.Publish(topic+"-tap", "stop")
	p.Say("first")
	hears(phone.Text, "first")
	equal(t, "the notice with the button", p.Press("Stop").Get("title").String(), "Landed")
	hears(phone.Stop, "")
}

func TestStopOnANoticeEndsAnOpenQuestion(t *testing.T) {
	p := start(t)
	run := phonetest.NewRun("run")
	notify(t, connect(p.URL, run), phone.Notice{Title: "Landed"})
	notice := p.Question("Stop")

	q := choices(3)
	ends := phonetest.Expect(t, connect(p.URL, run), q)
	p.Question("Choice 1")
	p.Tap(notice, "Stop")
	ends(phone.Tapped, phone.StopID)

	q = choices(1)
	q.NoStop = true
	ends = phonetest.Expect(t, connect(p.URL, run), q)
	equal(t, "buttons", labels(p.Question("Choice 1")), "Choice 1")
	p.Tap(notice, "Stop")
	p.Press("Choice 1")
	ends(phone.Tapped, "id1")
}

func TestAnAnswerCanBeToldFromSteering(t *testing.T) {
	p := start(t)
	run := phonetest.NewRun("run")
	notify(t, connect(p.URL, run), phone.Notice{Title: "Started"})
	hears := listen(t, connect(p.URL, run))

	ends := phonetest.Expect(t, connect(p.URL, run), choices(1))
	p.Question("Choice 1")
	p.Say("same words")
	answer := ends(phone.Typed, "same words")
	equal(t, "the answer's id", hears(phone.Text, "same words").ID, answer.MessageID)

	p.Say("same words")
	steering := hears(phone.Text, "same words")
	if steering.ID == answer.MessageID {
		t.Error("steering has the answer's id")
	}
	backlog, err := connect(p.URL, run).Backlog(t.Context())
	if want := []phone.Event{{Kind: phone.Text, ID: answer.MessageID, Text: "same words"}, steering}; err != nil || !slices.Equal(backlog, want) {
		t.Errorf("backlog: got %v, %v; want %v", backlog, err, want)
	}
}

func TestListenerReportsAnOutageOnceAndMissesNothing(t *testing.T) {
	for _, anchored := range []bool{true, false} {
		t.Run(fmt.Sprint("after a first message: ", anchored), func(t *testing.T) {
			p := start(t)
			c, l := throughLine(t, p, phonetest.NewRun("run"))
			if anchored {
				notify(t, c, phone.Notice{Title: "Started"})
			}
			l.set(refuseStreams)
			hears := listen(t, c)
			contains(t, hears(phone.Down, "").Text, "502")
			l.set(nil)
			hears(phone.Up, "")
			p.Say("one")
			hears(phone.Text, "one")

			l.set(refuseStreams)
			hears(phone.Down, "")
			p.Say("two")
			l.set(nil)
			hears(phone.Up, "")
			hears(phone.Text, "two")
		})
	}
}

func TestAlarm(t *testing.T) {
	p := start(t)
	arm := func(run string, after time.Duration) {
		t.Helper()
		if err := connect(p.URL, phonetest.NewRun(run)).Arm(t.Context(), after, phone.Notice{Title: run, Priority: phone.High}); err != nil {
			t.Fatal(err)
		}
	}
	arm("postponed", time.Second)
	arm("cancelled", time.Second)
	arm("postponed", time.Hour)
	for _, run := range []string{"cancelled", "never armed"} {
		equal(t, "disarming", connect(p.URL, phonetest.NewRun(run)).Disarm(t.Context()), nil)
	}
	arm("dead", time.Second)
	equal(t, "messages before their time", len(p.Messages(topic)), 0)

	p.Stop()
	p.Start()
	harness.Eventually(t, "the alarm", func() bool { return len(p.Messages(topic)) > 0 })
	all, err := connect(p.URL, phone.Run{}).call(t.Context(), http.MethodGet, "/"+topic+"/json?poll=1&sched=1", nil)
	equal(t, "error", err, nil)
	equal(t, "rung, then pending", gjson.GetBytes(all, `..#(event=="message")#.title`).String(), `["dead","postponed"]`)
	equal(t, "rung", len(p.Messages(topic)), 1)
}

// A server before 2.16 ignores sequence ids, so each postponement would be one more alarm.
func TestAnOldServerGetsNoAlarm(t *testing.T) {
	p := start(t)
	for old, wantPosts := range map[bool]int{false: 2, true: 1} {
		run := phonetest.NewRun(fmt.Sprint("run-", old))
		c, line := throughLine(t, p, run)
		line.set(func(_ http.ResponseWriter, r *http.Request) bool {
			if old {
				body, _ := io.ReadAll(r.Body)
				r.Body = io.NopCloser(strings.NewReader(strings.Replace(string(body), "sequence_id", "unknown", 1)))
			}
			return false
		})
		notify(t, c, phone.Notice{Title: "started"})
		later := connect(c.Server, run)
		equal(t, "arming", later.Arm(t.Context(), time.Hour, phone.Notice{}), nil)
		equal(t, "posts", line.count("POST"), wantPosts)
		messages := p.Messages(topic)
		equal(t, "the run's start", later.start().id, messages[len(messages)-1].Get("id").Str)
	}
}

func FuzzReply(f *testing.F) {
	c := connect("http://127.0.0.1:1", phonetest.NewRun("run"))
	a, _ := c.compose(phonetest.Push())
	a.actions = map[string]phone.Action{"0123456789abcdef0123456789abcdef": {ID: "push"}}
	for _, topic := range []string{c.Topic, c.TapTopic, c.SayTopic} {
		for _, words := range []string{"push", "0123456789abcdef0123456789abcdef", c.stopNonce(), "triggered", `\u001b[2J`} {
			f.Add([]byte(`{"id":"a","time":1,"event":"message","topic":"` + topic + `","message":"` + words + `"}`))
		}
	}
	f.Add([]byte(`{"id":"../x","event":"open"}`))
	f.Fuzz(func(t *testing.T, line []byte) {
		m, ok := parse(line)
		if !ok {
			return
		}
		answer, _ := a.read(m)
		if answer.ActionID == "push" && (m.Topic != c.TapTopic || m.Message != "0123456789abcdef0123456789abcdef") {
			t.Errorf("%s approves", line)
		}
		if answer.Outcome == phone.Typed && (m.Topic == c.TapTopic || answer.Text == "" || answer.Text != text.Plain(answer.Text)) {
			t.Errorf("%s is typed as %q", line, answer.Text)
		}
		if e, ok := c.event(m); ok && e.Kind != phone.Pick && e.ID != answer.MessageID {
			t.Errorf("%s is the event %+v but the answer %+v", line, e, answer)
		}
	})
}
