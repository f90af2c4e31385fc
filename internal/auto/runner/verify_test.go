package runner

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/host/tool"
	"marchas/internal/phone"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/clock"
)

// suite writes what go test -v prints for tests that pass ("a") or fail ("a!").
func (g *rig) suite(tests string) {
	printed, end := "", "ok  \tm\t0.1s\n"
	for test := range strings.FieldsSeq(tests) {
		name, fails := strings.CutSuffix(test, "!")
		outcome := "PASS"
		if fails {
			outcome, end = "FAIL", "FAIL\tm\t0.1s\n"
		}
		printed += "=== RUN   Test" + name + "\n--- " + outcome + ": Test" + name + " (0.00s)\n"
	}
	g.write("suite.txt", printed+end)
}

const runsSuite = "cat suite.txt; ! grep -q FAIL suite.txt"

func redStart(t *testing.T, tests string) *rig {
	g := newRig(t)
	g.suite(tests)
	g.verifier(runsSuite)
	g.launch()
	return g
}

func (g *rig) try(tests string) Result {
	g.Helper()
	if g.run().OpenUnit() == nil {
		g.call("unit", `{"title":"mend some"}`)
	}
	g.suite(tests)
	return g.commit()
}

func (g *rig) twoChecks(first, second string) {
	g.write(".marchas.toml", "[verify]\ncommands = ['"+first+"', '"+second+"']\n")
	g.commitAll()
}

func TestCommitsFollowARatchet(t *testing.T) {
	g := redStart(t, "A! B! C! D")
	g.has(g.question().Body, "is red, 3 failures: m TestA, m TestB, m TestC", "adds no failure")
	g.equal(len(g.question().Actions), 2)

	result := g.try("A B! C! D")
	g.want(result, "status", "committed")
	g.want(result, "stillFailing", "[m TestB m TestC]")
	g.has(g.phone.Notices(), "Failures: 3 at the start, 2 now.")
	g.want(g.try("A B C D!"), "newFailures", "[m TestD]")
	g.want(g.try("A! B C D"), "newFailures", "[m TestA]")
	g.want(g.try("A B C! D"), "status", "committed")

	g.want(g.try("A B D"), "vanished", "[m TestC]")
	g.write("suite.txt", "FAIL\tm [build failed]\n")
	g.want(g.commit(), "status", "red")
	g.want(g.try("A B C D"), "status", "committed")
	g.has(g.call("finish", "{}")["report"], "Failures: 3 at the start, 0 now.", "At the start: red, 3 failures: m TestA", "At the end: green")
}

func TestAChangeThatTheChecksUndoIsCalledThat(t *testing.T) {
	g := newRig(t)
	g.verifier("git checkout -q value.txt")
	g.launch()
	g.edit("add an unused import", "fine")
	g.refused("commit", `{"message":"fix: it"}`, "the checks undid the whole change")
}

func TestARemovedFailingTestNeedsATap(t *testing.T) {
	g := newRig(t)
	g.suite("A! B!")
	g.write("a_test.go", "func TestA(t *T) {\n}\n")
	g.verifier(runsSuite)
	g.launch()
	g.call("unit", `{"title":"drop it"}`)
	g.remove("a_test.go")
	g.want(g.try("B!"), "status", "not_approved")
	g.has(g.question().Body, "no longer runs m TestA")
}

func TestTheRatchetCatchesUpWithAnInterruptedCommit(t *testing.T) {
	g := redStart(t, "A! B!")
	tree, err := g.tree()
	g.must(err)
	atStart, err := tree.loadResults(t.Context())
	g.must(err)
	g.try("A B!")
	after, err := tree.loadResults(t.Context())
	g.must(err)
	atStart.Passed = &passedTree{Tree: g.git("rev-parse", "HEAD^{tree}"), Results: after.Committed}
	g.must(tree.saveResults(atStart))
	g.want(g.try("A! B"), "newFailures", "[m TestA]")
}

