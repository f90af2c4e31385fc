package ntfy

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"marchas/internal/phone"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/testenv"
)

func TestTapIsAnsweredAndAcknowledged(t *testing.T) {
	p := start(t)
	ends := phonetest.Expect(t, connect(p.URL, phone.Run{}), phonetest.Push())
	asked := p.Press("Skip")
	ends(phone.Tapped, "skip")

	equal(t, "labels", labels(asked), "Push,Skip")
	equal(t, "text", asked.Get("message").String(), "git push origin main")
	equal(t, "priority", asked.Get("priority").Int(), 4)
	screen := p.Screen()
	equal(t, "messages left", len(screen), 1)
	contains(t, screen[0].Get("message").String(), "Answered: Skip")
	equal(t, "buttons left", labels(screen[0]), "")
}

func TestEachButtonHasItsOwnNonceInItsBody(t *testing.T) {
	p := start(t)
	c := connect(p.URL, phonetest.NewRun("run"))
	seen := map[string]bool{}
	for range 2 {
		ends := phonetest.Expect(t, c, phonetest.Push())
		for _, button := range p.Press("Skip").Get("actions").Array() {
			nonce := button.Get("body").String()
			if len(nonce) != 32 || seen[nonce] || button.Get("url").String() != p.URL+"/questions-tap" || button.Get("method").String() != "POST" {
				t.Errorf("bad or repeated button %s", button.Raw)
			}
			seen[nonce] = true
		}
		ends(phone.Tapped, "skip")
	}
	equal(t, "nonces", len(seen), 6)
}

func TestFirstTapWins(t *testing.T) {
	p := start(t)
	c, l := throughLine(t, p, phone.Run{})
	l.set(refuseStreams) // so that all the taps are there before any is read
	ends := phonetest.Expect(t, c, phonetest.Push())
	asked := p.Press("Skip")
	p.Tap(asked, "Push")
	p.Tap(asked, "Push")
	l.set(nil)
	ends(phone.Tapped, "skip")
}

func TestOnlyAFreshNonceOnTheTapTopicIsATap(t *testing.T) {
	testenv.MoveClock(t, 0)
	p := start(t)
	c := connect(p.URL, phone.Run{})
	ends := phonetest.Expect(t, c, phonetest.Push())
	old := p.Press("Push")
	ends(phone.Tapped, "push")
	p.Say("typed before the question")

	ends = phonetest.Expect(t, c, phonetest.Push())
	nonce := p.Question("Push").Get("actions.0.body").String()
	p.Tap(old, "Push")
	for _, body := range []string{"push", "Push", "", newNonce(), nonce[:31], nonce + "0", strings.ToUpper(nonce) + "!", `{"actionId":"push"}`} {
		p.Publish(c.TapTopic, body)
	}
	p.Publish(c.SayTopic, nonce)
	p.Publish(c.Topic, nonce)
	p.Publish(c.SayTopic, "")
	notify(t, c, phone.Notice{Title: "Another program's", Body: "push"})
	testenv.MoveClock(t, phone.DefaultTimeout)
	ends(phone.TimedOut, "")
	contains(t, p.WaitMessage(topic, "No answer in time").Get("message").String(), "git push")
}

func TestTypedWordsAnswerButNeverTap(t *testing.T) {
	p := start(t)
	c := connect(p.URL, phone.Run{})

	q := choices(2)
	q.Placeholder = "a module"
	ends := phonetest.Expect(t, c, q)
	_, invited, _ := strings.Cut(p.Question("Choice 1").Get("message").String(), "(a module) at "+p.URL+"/")
	p.Publish(invited, "solo el módulo de pagos\n\x1b[2J")
	ends(phone.Typed, `solo el módulo de pagos`+"\n"+`\x1b[2J`)

	ends = phonetest.Expect(t, c, phonetest.Push())
	p.Question("Push")
	p.Say("push")
	if answer := ends(phone.Typed, "push"); answer.ActionID != "" {
		t.Errorf("words became the tap %q", answer.ActionID)
	}
	p.WaitMessage(topic, "Not approved")
}

