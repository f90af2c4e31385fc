package ntfy

import (
	"encoding/json"
	"errors"
	"sort"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"marchas/internal/phone"
	"marchas/internal/phone/phonetest"
)

// pushSize builds what the server hands to Firebase from a message as the real server stored it.
func pushSize(m gjson.Result) int {
	data := map[string]string{"tags": "", "click": "", "icon": "", "content_type": "", "encoding": ""}
	for _, field := range []string{"id", "time", "event", "topic", "sequence_id", "priority", "title", "message"} {
		data[field] = m.Get(field).String()
	}
	if m.Get("actions").Exists() {
		data["actions"] = m.Get("actions").Raw
	}
	alert := map[string]string{"title": data["title"], "body": data["message"][:min(100, len(data["message"]))]}
	payload := map[string]any{"aps": map[string]any{"mutable-content": 1, "alert": alert}}
	for field, value := range data {
		payload[field] = value
	}
	whole, _ := json.Marshal(map[string]any{
		"topic": topic, "data": data, "android": map[string]string{"priority": "high"}, "apns": map[string]any{"payload": payload},
	})
	return len(whole)
}

func wantAllToArriveWhole(t *testing.T, messages []gjson.Result) {
	t.Helper()
	for _, m := range messages {
		if size := pushSize(m); size > pushLimit {
			t.Errorf("the server would cut this push of %d bytes: %.200s", size, m.Raw)
		}
	}
}

func TestAnApprovalArrivesFirstAndWholeOrNotAtAll(t *testing.T) {
	p := start(t)
	c := connect(p.URL, phonetest.NewRun("run"))
	// All but the first grow in JSON.
	for filler, atLeast := range map[string]int{"x": 900, "<&>": 100, `"\`: 450, "ñ": 900} {
		approval := func(n int) phone.Question {
			q := phonetest.Push()
			q.Title, q.Body, q.Note = strings.Repeat("t", 500), strings.Repeat(filler, n)+"z", strings.Repeat("why ", 200)
			return q
		}
		longest := sort.Search(maxText, func(n int) bool {
			q, err := approval(n + 1).Prepared(maxText)
			if err == nil {
				_, err = c.compose(q)
			}
			return err != nil
		})
		q := approval(longest)
		ends := phonetest.Expect(t, c, q)
		shown := p.Press("Push").Get("message").Str
		ends(phone.Tapped, "push")
		equal(t, "the command comes first", strings.HasPrefix(shown, q.Body), true)
		equal(t, "room for "+filler, len(q.Body) >= atLeast, true)

		sent := len(p.Messages(topic))
		if _, err := c.Ask(t.Context(), approval(longest+1)); !errors.Is(err, phone.ErrTooLong) {
			t.Errorf("got %v", err)
		}
		equal(t, "messages", len(p.Messages(topic)), sent)
	}
	wantAllToArriveWhole(t, p.Messages(topic))
}

func TestALongNoticeGoesOnInASecondMessage(t *testing.T) {
	p := start(t)
	c := connect(p.URL, phonetest.NewRun("run"))
	notify(t, c, phone.Notice{Title: "Report", Body: strings.Repeat("a line of the report\n", 90) + "the end"})
	got := p.Messages(topic)
	equal(t, "buttons", labels(got[0])+"|"+labels(got[1]), "|Stop")
	contains(t, got[0].Get("message").Str, "the end")
	equal(t, "lines", strings.Count(got[0].Get("message").Str+got[1].Get("message").Str, "a line of the report"), 90)

	notify(t, c, phone.Notice{Body: strings.Repeat("ñ<", 50_000)})
	wantAllToArriveWhole(t, p.Messages(topic))
}

func TestASpentQuotaFailsTheCheck(t *testing.T) {
	c := connect(start(t, "visitor-request-limit-burst: 60", "visitor-message-daily-limit: 2").URL, phone.Run{})
	for _, want := range []int{1, 0} {
		notify(t, c, phone.Notice{})
		health := c.Check(t.Context())
		equal(t, "messages left", *health.Remaining, want)
		equal(t, "ok", health.OK, want > 0)
	}
}
