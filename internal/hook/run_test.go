package hook

import (
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

// beginRun puts the session in a run at the given stage, with one untracked file that predates it.
func (s *sitting) beginRun(stage auto.Stage) {
	s.t.Helper()
	s.projectFile("mine.txt", "the person's")
	run := auto.New("run", s.id, s.cwd, s.cwd, time.Now(), time.Hour)
	run.Stage, run.Untracked = stage, []string{"mine.txt"}
	if err := ledger.Create(run, run.Untracked); err != nil {
		s.t.Fatal(err)
	}
}

func TestARunStopsWhatIsOutwardOrLosesWork(t *testing.T) {
	s := newSitting(t)
	s.beginRun(auto.Working)
	for command, want := range map[string]string{
		"go test ./...": "", "echo git push": "", "touch new.txt": "",
		"git push": "deny", "direnv exec . git push": "deny", "rm mine.txt": "deny", "vx ship": "deny",
	} {
		s.runs(command, want)
	}
	s.uses("AskUserQuestion", "deny")
	s.uses("mcp__marchas__hwip_ask", "allow")

	decision, _ := s.ruling("Bash", fields{"command": "git push"}, fields{"agent_id": "helper"})
	s.is(decision, "deny")
	s.as("other").runs("git push", "")
}

func TestARunOnlyReadsUntilThePersonTapsStart(t *testing.T) {
	s := newSitting(t)
	s.beginRun(auto.Opening)
	s.runs("git log", "")
	s.runs("touch new.txt", "deny")
	s.writes("", "deny")
}

func TestARunThatCannotBeReadLetsNoToolRun(t *testing.T) {
	s := newSitting(t)
	s.beginRun(auto.Working)
	testenv.Write(t, paths.State("runs", s.id+".json"), `{"version":1,"stage":`)
	decision, reason := s.ruling("Bash", fields{"command": "ls"}, nil)
	s.is(decision, "deny")
	s.holds(reason, "/hwip-auto stop")
}
