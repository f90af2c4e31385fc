package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/guard/unattended"
	"marchas/internal/guard/unattended/survey"
	"marchas/internal/host/tool"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

// passes reports whether the run's guard lets a command run without a tap.
func (g *rig) passes(command string) bool {
	run := g.run()
	scope := survey.Scope(run.Root, run.Protected, ledger.Guarded(run), nil)
	scope.Branch = run.Branch
	return unattended.Judge(tool.Bash(command), scope).Verdict == unattended.Fine
}

func (g *rig) setAside() Result {
	g.Helper()
	return g.call("unit", `{"title":"next","set_aside":"no use"}`)
}

func (g *rig) objects() string { return g.git("cat-file", "--batch-all-objects", "--batch") }

func TestEditsThatGitOverlooks(t *testing.T) {
	for mark, tag := range map[string]string{"--assume-unchanged": "h", "--skip-worktree": "S"} {
		t.Run(mark, func(t *testing.T) {
			g := newRig(t)
			g.write("local.cfg", "port=1\n")
			g.write("marked.cfg", "old\n")
			g.commitAll()
			g.git("update-index", mark, "local.cfg", "marked.cfg")
			g.write("local.cfg", "port=MINE\n")
			g.launch()
			g.equal(g.passes("echo x > local.cfg"), false)
			g.equal(g.passes("echo x > marked.cfg"), true)

			g.edit("dead end", "bad")
			g.write("marked.cfg", "draft\n")
			g.setAside()
			g.equal(g.read("local.cfg")+g.read("marked.cfg"), "port=MINE\nold\n")

			g.write("marked.cfg", "fixed\n")
			g.want(g.commit(), "status", "committed")
			g.equal(g.git("show", "HEAD:marked.cfg", "HEAD:local.cfg"), "fixed\nport=1")

			g.edit("reach in", "fine")
			g.write("local.cfg", "port=2\n")
			g.refused("commit", `{"message":"fix: x"}`, "local.cfg has changed")
			g.setAside()
			g.equal(g.read("local.cfg"), "port=MINE\n")
			_, changed, _ := strings.Cut(g.finish(), "the changed version is ")
			g.equal(testenv.Read(t, strings.Fields(changed)[0]), "port=2\n")
			g.equal(g.git("ls-files", "-v", "*.cfg"), fmt.Sprintf("%[1]s local.cfg\n%[1]s marked.cfg", tag))
			g.equal(strings.Contains(g.objects(), "MINE"), false)
		})
	}
}

func TestIgnoredFilesAreGuardedAndCopiedOutsideTheRepository(t *testing.T) {
	g := newRig(t)
	g.write(".gitignore", ".env\nnode_modules\nruns/\n*.log\n/app\n")
	g.commitAll()
	g.write(".git/info/exclude", "todo.txt\n")
	g.write(".git/global", "*.mine\n")
	g.git("config", "core.excludesFile", filepath.Join(g.dir, ".git/global"))
	for _, name := range []string{".env", "todo.txt", "lab/deep/a.mine", "runs/1.csv", "node_modules/a/index.js", "test.log", "photo.jpg"} {
		g.write(name, "walrus "+name)
	}
	g.script("app", "")
	g.write("large.mine", strings.Repeat("x", 5<<20))
	g.launch()
	for _, command := range []string{"cp value.txt .env", "echo A=1 >.env", "rm todo.txt", "rm -rf lab", "mv runs old", "sed -i s/a/b/ runs/*.csv", "find . -name '*.mine' -delete"} {
		g.equal(fmt.Sprint(command, g.passes(command)), command+"false")
	}
	for _, command := range []string{"cat .env", "echo x >> test.log", "rm -rf node_modules app", "echo x > runs/2.csv", "git add value.txt runs && git stash"} {
		g.equal(fmt.Sprint(command, g.passes(command)), command+"true")
	}

	g.edit("a script is careless", "fine")
	g.write(".env", "A=1")
	g.remove("lab/deep/a.mine")
	g.remove("large.mine")
	g.has(g.commit()["notCommitted"], ".env, lab/deep/a.mine, large.mine")
	copies := paths.State("originals", g.run().ID)
	g.has(g.finish(), ".env, lab/deep/a.mine: kept as before the run in "+copies, "large.mine: no copy was kept")
	g.equal(testenv.Read(t, filepath.Join(copies, ".env")), "walrus .env")
	left, err := os.ReadDir(copies)
	g.must(err)
	g.equal(left, "[- .env d lab/]")
	g.equal(strings.Contains(g.objects(), "walrus"), false)
}

