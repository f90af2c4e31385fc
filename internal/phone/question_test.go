package phone

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"marchas/internal/sys/text"
)

func TestResult(t *testing.T) {
	for _, test := range []struct {
		answer         Answer
		fallback, want string
	}{
		{Answer{Outcome: Tapped, ActionID: "go"}, "skip", `{"actionId":"go","timedOut":false}`},
		{Answer{Outcome: Typed, Text: "go"}, "skip", `{"value":"go","timedOut":false}`},
		{Answer{Outcome: TimedOut}, "skip", `{"actionId":"skip","timedOut":true}`},
		{Answer{Outcome: TimedOut}, "", `{"timedOut":true}`},
		{Answer{Outcome: Dismissed}, "skip", `{"timedOut":false,"dismissed":true,"fallback":"skip"}`},
		{Unreachable(errors.New("down")), "skip", `{"timedOut":false,"outage":true,"fallback":"skip","error":"down"}`},
	} {
		if got, _ := json.Marshal(test.answer.Result(test.fallback)); string(got) != test.want {
			t.Errorf("%+v: got %s, want %s", test.answer, got, test.want)
		}
	}
}

func TestInvalidQuestions(t *testing.T) {
	for said, q := range map[string]Question{
		"at most 10":  {Actions: make([]Action, 11)},
		"negative":    {Timeout: -1},
		"action 1":    {Actions: []Action{{Label: "No id"}}},
		"action 2":    {Actions: []Action{{ID: "a"}, {ID: "b\nc"}}},
		"1 to 64":     {Actions: []Action{{ID: strings.Repeat("a", 65)}}},
		"two actions": {Actions: []Action{{ID: "a"}, {ID: "a"}}},
		"style":       {Actions: []Action{{ID: "a", Style: "red"}}},
		"too long":    {Whole: true, Body: strings.Repeat("\x1b", 30)},
	} {
		if _, err := q.Prepared(100); !strings.Contains(fmt.Sprint(err), said) {
			t.Errorf("got %v, want an error that says %q", err, said)
		}
	}
}

func TestApprovalHidesNothing(t *testing.T) {
	q, err := Question{Whole: true, Body: "rm -rf ~\rls \u202egnp.x"}.Prepared(100)
	if want := `rm -rf ~\rls \u202egnp.x`; err != nil || q.Body != want {
		t.Errorf("got %q, %v; want %q", q.Body, err, want)
	}
}

func FuzzPrepared(f *testing.F) {
	f.Add("two\nlines", strings.Repeat("ñ", 99), "Stop", "Stop")
	f.Add(strings.Repeat("🔐", 99), "\xff\x1b[2J", strings.Repeat("é", 99), strings.Repeat("é", 98))
	f.Add("", "", "", "a")
	f.Fuzz(func(t *testing.T, title, body, first, second string) {
		q, err := Question{Title: title, Body: body, Actions: []Action{{ID: "a", Label: first}, {ID: "b", Label: second}}}.Prepared(100)
		if err != nil {
			t.Fatal(err)
		}
		fits := func(s string, limit int) bool { return len(s) <= limit && utf8.ValidString(s) && s == text.Plain(s) }
		if !fits(q.Title, maxTitle) || q.Title == "" || strings.Contains(q.Title, "\n") || !fits(q.Body, 100) {
			t.Errorf("title %q, body %q", q.Title, q.Body)
		}
		labels := map[string]bool{}
		for _, a := range q.WithStop() {
			labels[a.Label] = a.Label != "" && fits(a.Label, maxLabel)
			if !labels[a.Label] {
				t.Errorf("label %q", a.Label)
			}
		}
		if len(labels) != 3 {
			t.Errorf("labels %v", labels)
		}
	})
}
