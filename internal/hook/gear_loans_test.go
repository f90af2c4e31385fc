package hook

import (
	"strings"
	"testing"

	"marchas/internal/auto"
)

func (s *sitting) enters(prompt string) string {
	s.t.Helper()
	return told(s.send("UserPromptSubmit", fields{"prompt": prompt}))
}

func TestOnePromptsGearReturnsHoweverTheTurnEnds(t *testing.T) {
	for _, end := range []string{"TurnEnd", "Interrupt", "SessionLoad", "SessionStart"} {
		s := newSitting(t)
		s.with["adapter"] = true
		s.typed("marcha lazy")
		s.typed("effort high")
		s.is(s.typed("marcha Proactive:  why does\nthis  deadlock?").Get("submit").Str, "why does\nthis  deadlock?")
		s.sends("high", "") // a turn that is under way keeps its gear
		s.holds(s.enters("why does\nthis  deadlock?"), "Gear: proactive for this prompt", "Look beyond")
		s.is(told(s.send("TurnStart", fields{"text": "why does\nthis  deadlock?"})), "")
		s.enters("a word in between")
		s.send("TurnEnd", fields{"agent_id": "a"})
		s.sends("high", "xhigh")

		s.is(s.send(end, fields{"source": "resume"}).Get("view.band.0.text").Str, "gear lazy")
		s.holds(s.enters("next"), "Gear: lazy,")
		s.sends("high", "") // the effort set by hand holds again
	}
}

func TestEachWaitingPromptGetsItsOwnGear(t *testing.T) {
	s := newSitting(t)
	s.with["adapter"] = true
	s.typed("marcha eco another hook refuses this")
	for _, args := range []string{"lazy one thing", "proactive " + strings.Repeat("long ", 500)} {
		s.send("Command", fields{"command": "marcha", "args": args, "busy": true})
	}
	for _, turn := range []struct{ text, effort string }{
		{"typed before them", ""},
		{"one thing", "medium"},
		{strings.Repeat("long ", 40), "xhigh"},
		{"one thing", ""},
		{"another hook refuses this", ""},
	} {
		s.send("TurnStart", fields{"text": turn.text})
		s.sends("high", turn.effort)
		s.send("TurnEnd", nil)
	}
}

func TestAShiftEndsOnePromptsGear(t *testing.T) {
	s := newSitting(t)
	s.with["adapter"] = true
	s.typed("marcha proactive think")
	s.enters("think")
	s.typed("marcha lazy")
	s.sends("high", "medium")
	s.send("TurnEnd", nil)
	s.sends("high", "medium")
}

func TestAPromptThatGetsNoGearIsGivenBack(t *testing.T) {
	s := newSitting(t)
	for _, refused := range []fields{{"args": "turbo my words"}, {"args": "proactive my words", "origin": "plugin"}} {
		refused["command"] = "marcha"
		answer := s.send("Command", refused)
		s.holds(answer.Get("text").Str, "not sent:\nmy words")
		s.is(answer.Get("submit").Str, "")
	}
	s.holds(s.send("UserPromptSubmit", fields{"prompt": "/marcha proactive my words"}).Get("reason").Str, "Nothing changed", "\nmy words")
	s.says("marcha proactive /review my words", "Nothing changed", "\n/review my words")
	s.enters("/review my words")
	s.sends("high", "")
	s.is(s.typed("marcha proactive /etc/hosts is odd").Get("submit").Str, "/etc/hosts is odd")
}

func TestOnePromptDoesNotWaitForAWholeRun(t *testing.T) {
	s := newSitting(t)
	s.with["adapter"] = true
	s.beginRun(auto.Working)
	answer := s.send("Command", fields{"command": "marcha", "args": "proactive my words", "busy": true})
	s.holds(answer.Get("text").Str, "Escape", "not sent:\nmy words")
	s.is(answer.Get("submit").Str, "")
	s.is(s.typed("marcha proactive my words").Get("submit").Str, "my words")
}
