package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/phone/local"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

func TestStartRefusalsNameTheFixAndLeaveNothing(t *testing.T) {
	for fix, arrange := range map[string]func(g *rig, e *auto.Request){
		"hwip-auto setup":   func(g *rig, _ *auto.Request) { g.must(os.RemoveAll(local.HwipDir())) },
		"--no-phone":        func(g *rig, _ *auto.Request) { g.must(os.RemoveAll(local.HwipDir())) },
		"00:00 UTC":         func(g *rig, _ *auto.Request) { g.phone.SetRemaining(0) },
		"hwip-auto unmute":  func(g *rig, _ *auto.Request) { g.must(local.Mute(g.dir)) },
		"/agent build":      func(_ *rig, e *auto.Request) { e.ReadOnly = "planner" },
		"git init":          func(g *rig, _ *auto.Request) { g.must(os.RemoveAll(filepath.Join(g.dir, ".git"))) },
		"commit or stash":   func(g *rig, _ *auto.Request) { g.write("value.txt", "edited") },
		"first commit":      func(g *rig, _ *auto.Request) { g.git("checkout", "-q", "--orphan", "new") },
		"write 2h, 90m":     func(_ *rig, e *auto.Request) { e.Text = "1:30 work" },
		".marchas.toml:2: ": func(g *rig, _ *auto.Request) { g.write(".marchas.toml", "[verify]\ncommands = 3\n"); g.commitAll() },
	} {
		t.Run(fix, func(t *testing.T) {
			g, e := newRig(t), auto.Request{Kind: auto.OnCommand}
			arrange(g, &e)
			out := g.request(e)
			g.has(out.ToUser, fix)
			g.equal(out.Started || out.ToModel != "", false)
			g.over()
		})
	}
}

func TestCommandWritesAutoHashAndBriefsTheModel(t *testing.T) {
	g := newRig(t)
	out := g.request(auto.Request{Kind: auto.OnCommand, Text: "12h mend it", Mode: "default"})
	g.has(out.ToUser, "this one lasts 8h", "will prompt for edits and shell commands")
	g.has(out.ToModel, "Task: mend it", "Read before editing", "Only green counts", "Never weaken", "Never ask in plain text", "! grep bad")
	g.equal(testenv.Read(t, g.autoFile()), fmt.Sprintln(g.run().Started.Add(8*time.Hour).Unix(), 480))
	g.equal(g.git("branch", "--show-current"), "main")
	g.refused("unit", `{"title":"early"}`, "hwip_start")
}

func TestOpeningQuestion(t *testing.T) {
	g := newRig(t)
	g.slash("90m Fix the flaky tests!")
	result := g.call("hwip_start", `{"plan":["find them","mend them"],"verify":["true"]}`)
	branch := "auto/" + clock.Now().Format("20060102") + "-fix-the-flaky-tests"
	q := g.question()
	g.has(q.Body, "Fix the flaky tests!", "1h30m", "find them\nmend them", "! grep bad value.txt; true", branch, "With no answer in 180 s: Start")
	g.equal(q.Actions, []phone.Action{{ID: "start", Label: "Start", Style: "primary"}, {ID: "stop", Label: "Cancel"}})
	g.equal(q.Timeout, 3*time.Minute)
	g.want(result, "timedOut", true)
	g.equal(g.git("branch", "--show-current"), branch)
	g.has(g.report(), "Decided by fallback", "→ Start")
	g.equal(g.phone.Alarm() > 90*time.Minute, true)
	g.refused("start", `{"plan":"again"}`, "started already")
}

