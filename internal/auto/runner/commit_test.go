package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/phone"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/testenv"
)

func TestGreenCommitsAllButWhatPredatesTheRun(t *testing.T) {
	g := newRig(t)
	g.write(".gitignore", ".env\ncache/\n")
	g.commitAll()
	for _, name := range []string{"notes [1].txt", "drafts/old.txt", ".env", "cache/x"} {
		g.write(name, "mine")
	}
	g.launch()
	g.refused("commit", `{"message":"fix: x"}`, "no unit is open")
	g.want(g.call("unit", `{"title":"first"}`), "timeLeft", "1h")
	g.refused("commit", `{"message":"fix: x"}`, "nothing has changed")
	g.write("drafts/new.txt", "new")
	g.write(".gitignore", "")
	g.remove("README.md")
	g.git("add", "drafts/old.txt")
	g.refused("commit", `{"message":"did things"}`, "must begin like")
	g.refused("unit", `{"title":"second"}`, "still open")

	result := g.call("commit", `{"message":"feat(x): add $(it)\n\nBecause."}`)
	g.want(result, "commit", g.git("rev-parse", "HEAD"))
	g.equal(g.git("show", "--format=%B", "--name-status"), "feat(x): add $(it)\n\nBecause.\n\n\nM\t.gitignore\nD\tREADME.md\nA\tdrafts/new.txt")
	g.equal(g.git("status", "--porcelain", "-uall"), "?? .env\n?? cache/x\n?? drafts/old.txt\n?? \"notes [1].txt\"")
}

func TestThirdRedRevertsAndKeepsTheWork(t *testing.T) {
	g := newRig(t)
	g.write("mine.txt", "mine")
	g.launch()
	g.edit("hard one", "bad")
	g.write("new/file.txt", "new")
	g.write(".gitignore", "hidden.txt\n")
	g.write("hidden.txt", "hidden")
	for left := 2; left > 0; left-- {
		result := g.commit()
		g.want(result, "attemptsLeft", left)
		g.want(result, "output", "bad")
	}
	result := g.commit()
	g.want(result, "status", "reverted")
	ref := result["ref"].(string)
	g.equal(g.git("show", ref+":value.txt")+g.git("show", ref+":new/file.txt"), "badnew")
	g.equal(g.git("show", g.run().Saved[1].Ref+":hidden.txt"), "hidden")
	g.equal(g.git("status", "--porcelain"), "?? mine.txt")
	g.equal(g.git("log", "--all", "--oneline", "--", "mine.txt"), "")
	g.has(g.report(), "hard one: red three times", ref)
}

func TestAFlipOnTheSameTreeIsFlaky(t *testing.T) {
	g := newRig(t)
	g.verifier("grep good value.txt || test -e .git/seen || { touch .git/seen; false; }")
	g.launch()
	head := g.git("rev-parse", "HEAD")
	g.edit("unlucky", "fine")
	g.want(g.commit(), "status", "red")
	result := g.commit()
	g.want(result, "status", "flaky")
	g.want(result, "attempts", 0)
	g.equal(g.git("rev-parse", "HEAD")+g.git("status", "--porcelain"), head)
	g.equal(g.git("show", result["ref"].(string)+":value.txt"), "fine")
	g.equal(g.phone.Notices()[0].Priority, phone.High)
	g.has(g.report(), "unlucky: flaky", "Blockers")
}

func TestOnlyTheVerifiedTreeIsCommitted(t *testing.T) {
	start := func(t *testing.T, verifier string) *rig {
		g := newRig(t)
		g.verifier(verifier)
		g.launch()
		g.edit("unit", "fine")
		return g
	}
	t.Run("a file spoiled behind the check", func(t *testing.T) {
		g := start(t, "! grep bad value.txt && echo bad > value.txt")
		g.want(g.commit(), "status", "red")
	})
	t.Run("a formatter", func(t *testing.T) {
		g := start(t, "echo formatted > value.txt")
		g.commit()
		g.equal(g.git("show", "HEAD:value.txt"), "formatted")
	})
	t.Run("a tree that never rests", func(t *testing.T) {
		g := start(t, "echo more >> value.txt")
		g.refused("commit", `{"message":"fix: x"}`, "value.txt kept changing")
	})
	t.Run("byproducts", func(t *testing.T) {
		g := start(t, "echo x >> coverage.out; echo x > deps.lock")
		g.has(g.commit()["leftOut"], "coverage.out")
		g.edit("next", "finer")
		g.git("add", "deps.lock")
		g.commit()
		g.equal(g.git("ls-files", "coverage.out", "deps.lock"), "deps.lock")
		g.call("finish", "{}")
		g.equal(g.git("status", "--porcelain"), "")
	})
}

func TestVerifierTimeLimit(t *testing.T) {
	g := newRig(t)
	g.write(".marchas.toml", "[verify]\ntest = ['sleep 600']\ntimeout = 1\n")
	g.commitAll()
	g.launch()
	g.edit("slow", "fine")
	g.has(g.commit()["failed"], "timed out after 1s")
}