func TestSecretsPackagesAndNestedRepositoriesAreNamedAndLeftOut(t *testing.T) {
	g := working(t)
	g.call("unit", `{"title":"scaffold"}`)
	g.git("init", "-q", "web")
	g.write("web/app.js", "app")
	g.git("-C", "web", "add", ".")
	g.git("-C", "web", "commit", "-qm", "Scaffold")
	g.refused("commit", `{"message":"feat: web"}`, "web/: has its own .git")
	for _, name := range []string{".env", "api/.env.local", "node_modules/a/index.js", "py/pyvenv.cfg", "deploy.pem", ".env.example", "testdata/a.pem", "server.js"} {
		g.write(name, "PRIVATE KEY----- "+name)
	}
	g.git("add", "-A")
	g.has(g.commit()["withheld"], "web/", ".env, api/.env.local, deploy.pem", "node_modules/, py/")
	g.equal(g.git("show", "--format=", "--name-only"), ".env.example\nserver.js\ntestdata/a.pem")

	g.edit("dead end", "bad")
	ref := g.setAside()["ref"].(string)
	g.equal(g.git("show", "--format=", "--name-only", ref)+g.read(".env"), "value.txtPRIVATE KEY----- .env")
	g.must(os.RemoveAll(filepath.Join(g.dir, "web/.git")))
	g.commit()
	g.equal(g.git("show", "HEAD:web/app.js"), "app")
	report := g.finish()
	g.has(report, "in no commit", "api/.env.local")
	g.equal(strings.Contains(report, "own .git"), false)
}

func TestLineEndingSettingsNeitherStopARunNorLeaveAChange(t *testing.T) {
	for _, autocrlf := range []string{"true", "input"} {
		t.Run(autocrlf, func(t *testing.T) {
			g := newRig(t)
			g.git("config", "core.autocrlf", autocrlf)
			g.write("a.txt", "one\r\n")
			g.commitAll()
			g.git("config", "core.safecrlf", "true")
			g.write("mine.txt", "mine\r\n")
			g.launch()
			g.edit("mixed", "fine")
			g.write("a.txt", "one\r\ntwo\n")
			g.want(g.commit(), "status", "committed")
			g.git("status")
			g.edit("dead end", "bad")
			g.write("a.txt", "three\n")
			g.setAside()
			g.finish()
			g.equal(g.git("status", "--porcelain"), "?? mine.txt")
			g.launch()
		})
	}
}

func TestLargeDataAmongTheTestsIsNotRead(t *testing.T) {
	g := working(t)
	g.edit("data", "fine")
	g.write("tests/rows.csv", strings.Repeat("1,t.Skip(),3\n", 400_000))
	g.want(g.commit(), "status", "committed")
	g.edit("move", "finer")
	g.git("mv", "tests/rows.csv", "tests/moved.csv")
	g.want(g.commit(), "status", "committed")
	g.edit("delete", "finest")
	g.remove("tests/moved.csv")
	g.phone.Script(phonetest.Silence())
	g.has(g.commit()["note"], "deletes the test file tests/moved.csv")
	g.setAside()
	g.phone.Script(phonetest.Tap("review"))
	result := g.call("finish", "{}")
	g.has(result["diff"], "b/tests/moved.csv differ", "+finer")
	g.has(result["report"], "2 files changed, 1 insertion(+)")
}

func TestARunOfTheFirstReleaseKeepsItsOriginals(t *testing.T) {
	g := working(t)
	g.write("notes.txt", "notes")
	g.git("add", "notes.txt")
	originals := g.git("write-tree")
	g.git("rm", "-qf", "notes.txt")
	g.alter(func(run *auto.Run, _ time.Time) { run.Originals = originals })
	report := g.finish()
	ref := g.git("for-each-ref", "--format=%(refname)", backupRefs)
	g.has(report, ref)
	g.equal(g.git("show", ref+":notes.txt"), "notes")
}
