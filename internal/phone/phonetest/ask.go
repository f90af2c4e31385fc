package phonetest

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"marchas/internal/phone"
)

// Begin asks a real channel in the background, so that the test can play the
// phone. The function that it returns waits for the end of the question.
func Begin(ctx context.Context, t testing.TB, channel phone.Channel, q phone.Question) func() (phone.Answer, error) {
	var answer phone.Answer
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		answer, err = channel.Ask(ctx, q)
	}()
	t.Cleanup(func() { <-done })
	return func() (phone.Answer, error) {
		t.Helper()
		select {
		case <-done:
			return answer, err
		case <-time.After(time.Minute):
			t.Fatalf("the question %q is still open", q.Title)
			return phone.Answer{}, nil
		}
	}
}

// Expect is [Begin] for a question that must end in an answer. The function that
// it returns checks the outcome, and the action or the words, if there are any.
func Expect(t testing.TB, channel phone.Channel, q phone.Question) func(outcome phone.Outcome, said string) phone.Answer {
	wait := Begin(t.Context(), t, channel, q)
	return func(outcome phone.Outcome, said string) phone.Answer {
		t.Helper()
		answer, err := wait()
		if err != nil || answer.Outcome != outcome || answer.ActionID+answer.Text != said {
			t.Fatalf("got %+v, %v; want %s %q", answer, err, outcome, said)
		}
		return answer
	}
}

// Push is an approval, with the buttons Push and Skip.
func Push() phone.Question {
	return phone.Question{
		Title: "Push?", Body: "git push origin main", Whole: true,
		Actions: []phone.Action{{ID: "push", Label: "Push", Style: phone.Danger}, {ID: "skip", Label: "Skip"}},
	}
}

// NewRun returns a run whose memo is in memory.
func NewRun(id string) phone.Run { return phone.Run{ID: id, Memo: &memo{}} }

type memo struct{ value atomic.Pointer[string] }

func (m *memo) Recall() (string, error) {
	if value := m.value.Load(); value != nil {
		return *value, nil
	}
	return "", nil
}

func (m *memo) Fix(value string) (string, error) {
	m.value.CompareAndSwap(nil, &value)
	return m.Recall()
}
