package hook

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"marchas/internal/auto"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/host/tool"
)

// crashOn answers an event whose handling panics after everything has been decided.
func (s *sitting) crashOn(name, more string) event.Answer {
	s.t.Helper()
	ev, err := event.Parse(fmt.Appendf(nil, `{"hook_event_name":%q,"session_id":%q,"cwd":%q,%s}`, name, s.id, s.cwd, more), os.Getenv)
	if err != nil {
		s.t.Fatal(err)
	}
	d := newDecision(ev.Shared())
	d.Effects = []decision.Effect{func(*event.Answer) { panic("a bug") }}
	return handle(d, ev)
}

func TestACrashRefusesTheCallsOfARestrictedSessionOnly(t *testing.T) {
	free := newSitting(t)
	planning, running := free.as("planning"), free.as("running")
	planning.typed("agent planner")
	running.beginRun(auto.Working)

	for s, want := range map[*sitting]tool.Decision{free: tool.Pass, planning: tool.Deny, running: tool.Deny} {
		answer := s.crashOn("PreToolUse", `"tool_name":"Read","tool_input":{"file_path":"a"}`)
		if answer.Ruling.Decision != want {
			t.Errorf("session %s: got %+v", s.id, answer.Ruling)
		}
		s.holds(answer.Ruling.Reason+strings.Join(answer.Notices, ""), "marchas failed", "a bug")
	}
}

func TestACrashLeavesARequestAsItWas(t *testing.T) {
	s := newSitting(t)
	s.typed("marcha lazy")
	answer := s.crashOn("TurnStep", `"model":"m","effort":"high"`)
	if answer.Effort != "" || len(answer.Notices) != 1 {
		t.Errorf("want no effort and one notice, got %+v", answer)
	}
	s.sends("high", "medium")
}
