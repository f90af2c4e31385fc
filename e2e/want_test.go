package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

// The assertions and steps that tests of several topics share.

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("want %q in:\n%s", part, text[max(0, len(text)-3000):])
		}
	}
}

func wantTimes(t *testing.T, text, part string, times int) {
	t.Helper()
	if got := strings.Count(text, part); got != times {
		t.Fatalf("%q is there %d times, want %d", part, got, times)
	}
}

// wantEffort sends a prompt and checks the effort with which it left.
func wantEffort(t *testing.T, w *harness.World, s harness.Session, prompt, effort string) *fakeapi.Request {
	t.Helper()
	s.Send(prompt)
	request := w.API.Last()
	wantText(t, request.Tail(), prompt)
	if got := request.Effort(); got != effort {
		t.Fatalf("%q left at %q, want %q", prompt, got, effort)
	}
	return request
}

func wantNoFile(t *testing.T, w *harness.World, names ...string) {
	t.Helper()
	for _, name := range names {
		if w.Exists(name) {
			t.Fatalf("%s was written", name)
		}
	}
}

// tryTool has the model make one call, and returns what it was told.
func tryTool(t *testing.T, w *harness.World, s harness.Session, call fakeapi.Reply) fakeapi.ToolResult {
	t.Helper()
	prompt := fmt.Sprintf("attempt %d.", len(w.API.Requests()))
	w.API.Script(prompt, call, fakeapi.Say("tried"))
	s.Send(prompt)
	return w.API.Last().LastResult()
}

// answerPrompt presses a key at a permission prompt, which ignores those that come too soon after it opens.
func answerPrompt(s *harness.TUI, key string) {
	const question = " to proceed?" // of a call, or of a plan
	s.WaitFor(question)
	var pressed time.Time
	s.WaitUntil("the prompt to close", func(screen string) bool {
		open := strings.Contains(screen, question)
		if open && time.Since(pressed) > 3*time.Second {
			s.Key(key)
			pressed = time.Now()
		}
		return !open
	})
}
