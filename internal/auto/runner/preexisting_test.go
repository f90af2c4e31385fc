package runner

import (
	"strings"
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/testenv"
)

func TestWhatThePersonChangesBeforeTheStartStaysTheirs(t *testing.T) {
	g := newRig(t)
	g.slash("1h mend the parser")
	g.write("value.txt", "mine\n")
	g.write("late.txt", "mine")
	g.phone.Script(phonetest.Tap("start"))
	g.refused("start", `{"plan":"p"}`, "uncommitted changes: value.txt")

	g.git("checkout", "value.txt")
	g.phone.Script(phonetest.Tap("start"))
	g.want(g.call("start", `{"plan":"p"}`), "status", "started")
	g.edit("first", "better")
	g.want(g.commit(), "status", "committed")
	g.equal(g.git("status", "--porcelain"), "?? late.txt")
}

func TestAnUntrackedFileThatIsOverwrittenOrRemovedIsKept(t *testing.T) {
	g := newRig(t)
	g.write("notes.txt", "notes")
	g.write("gone.txt", "gone")
	g.launch()
	g.edit("harmless", "one")
	g.want(g.commit(), "notCommitted", nil)
	g.equal(g.git("for-each-ref", backupRefs), "")

	g.edit("careless", "two")
	g.write("notes.txt", "overwritten")
	g.remove("gone.txt")
	g.has(g.commit()["notCommitted"].(string), "gone.txt, notes.txt")
	ref := g.git("for-each-ref", "--format=%(refname)", backupRefs)
	g.equal(g.git("show", ref+":notes.txt", ref+":gone.txt"), "notesgone")
	g.phone.Script(phonetest.Tap("done"))
	g.has(g.call("finish", "{}")["report"].(string), ref)
}

func TestEditsInASubmoduleAreNotVouchedFor(t *testing.T) {
	g := newRig(t)
	g.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", testenv.Repo(t), "sub module")
	g.commitAll()
	g.launch()
	g.edit("reach in", "better")
	g.write("sub module/README.md", "edited")
	g.refused("commit", `{"message":"fix: x"}`, "submodule sub module has edits")
	g.git("-C", "sub module", "checkout", "README.md")
	g.want(g.commit(), "status", "committed")
}

func TestFinishLeavesATreeThatIsThePersonsAgain(t *testing.T) {
	for name, handOver := range map[string]func(g *rig){
		"stopped while paused": func(g *rig) {
			g.alter(func(run *auto.Run, now time.Time) { run.Pause(); run.Typed(now, "stop") })
		},
		"resumed past the deadline": func(g *rig) {
			g.alter(func(run *auto.Run, _ time.Time) { run.Away = true })
			g.at(61 * time.Minute)
			g.alter(func(run *auto.Run, now time.Time) { run.Typed(now, "hello"); run.Revive() })
		},
		"on another branch": func(g *rig) { g.git("switch", "-q", "main") },
	} {
		t.Run(name, func(t *testing.T) {
			g := working(t)
			g.edit("mine now", "draft")
			handOver(g)
			head := g.git("rev-parse", "HEAD")
			g.phone.Script(phonetest.Tap("done"))
			report := g.call("finish", "{}")["report"].(string)
			g.equal(g.read("value.txt")+g.git("rev-parse", "HEAD"), "draft\n"+head)
			if !strings.Contains(report, "left in the working tree") {
				t.Error(report)
			}
		})
	}
}