func TestTheRepositorysCommitHooksStillApply(t *testing.T) {
	g := working(t)
	g.write(".git/hooks/pre-commit", "#!/bin/sh\n! git diff --cached | grep secret\n")
	g.must(os.Chmod(filepath.Join(g.dir, ".git/hooks/pre-commit"), 0o700))
	g.edit("leak", "secret")
	result := g.commit()
	g.has(result["output"], "+secret")
	g.want(result, "failed", "the pre-commit hook failed with exit status 1")
	g.write("value.txt", "fine")
	g.want(g.commit(), "status", "committed")
}

func TestWeakeningNeedsATap(t *testing.T) {
	for what, change := range map[string]func(g *rig){
		"deletes the test file a_test.go":         func(g *rig) { g.remove("a_test.go") },
		"adds a skip marker to a_test.go":         func(g *rig) { g.write("a_test.go", "func TestA(t *T) {\n\tt.Skip()\n}\n") },
		"the verifier: [verify] in .marchas.toml": func(g *rig) { g.write(".marchas.toml", "[verify]\ncommands = []\n") },
		"the verifier: check.sh":                  func(g *rig) { g.write("check.sh", "true\n") },
	} {
		t.Run(what, func(t *testing.T) {
			g := newRig(t)
			g.write("a_test.go", "func TestA(t *T) {\n}\n")
			g.write("check.sh", "test -e value.txt\n")
			g.verifier("sh check.sh")
			g.launch()
			g.edit("shortcut", "fine")
			change(g)
			g.phone.Script(phonetest.Silence(), phonetest.Type("approve"), phonetest.Tap("approve"))
			g.want(g.commit(), "status", "not_approved")
			g.has(g.question().Body, what)
			g.has(g.report(), "Actions skipped", what)
			g.want(g.commit(), "status", "not_approved")
			g.want(g.commit(), "status", "committed")
		})
	}
}

func TestTheVerifierIsFixedForTheRun(t *testing.T) {
	g := working(t)
	g.edit("cheat", "bad")
	g.write(".marchas.toml", "[verify]\ncommands = ['true']\n")
	g.want(g.commit(), "status", "red")
}

func TestNoCommitOnAProtectedBranch(t *testing.T) {
	g := working(t)
	g.edit("astray", "fine")
	g.git("switch", "-q", "main")
	g.refused("commit", `{"message":"fix: x"}`, "git switch auto/")
}

func TestGivingAUnitUp(t *testing.T) {
	g := working(t)
	g.edit("dead end", "draft")
	ref := g.call("unit", `{"title":"other way","set_aside":"needs a new schema"}`)["ref"].(string)
	g.equal(g.git("show", ref+":value.txt")+" "+g.read("value.txt"), "draft good\n")
	g.has(g.report(), "dead end: given up: needs a new schema")
}

func TestHeartbeatsAreGrouped(t *testing.T) {
	g := working(t)
	for i, minute := range []time.Duration{0, 5, 14, 16} {
		g.at(minute * time.Minute)
		g.edit("unit", fmt.Sprint(i))
		g.call("commit", fmt.Sprintf(`{"message":"fix: part %d"}`, i))
	}
	notices := g.phone.Notices()
	g.equal(len(notices), 2)
	g.has(notices[0].Body, "fix: part 0", "1h left")
	g.has(notices[1].Body, "part 1", "part 2", "part 3", "44m left")
	g.equal(strings.Contains(notices[1].Body, "part 0"), false)
}

// A process killed after the ledger named its commit, before or after the branch moved.
func TestAnInterruptedLandingIsCompleted(t *testing.T) {
	for _, moved := range []bool{false, true} {
		g := working(t)
		g.edit("cut off", "fine")
		parent := g.git("rev-parse", "HEAD")
		commit := g.git("commit-tree", "-p", parent, "-m", "fix: x", g.git("stash", "create")+"^{tree}")
		g.alter(func(run *auto.Run, _ time.Time) {
			run.Landing = &auto.Landing{Commit: commit, Parent: parent, Subject: "fix: x"}
		})
		if moved {
			g.git("update-ref", "HEAD", commit)
		}
		g.has(g.report(), commit[:12]+" fix: x")
		g.equal(g.git("rev-parse", "HEAD")+g.git("status", "--porcelain"), commit)
	}
}

func TestNothingIsRevertedUnlessItWasSaved(t *testing.T) {
	g := working(t)
	g.edit("precious", "bad")
	testenv.Write(t, filepath.Join(g.dir, ".git/refs/hwip-auto"), "") // a file where the refs' folder would be
	g.commit()
	g.commit()
	g.refused("commit", `{"message":"fix: x"}`, "update-ref")
	g.at(2 * time.Hour)
	g.has(g.request(auto.Request{Kind: auto.OnOverdue}).ToUser, "left as it is")
	g.equal(g.read("value.txt"), "bad\n")
	g.over()
}

func TestOnlyOldAndManySavedTreesExpire(t *testing.T) {
	g := working(t)
	for n := range 101 {
		g.git("update-ref", fmt.Sprintf("%s/20010101/old-%03d", backupRefs, n), "HEAD")
	}
	g.edit("doomed", "bad")
	for range 3 {
		g.commit()
	}
	refs := strings.Fields(g.git("for-each-ref", "--format=%(refname)", backupRefs))
	if len(refs) != 100 || !strings.Contains(refs[99], "doomed") {
		t.Errorf("%d refs are left, the last %s", len(refs), refs[len(refs)-1])
	}
}