func TestOpeningAnswers(t *testing.T) {
	open := func(t *testing.T, reply phonetest.Reply, input string) (*rig, Result) {
		g := newRig(t)
		g.slash("")
		g.phone.Script(reply)
		return g, g.call("start", input)
	}
	for name, reply := range map[string]phonetest.Reply{"tap": phonetest.Tap("stop"), "words": phonetest.Type("stop 🛑"), "no": phonetest.Type("No!"), "number": phonetest.Type("2")} {
		t.Run("cancel by "+name, func(t *testing.T) {
			g, result := open(t, reply, `{"plan":"p"}`)
			g.want(result, "status", "cancelled")
			g.over()
			g.equal(g.git("branch", "--format=%(refname:short)"), "main")
			_ = filepath.WalkDir(paths.State(), func(path string, _ os.DirEntry, _ error) error {
				g.equal(filepath.Ext(path) == ".json", false)
				return nil
			})
		})
	}
	t.Run("free text amends", func(t *testing.T) {
		g, result := open(t, phonetest.Type("leave the docs alone"), `{"plan":"p"}`)
		g.want(result, "value", "leave the docs alone")
		g.has(g.run().Summary(clock.Now()), "leave the docs alone")
	})
	t.Run("after wait, silence cancels", func(t *testing.T) {
		g, result := open(t, phonetest.Type("wait"), `{"plan":"p"}`)
		g.want(result, "status", "not_started")
		g.want(g.call("start", `{"plan":"p"}`), "status", "cancelled")
		g.has(g.question().Body, "With no answer in 180 s: Cancel")
		g.over()
	})
	t.Run("candidate", func(t *testing.T) {
		g, result := open(t, phonetest.Tap("start-2"), `{"plan":"p","candidates":["Mend lint",{"label":"Add docs"}]}`)
		g.want(result, "task", "Add docs")
		g.has(g.git("branch", "--show-current"), "-add-docs")
	})
	t.Run("an outage starts nothing", func(t *testing.T) {
		g, result := open(t, phonetest.Outage("no route"), `{"plan":"p"}`)
		g.want(result, "outage", true)
		g.equal(g.run().Stage, auto.Opening)
		g.equal(g.run().Fallbacks, "[]")
	})
}

func TestBranch(t *testing.T) {
	for branch, kept := range map[string]bool{"master": false, "develop": false, "trunk": false, "feature": true} {
		t.Run(branch, func(t *testing.T) {
			g := newRig(t)
			g.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
			g.git("switch", "-qc", branch)
			taken := auto.BranchName(clock.Now(), "mend the parser")
			g.git("branch", taken)
			g.launch()
			g.equal(g.git("branch", "--show-current"), map[bool]string{true: branch, false: taken + "-2"}[kept])
		})
	}
}

func TestNoVerifier(t *testing.T) {
	g := newRig(t)
	g.remove(".marchas.toml")
	g.commitAll()
	g.launch()
	g.has(g.question().Body, "none found", "it builds or runs")
	g.edit("unit", "bad")
	g.has(g.commit()["note"], "builds or runs")
	g.edit("half", "unchecked")
	g.has(g.call("finish", "{}")["report"], "half: unfinished at wrap-up, with no verifier")
}

func TestOneRunACheckoutAndTheDeadAreCleared(t *testing.T) {
	g := working(t)
	g.edit("landed", "one")
	commit := g.commit()["commit"].(string)
	_, crash := g.watch()
	g.edit("half done", "two")

	other := *g
	other.Runner = g.For(&auto.Run{Session: "other"})
	other.has(other.slash("").ToUser, "already live", "/hwip-auto stop")
	other.refused("unit", `{"title":"x"}`, "no run is live")

	crash()
	g.has(g.report(), auto.Died, commit[:12], "half done (still open")
	other.has(other.slash("").ToUser, "Cleared a dead run", "uncommitted changes")
	g.over()
	g.equal(g.read("value.txt"), "two\n")
	g.equal(g.git("show", ledger.Reports()[0].Saved[0].Ref+":value.txt"), "two")
	g.commitAll()
	g.equal(other.slash("").Started, true)
}

func TestARunWithoutAWatcherIsDeadPastItsDeadline(t *testing.T) {
	g := working(t)
	g.has(g.slash("").ToUser, "already live")
	g.must(os.Remove(g.autoFile()))
	g.equal(g.slash("20m again").Started, true)
	g.has(testenv.Read(t, g.autoFile()), " 20\n")
}

func TestADamagedLedgerHoldsUntilStopped(t *testing.T) {
	g := working(t)
	testenv.Write(t, paths.State("runs", "s.json"), `{"version":1,"sta`)
	g.refused("unit", `{"title":"x"}`, "damaged")
	g.has(g.slash("").ToUser, "damaged", "/hwip-auto stop")
	g.equal(ledger.Live("s"), true)
	g.has(g.slash("stop").ToUser, "set aside as")
	g.over()
}

func TestStoppingBeforeTheStartEndsTheTurn(t *testing.T) {
	g := newRig(t)
	g.slash("")
	seen, _ := g.watch()
	g.slash("stop")
	seen(`"halt":true,"over":true`)
	g.over()
}

func TestAStartThatCannotBeStoredLeavesNothing(t *testing.T) {
	for _, blocked := range []func() string{local.StateDir, func() string { return paths.State("runs", ".locks") }} {
		g := newRig(t)
		testenv.Write(t, blocked(), "a file where a folder must be")
		out := g.slash("")
		g.has(out.ToUser, "not a directory")
		g.equal(out.Started, false)
		g.over()
	}
}