func TestACheckThatNamesNothing(t *testing.T) {
	open := func(t *testing.T, reply phonetest.Reply) (*rig, Result) {
		g := newRig(t)
		g.twoChecks("echo no stubs; exit 2 # mypy", "! grep bad value.txt")
		g.slash("1h mend it")
		g.phone.Script(reply)
		result := g.call("start", `{"plan":"p"}`)
		g.edit("first unit", "fine")
		return g, result
	}
	for name, reply := range map[string]phonetest.Reply{
		"is left out by a tap": phonetest.Tap(auto.ActStartWithout),
		"is left out in words": phonetest.Type("Without mypy."),
		"is replaced in words": phonetest.Type("Verify: ! grep bad value.txt"),
	} {
		t.Run(name, func(t *testing.T) {
			g, result := open(t, reply)
			g.has(g.question().Body, "exit status 2 (no stubs)")
			g.want(result, "verifier", "! grep bad value.txt")
			if strings.HasSuffix(name, "in words") {
				g.has(g.phone.Notices(), "the verifier is changed")
			}
			g.want(g.commit(), "status", "committed")
			g.has(g.report(), "change the verifier to: ! grep", "At the start: green")
		})
	}
	t.Run("stays on silence, until a proposal is tapped", func(t *testing.T) {
		g, result := open(t, phonetest.Silence())
		g.has(result["cannotPass"], "hwip_ask")
		g.commit()
		g.want(g.commit(), "status", "red")
		g.equal(len(g.phone.Notices()), 1)
		g.has(g.phone.Notices()[0], "can't pass", "first unit", "no stubs")

		const proposal = `{"title":"Drop mypy?","verify":["! grep bad value.txt"]}`
		g.refused("ask", `{"title":"x","verify":["git push"]}`, "can't be part of the verifier")
		g.phone.Script(phonetest.Silence(), phonetest.Type("approve"), phonetest.Tap("approve"))
		for _, granted := range []bool{false, false, true} {
			g.equal(len(g.run().Verifier), 2)
			g.want(g.call("ask", proposal), "granted", granted)
		}
		g.has(g.question().Body, "Left out: echo no stubs")
		g.equal(len(g.run().OpenUnit().Reds), 0)
		g.want(g.commit(), "status", "committed")
	})
}

func TestAnInstallationUncoversTheNames(t *testing.T) {
	g := newRig(t)
	g.suite("A! B!")
	g.write(".gitignore", "deps\n")
	g.verifier("test -e deps || exit 127; " + runsSuite)
	g.launch()
	g.call("unit", `{"title":"install"}`)
	g.write("deps", "")
	g.want(g.commit(), "failingAtStart", "[m TestA m TestB]")
	g.want(g.try("A B!"), "status", "committed")
}

func TestASlowVerifierDoesNotHoldTheQuestionBack(t *testing.T) {
	begin := func(t *testing.T, reply phonetest.Reply) (*rig, func() Result) {
		g := newRig(t)
		g.verifier("touch .git/began; until test -e .git/go; do sleep 0.05; done; false")
		g.slash("1h mend it")
		g.phone.Script(reply)
		result := g.later("start", `{"plan":"p"}`)
		g.until("it runs", func() bool { _, err := os.Stat(filepath.Join(g.dir, ".git/began")); return err == nil })
		g.at(6 * time.Minute)
		g.until("the question is asked", func() bool { return len(g.phone.Questions()) > 0 })
		g.has(g.question().Body, "still running")
		return g, result
	}
	t.Run("its result follows", func(t *testing.T) {
		g, result := begin(t, phonetest.Tap("start"))
		g.write(".git/go", "")
		g.want(result(), "status", "started")
		g.has(g.phone.Notices()[0].Title, "red at the start")
		g.equal(g.phone.Notices()[0].Priority, phone.High)
		g.equal(g.run().Limit, 18*time.Minute)
	})
	t.Run("Cancel ends it", func(t *testing.T) {
		g, result := begin(t, phonetest.Tap("stop"))
		g.want(result(), "status", "cancelled")
	})
	t.Run("a correction ends it", func(t *testing.T) {
		g, result := begin(t, phonetest.Type("verify: true"))
		g.want(result(), "verifier", "true")
	})
	t.Run("the deadline ends it", func(t *testing.T) {
		g, result := begin(t, phonetest.Tap("start"))
		g.until("it is answered", func() bool { return len(g.run().Questions) == 0 })
		g.at(61 * time.Minute)
		g.has(result()["error"], "ran out of time")
	})
}