func TestFurtherChoicesGoInFurtherMessages(t *testing.T) {
	p := start(t)
	for _, test := range []struct {
		choices int
		run     phone.Run
		want    string
	}{
		{3, phone.Run{}, "1,2,3"},
		{4, phone.Run{}, "4|1,2,3"},
		{10, phone.Run{}, "10|7,8,9|4,5,6|1,2,3"},
		{2, phonetest.NewRun("run"), "1,2,Stop"},
		{3, phonetest.NewRun("run"), "1,2,3"},
		{4, phonetest.NewRun("run"), "4,Stop|1,2,3"},
	} {
		last := fmt.Sprint("Choice ", test.choices)
		ends := phonetest.Expect(t, connect(p.URL, test.run), choices(test.choices))
		p.Question("Choice 1")
		equal(t, "buttons", buttons(p.Screen()), test.want)
		p.Press(last)
		ends(phone.Tapped, fmt.Sprint("id", test.choices))
		equal(t, "buttons after the answer", buttons(p.Screen()), "")
	}
}

func buttons(screen []gjson.Result) string {
	var rows []string
	for _, message := range screen {
		if row := labels(message); row != "" {
			rows = append(rows, strings.ReplaceAll(row, "Choice ", ""))
		}
	}
	return strings.Join(rows, "|")
}

func TestCancellingWithdrawsTheQuestion(t *testing.T) {
	p := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	wait := phonetest.Begin(ctx, t, connect(p.URL, phone.Run{}), choices(5))
	p.Question("Choice 1")
	cancel()
	if answer, err := wait(); !errors.Is(err, context.Canceled) || answer != (phone.Answer{}) {
		t.Fatalf("got %+v, %v", answer, err)
	}
	equal(t, "messages left", len(p.Screen()), 0)
}

func TestTheClockEndsTheWaitWhicheverWayItJumps(t *testing.T) {
	testenv.MoveClock(t, 0)
	p := start(t)
	c := connect(p.URL, phone.Run{})

	q := phonetest.Push()
	q.Timeout = 24 * time.Hour
	ends := phonetest.Expect(t, c, q)
	p.Question("Push")
	testenv.MoveClock(t, phone.MaxTimeout)
	ends(phone.TimedOut, "")

	q.Timeout = 2 * time.Second
	ends = phonetest.Expect(t, c, q)
	p.Question("Push")
	testenv.MoveClock(t, -time.Hour)
	ends(phone.TimedOut, "")
}

func TestNoticesStayText(t *testing.T) {
	p := start(t)
	c := connect(p.URL, phone.Run{})
	notify(t, c, phone.Notice{Title: "one\r\nX-Priority: 5\n\x1b[31mtwo", Body: "=?UTF-8?B?aGk=?="})
	notify(t, c, phone.Notice{Title: "Only a title", Priority: phone.Low})
	notify(t, c, phone.Notice{Body: "Blocked", Priority: phone.High})
	notify(t, c, phone.Notice{Body: "Fire", Priority: phone.Urgent})

	got := p.Messages(topic)
	equal(t, "title", got[0].Get("title").String(), `one X-Priority: 5 \x1b[31mtwo`)
	equal(t, "body", got[0].Get("message").String(), "=?UTF-8?B?aGk=?=")
	equal(t, "empty body", got[1].Get("message").String(), "Only a title")
	for i, want := range []int64{3, 2, 4, 5} {
		equal(t, "priority", got[i].Get("priority").Int(), want)
		equal(t, "buttons outside a run", labels(got[i]), "")
	}
}

func TestAnEncodedWordStaysText(t *testing.T) {
	const word = `=?UTF-8?B?aGk=?= "ñ"`
	p := start(t)
	ends := phonetest.Expect(t, connect(p.URL, phone.Run{}), phone.Question{Title: word, Actions: []phone.Action{{ID: "a", Label: word}}})
	equal(t, "title", p.Press(word).Get("title").Str, word)
	ends(phone.Tapped, "a")
}
