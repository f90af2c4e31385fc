package hook

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
	"marchas/internal/sys/testenv"
)

const day = 24 * time.Hour

func TestCompaction(t *testing.T) {
	s := newSitting(t)
	s.send("PreCompact", nil)
	s.is(s.start("compact").Raw, "")

	s.typed("marcha lazy")
	s.send("PreCompact", nil)
	s.holds(told(s.start("compact")), "already specified")
	s.is(s.prompted(), "")

	s.send("PreCompact", nil)
	s.holds(s.typed("marcha").Get("band").Str, "repeat /marcha lazy")
	s.holds(s.prompted(), "already specified")
	s.is(s.typed("marcha").Get("band").Str, "gear lazy")
}

// transcript writes a conversation in which text is far from the end, as a line of Claude Code's.
func transcript(t *testing.T, text string) fields {
	t.Helper()
	line, err := json.Marshal(fields{"type": "user", "message": fields{"content": text}})
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "transcript.jsonl")
	testenv.Write(t, path, string(line)+"\n"+strings.Repeat(`{"type":"assistant"}`+"\n", 40_000))
	return fields{"transcript_path": path}
}

func TestAForkInheritsTheLatestChoice(t *testing.T) {
	s := newSitting(t)
	earlier := s.typed("marcha proactive").Get("context.0").Str
	s.typed("marcha lazy")
	s.typed("agent planner")

	fork := s.as("fork")
	fork.with = transcript(t, earlier)
	fork.holds(told(fork.start("fork")), "already specified", "agent planner")
	fork.sends("high", "medium")
	fork.writes("", "deny")
	fork.typed("agent off")
	s.writes("", "deny")

	// Claude Code writes a fork's transcript only after its first prompt.
	late := s.as("late")
	late.start("fork")
	late.with = transcript(t, earlier)
	late.writes("", "deny")

	testenv.Write(t, s.record(), "{")
	orphan := s.as("orphan")
	orphan.with = transcript(t, earlier)
	orphan.start("fork")
	orphan.writes("", "deny")
}

func TestExpiry(t *testing.T) {
	s := newSitting(t)
	posture := s.typed("marcha lazy").Get("context.0").Str
	unshifted, planning, switched := s.as("unshifted"), s.as("planning"), s.as("switched")
	unshifted.start("startup")
	planning.typed("agent planner")
	switched.typed("marcha lazy")

	testenv.MoveClock(t, 29*day)
	s.start("resume")
	s.sends("xhigh", "medium") // use does not prolong it
	switched.typed("agent build")

	testenv.MoveClock(t, 31*day)
	planning.writes("", "deny") // not lifted in the middle of a turn
	s.as("new").start("startup")
	for _, gone := range []*sitting{s, unshifted, planning} {
		if exists(gone.record()) {
			t.Errorf("%s was not pruned", gone.id)
		}
	}
	switched.sends("high", "medium")
	s.holds(planning.start("resume").Get("systemMessage").Str, "restrictions of agent planner have ended")
	planning.writes("", "")

	s.config(`default_gear = "proactive"`)
	s.with = transcript(t, posture)
	s.holds(told(s.start("resume")), "no longer applies")
	s.is(s.prompted(), "")
	s.sends("high", "")
}

func TestManyRecordsArePrunedOnceADay(t *testing.T) {
	s := newSitting(t)
	old := func(id string) string {
		testenv.Write(t, s.as(id).record(), `{"version":1,"gear":"lazy","shifted_at":"2001-01-01T00:00:00Z"}`)
		return s.as(id).record()
	}
	for n := range 60 {
		s.as(fmt.Sprint("live", n)).typed("marcha lazy")
	}
	first := old("first")
	s.start("startup")
	second := old("second")
	s.start("resume")
	if exists(first) || !exists(second) {
		t.Errorf("first is there: %v, second: %v; want only the second", exists(first), exists(second))
	}
	testenv.MoveClock(t, -2*day) // a clock that is set back must not put pruning off
	if s.start("resume"); exists(second) {
		t.Error("the second was not pruned on another day")
	}
	s.as("live7").sends("high", "medium")
}

func TestLegacyRecords(t *testing.T) {
	for content, want := range map[string]string{"lazy": "medium", "\"lazy\"\n": "medium", "\ufeffLAZY\r\n": "medium", "medium": ""} {
		t.Run(content, func(t *testing.T) {
			s := newSitting(t)
			testenv.Write(t, s.record(), content)
			s.sends("high", want)
			testenv.MoveClock(t, 400*day)
			s.as("other").start("startup")
			s.start("resume")
			s.sends("high", want)
			if got := told(s.start("compact")); (got == "") != (want == "") {
				t.Errorf("after a compaction the model is told %q", got)
			}
		})
	}
}

