package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

// The README's day, from an empty home to a merged pull request, in each host's TUI.
func TestOneWholeDay(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		y := newShipyard(t, string(host), map[string]string{
			"value.txt": "start\n", ".marchas.toml": "[verify]\ntest = ['! grep bad value.txt']\n",
		})
		w := y.World
		w.AddPath(w.Path("~/.local/bin"))
		wantText(t, w.Must("marchas-hook", "install"), "registered", "/marcha lazy")
		phone := w.Phone()
		installed := harness.Options{NoPlugin: true}

		// Plan under F5, build under F6 in lazy, and shift up.
		s := w.TUI(host, installed)
		s.WaitFor("gear medium")
		s.Key("F5")
		s.WaitFor("agent planner · read-only")
		wantText(t, tryTool(t, w, s, host.Bash("echo plan > notes.txt")).Text, "read-only")
		s.Key("F6")
		s.WaitFor("Active agent: build")
		s.Submit("/marcha lazy")
		s.WaitFor("gear lazy")
		tryTool(t, w, s, host.Bash("echo built > notes.txt && git add notes.txt && git commit -qm 'Add notes' && git push -q"))
		wantText(t, w.Git("log", "-1", "--format=%s", "origin/main"), "Add notes")
		wantEffort(t, w, s, "cheaply", "medium")
		s.Submit("/marcha proactive")
		s.WaitFor("gear proactive")
		wantEffort(t, w, s, "deeply", "xhigh")

		// Compact, rewind and resume.
		s.Submit("/compact")
		s.WaitFor("ompacted")
		s.WaitIdle()
		wantEffort(t, w, s, "compacted", "xhigh")
		wantEffort(t, w, s, "a wrong turn", "xhigh")
		rewindTo(s, host, "a wrong turn")
		wantEffort(t, w, s, "rewound", "xhigh")
		installed.Resume = s.ID()
		s.Close()
		s = w.TUI(host, installed)
		s.WaitFor("gear proactive")
		resumed := wantEffort(t, w, s, "resumed", "xhigh")
		wantTimes(t, resumed.Text(), proactivePosture, 1)
		wantTimes(t, resumed.Text(), "a wrong turn", 0)

		// Work alone in a camp, steered from the phone.
		camp := w.Must("vx", "camp", "fix-value", "--harness", string(host))
		w.Trust(camp)
		runTool := func(name string, input fakeapi.Input) fakeapi.Reply {
			return fakeapi.Use(harness.Pick(host, "mcp__marchas__hwip_", "hwip_")+name, input)
		}
		w.API.Script("Task: fix the value",
			runTool("start", fakeapi.Input{"plan": "Make it good."}),
			runTool("unit", fakeapi.Input{"title": "make it good"}),
			host.Bash("echo good > value.txt"),
			runTool("commit", fakeapi.Input{"message": "fix: make the value good"}),
			runTool("finish", fakeapi.Input{}),
			fakeapi.Say("That was the run."))
		alone := w.TUI(host, harness.Options{NoPlugin: true, Dir: camp})
		alone.Submit("/marcha lazy")
		alone.WaitFor("gear lazy")
		alone.Submit("/hwip-auto 30m fix the value")
		phone.Question("Start")
		alone.WaitFor("will wait until you shift up")
		phone.Press("Start")
		phone.Press("Done")
		alone.WaitFor("That was the run.")
		alone.WaitIdle()
		wantTimes(t, w.API.Last().Text(), "will wait until you shift up", 0)
		wantText(t, w.Read(filepath.Join(camp, "value.txt")), "good")
		alone.Close()

		// Ship, land and strike.
		w.API.Script(shipReviewer, y.verdict("fix: make the value good", []string{"value.txt"}))
		shipped := w.Run("vx", "ship", "fix-value")
		wantText(t, shipped.Stdout, "/pull/1")
		w.Config("[land]\nno_ci = true\n")
		w.Must("vx", "land", "fix-value")
		w.Git("pull", "--quiet", "--ff-only")
		w.Must("vx", "strike", "fix-value")
		wantText(t, w.Read("value.txt"), "good")
		wantTimes(t, w.Must("vx", "status", "--json"), "fix-value", 0)

		s.Submit("/marcha stats")
		s.WaitFor("cache write")
		stats := w.Must("marchas-hook", "stats")
		wantText(t, strings.Join(strings.Fields(stats), " "), "planner 2 0", "proactive 6 5")
		if doctor := w.Run("marchas-hook", "doctor"); doctor.Code != 0 {
			t.Error(doctor)
		}
	})
}
