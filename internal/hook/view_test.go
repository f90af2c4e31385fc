package hook

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"marchas/internal/sys/testenv"
)

// An adapter draws the last band that it was given, so every event that changes the band must carry it.
// PreCompact is the exception: it would call the posture lost while its restoration is on the way.
func TestTheBandIsNeverStale(t *testing.T) {
	type sent struct {
		name string
		more fields
	}
	command := func(name, args string) sent { return sent{"Command", fields{"command": name, "args": args}} }
	events := []sent{
		command("marcha", "lazy"), command("marcha", "proactive"), command("agent", "planner"), command("agent", "off"),
		command("effort", "high"), command("effort", ""), command("model", "sonnet"),
		{"Command", fields{"command": "effort", "args": "max", "pending": true}},
		{"CommandOutput", fields{"text": "Set effort level to max"}},
		{"CommandOutput", fields{"text": "Cancelled"}},
		{"TurnStep", fields{"model": "claude-opus-5-6", "effort": "high"}},
		{"UserPromptSubmit", fields{"prompt": "hello"}},
		{"PreToolUse", fields{"tool_name": "Read"}},
		{"Attachment", fields{"type": "ultra_effort_enter"}},
		{"SessionStart", fields{"source": "compact"}},
	}
	machine, sessions := newSitting(t), 0
	testenv.SeedRapid(t)
	machine.with["adapter"] = true
	rapid.Check(t, func(t *rapid.T) {
		sessions++
		s := machine.as(fmt.Sprint("s", sessions))
		drawn := s.start("startup").Get("view.band").Raw
		for _, next := range rapid.SliceOfN(rapid.SampledFrom(events), 1, 12).Draw(t, "events") {
			if band := s.send(next.name, next.more).Get("view.band"); band.Exists() {
				drawn = band.Raw
			}
			if want := s.send("Refresh", nil).Get("view.band").Raw; drawn != want {
				t.Fatalf("after %v the band is %s, want %s", next, drawn, want)
			}
		}
	})
}