func TestADamagedRecordIsSetAsideAndReported(t *testing.T) {
	s := newSitting(t)
	neighbour := s.as("neighbour")
	neighbour.typed("marcha lazy")
	testenv.Write(t, s.record(), `{"gear": 7`)
	answer := s.send("UserPromptSubmit", fields{"prompt": "hi"})
	s.holds(answer.Get("systemMessage").Str, "damaged", "set aside")
	s.is(answer.Get("decision").Str, "")
	s.writes("", "")
	kept, _ := filepath.Glob(s.record() + ".damaged-*")
	if len(kept) != 1 || testenv.Read(t, kept[0]) != `{"gear": 7` {
		t.Errorf("set aside: %v", kept)
	}
	neighbour.sends("high", "medium")
}

func TestALostRecordKeepsARestrictionUntilThePersonChooses(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"damaged": func(path string) error { return os.WriteFile(path, nil, 0o600) },
		"deleted": os.Remove,
		"emptied": func(path string) error { return os.WriteFile(path, []byte("{}"), 0o600) },
		"legacy":  func(path string) error { return os.WriteFile(path, []byte("lazy"), 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSitting(t)
			s.typed("agent planner")
			if err := spoil(s.record()); err != nil {
				t.Fatal(err)
			}
			s.writes("", "deny")
			s.typed("marcha lazy")
			s.start("resume")
			s.typed("agent nobody")
			s.writes("", "deny")
			s.typed("agent build")
			s.writes("", "")
		})
	}
}

func TestANewerRecordIsLeftAsItIs(t *testing.T) {
	s := newSitting(t)
	s.typed("agent planner")
	const newer = `{"version":99,"gear":["a","list"]}`
	testenv.Write(t, s.record(), newer)
	s.says("marcha lazy", "Nothing changed", "newer marchas")
	s.sends("high", "")
	s.writes("", "deny")
	testenv.MoveClock(t, 90*day)
	s.as("other").start("startup")
	s.is(testenv.Read(t, s.record()), newer)
}

func TestAStateFolderThatCannotBeMadeBlocksNothing(t *testing.T) {
	s := newSitting(t)
	testenv.Write(t, paths.State(), "a file where the folder belongs")
	s.holds(s.start("startup").Get("systemMessage").Str, "can't keep", "XDG_STATE_HOME")
	answer := s.typed("marcha lazy")
	s.holds(answer.Get("text").Str, "Nothing changed")
	s.is(answer.Get("context").Raw+answer.Get("band").Str, "gear medium")
	s.is(s.prompted(), "")
	s.sends("high", "")
	s.writes("", "")
	t.Setenv("MARCHAS_AGENT", "planner")
	s.writes("", "deny")
}

func TestAStuckLockStopsOnlyAChange(t *testing.T) {
	s := newSitting(t)
	s.typed("marcha lazy")
	unlock, err := store.Lock(paths.State("sessions", ".locks", "s.json"), 0)
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	s.sends("high", "medium")
	s.says("marcha proactive", "Nothing changed", "locked", "Try again")
}

func TestTheEndOfARestrictionAtClearIsTold(t *testing.T) {
	s := newSitting(t)
	s.typed("agent planner")
	s.send("SessionEnd", fields{"reason": "clear"})
	t.Setenv("MARCHAS_AGENT", "planner")
	s.holds(s.as("next").start("clear").Get("systemMessage").Str, "planner have ended")
	s.as("next").writes("", "")
	s.is(s.as("third").start("clear").Raw, "")
}

func TestAHeldSubagentOutlastsASwapOfTheConversation(t *testing.T) {
	for reason, source := range map[string]string{"clear": "clear", "resume": "fork"} {
		t.Run(source, func(t *testing.T) {
			s := newSitting(t)
			s.typed("agent planner")
			for _, id := range []string{"early", "late"} {
				s.send("SubagentStart", fields{"agent_id": id})
			}
			s.typed("agent build")
			s.send("SessionEnd", fields{"reason": reason})
			next := s.as("next")
			next.writes("early", "deny")
			next.start(source)
			next.send("SessionLoad", fields{"marks": []string{}, "parent_session_id": s.id})
			next.writes("late", "deny")
			next.writes("", "")
		})
	}
}

func TestAForkThatShiftsBeforeItKnowsItsParentStillInheritsTheAgent(t *testing.T) {
	s := newSitting(t)
	s.typed("marcha proactive")
	instructions := s.typed("agent planner").Get("context.0").Str
	fork := s.as("fork")
	fork.start("fork")
	fork.typed("marcha lazy")
	fork.with = transcript(t, instructions+"[marchas:gear:unheard-of:1]")
	fork.writes("", "deny")
	fork.sends("high", "medium")
}

func TestPruningNeverLiftsARestrictionUnseen(t *testing.T) {
	s := newSitting(t)
	instructions := s.typed("agent planner").Get("context.0").Str
	testenv.MoveClock(t, 31*day)
	s.as("other").start("startup")
	fork := s.as("fork")
	fork.with = transcript(t, instructions)
	fork.holds(fork.start("fork").Get("systemMessage").Str, "planner have ended")
	s.writes("", "deny")
}