func TestTheFirstRunLeavesTrackedFilesAsTheyWere(t *testing.T) {
	g := newRig(t)
	g.verifier("echo formatted > value.txt")
	g.launch()
	g.equal(g.git("status", "--porcelain"), "")
	g.has(g.question().Body, "is green", "value.txt changed while it ran")
	g.equal(g.git("show", g.run().Saved[0].Ref+":value.txt"), "formatted")
}

func TestWhatTheFirstRunWritesIsNotThePersons(t *testing.T) {
	g := newRig(t)
	g.write(".gitignore", "*.state\n")
	g.verifier("echo x >> last.state; echo x >> log.txt")
	g.launch()
	g.edit("unit", "fine")
	g.commit()
	g.equal(g.git("show", "--format=", "--name-only"), "value.txt")
	g.equal(strings.Contains(g.call("finish", "{}")["report"].(string), "Your own files"), false)
}

func TestAProposedCheckDoesNotRunBeforeTheAnswer(t *testing.T) {
	g := newRig(t)
	g.slash("1h mend it")
	g.phone.Script(phonetest.Tap("stop"))
	g.call("start", `{"plan":"p","verify":["touch ran"]}`)
	g.equal(g.git("status", "--porcelain"), "")
}

func TestARepairIsNoFlake(t *testing.T) {
	call := func(line string, onlyReads bool) func(*rig) {
		return func(g *rig) {
			g.write(".git/up", "")
			g.alter(func(run *auto.Run, _ time.Time) {
				run.Rule(clock.Now(), auto.Act{Call: tool.Bash(line), Key: line, OnlyReads: func() bool { return onlyReads }})
			})
		}
	}
	const verifier = "date > deps/cache; grep good value.txt || test -e deps/lib/x -o -e .git/up"
	for name, c := range map[string]struct {
		between func(*rig)
		want    string
	}{
		"an ignored dependency": {func(g *rig) { g.write("deps/lib/x", "") }, "committed"},
		"a started service":     {call("docker compose up -d", false), "committed"},
		"a look":                {call("cat log", true), "flaky"},
		"the check itself":      {call(verifier, false), "flaky"},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t)
			g.write(".gitignore", "deps\n")
			g.write("deps/lib/other", "")
			g.verifier(verifier)
			g.launch()
			g.edit("unit", "fine")
			g.want(g.commit(), "status", "red")
			c.between(g)
			g.want(g.commit(), "status", c.want)
		})
	}
	t.Run("a message that satisfies the hook", func(t *testing.T) {
		g := working(t)
		g.write(".git/hooks/commit-msg", "#!/bin/sh\ngrep ABC-1 \"$1\"\n")
		g.must(os.Chmod(filepath.Join(g.dir, ".git/hooks/commit-msg"), 0o700))
		g.edit("unit", "fine")
		g.want(g.commit(), "status", "red")
		g.want(g.call("commit", `{"message":"fix: ABC-1"}`), "status", "committed")
	})
}

func TestTheVerifierIsFoundFromTheSessionsFolder(t *testing.T) {
	g := newRig(t)
	g.remove(".marchas.toml")
	g.write("api/Makefile", "test:\n\ttrue\n")
	g.commitAll()
	out, err := g.Serve(t.Context(), auto.Request{Kind: auto.OnCommand, Text: "1h mend it", Cwd: filepath.Join(g.dir, "api"), Project: g.dir})
	g.must(err)
	g.has(out.ToUser, "Verifier: cd api && make test")
}

func TestASlipInVerifyStartsNoRun(t *testing.T) {
	g := newRig(t)
	g.write(".marchas.toml", "[verfy]\ntest = ['true']\n")
	g.commitAll()
	g.has(g.slash("1h mend it").ToUser, "the verifier can't be read", ".marchas.toml:1")
	g.over()
}
