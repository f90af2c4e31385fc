package hook

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"marchas/internal/hook/event"
	"marchas/internal/hook/module"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

// inRunningHost makes the events those of a Claude Code whose process exists.
func (s *sitting) inRunningHost() {
	s.inClaudeCode()
	s.t.Setenv("CLAUDE_PID", strconv.Itoa(os.Getpid()))
}

func moduleNotes(t testing.TB, pattern string) []string {
	t.Helper()
	notes, _ := filepath.Glob(paths.State("modules-v1", pattern))
	if len(notes) == 0 {
		t.Fatalf("no note matches %s", pattern)
	}
	return notes
}

// wantModule checks what a command hook takes its host to have.
func wantModule(t *testing.T, loaded, managed bool) {
	t.Helper()
	ev, err := event.Parse([]byte(`{"hook_event_name":"Stop","session_id":"any"}`), os.Getenv)
	if err != nil {
		t.Fatal(err)
	}
	if got := ev.Shared(); got.HasAdapter != loaded || got.HooksOnly == loaded || got.Managed != managed {
		t.Errorf("module %v, hooks only %v, managed %v; want module %v, managed %v", got.HasAdapter, got.HooksOnly, got.Managed, loaded, managed)
	}
}

func TestCommandHooksLearnOfTheModuleFromANote(t *testing.T) {
	for _, name := range []string{"ModuleStart", "SessionLoad", "Refresh", "TurnStart"} {
		t.Run(name, func(t *testing.T) {
			s := newSitting(t)
			s.inRunningHost()
			wantModule(t, false, false)
			for _, managed := range []bool{false, true} {
				s.is(s.send(name, fields{"adapter": true, "managed": managed}).Get("announce").Raw, "")
				wantModule(t, true, managed)
			}

			t.Setenv("CLAUDE_PID", strconv.Itoa(os.Getppid())) // a host that this one has started
			wantModule(t, false, false)
		})
	}
}

func TestANoteIsNotThatOfALaterHostWithTheSameID(t *testing.T) {
	s := newSitting(t)
	s.inRunningHost()
	s.send("ModuleStart", fields{"adapter": true})
	note := moduleNotes(t, "*")[0]
	if err := os.Rename(note, note+"0"); err != nil { // another time of start
		t.Fatal(err)
	}
	wantModule(t, false, false)
}

func TestTheModuleIsToldWhenNoNoteCanBeLeft(t *testing.T) {
	s := newSitting(t)
	s.inRunningHost()
	testenv.Write(t, paths.State("modules-v1"), "a file in the folder's place")
	s.is(s.send("ModuleStart", fields{"adapter": true}).Raw, `{"announce":true}`)
	wantModule(t, false, false)
	t.Setenv("MARCHAS_MODULE", os.Getenv("CLAUDE_PID"))
	wantModule(t, true, false)
}

func TestAModuleThatAnnouncedItselfEarlyIsStillKnownToBeManaged(t *testing.T) {
	s := newSitting(t)
	s.inRunningHost()
	t.Setenv("MARCHAS_MODULE", os.Getenv("CLAUDE_PID"))
	s.send("SessionLoad", fields{"adapter": true, "managed": true})
	wantModule(t, true, true)
}

func TestTheModelsShellLeavesNoNote(t *testing.T) {
	s := newSitting(t)
	s.inRunningHost()
	t.Setenv("CLAUDECODE", "1")
	t.Setenv("CLAUDE_CODE_SESSION_ID", s.id)
	t.Setenv("CLAUDE_PLUGIN_ROOT", "")
	s.send("TurnStart", fields{"adapter": true})
	s.inRunningHost()
	wantModule(t, false, false)
}

func TestOnlyTheOldNotesOfEndedHostsArePruned(t *testing.T) {
	s := newSitting(t)
	s.inRunningHost()
	s.send("TurnStart", fields{"adapter": true})
	testenv.Write(t, paths.State("modules-v1", "999999999.1"), "")
	for _, c := range []struct{ days, kept int }{{6, 3}, {8, 2}} {
		module.Prune(time.Now().AddDate(0, 0, c.days))
		if notes := moduleNotes(t, "*"); len(notes) != c.kept {
			t.Errorf("after %d days, want %d notes: %v", c.days, c.kept, notes)
		}
	}
	wantModule(t, true, false)
}
