package runner

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/testenv"
)

func (g *rig) script(name, body string) {
	g.write(name, "#!/bin/sh\n"+body+"\n")
	g.must(os.Chmod(filepath.Join(g.dir, name), 0o700))
}

func (g *rig) finish() string {
	g.Helper()
	g.phone.Script(phonetest.Tap("done"))
	return g.call("finish", "{}")["report"].(string)
}

func TestACommitKeepsWhatTheMessageHooksAdd(t *testing.T) {
	g := working(t)
	g.script(".git/hooks/prepare-commit-msg", `test "$2" = message && git interpret-trailers --in-place --trailer 'Signed-off-by: T' "$1"`)
	g.script(".git/hooks/commit-msg", `grep -q Signed-off-by "$1" && printf 'Change-Id: I1  \n\n\n' >> "$1"`)
	g.edit("signed", "fine")
	g.refused("commit", `{"message":"any form"}`, "must begin like")
	g.want(g.call("commit", `{"message":"fix: the value\n\n#12 asked\nfor it."}`), "status", "committed")
	g.equal(g.git("log", "-1", "--format=%B|"), "fix: the value\n\n#12 asked\nfor it.\n\nSigned-off-by: T\nChange-Id: I1\n|")
}

func TestAHookMayDemandAnotherForm(t *testing.T) {
	g := working(t)
	g.script(".git/hooks/commit-msg", `grep -q '^ABC-[0-9]' "$1" || { echo begin with the ticket; false; }`)
	g.edit("ticket", "fine")
	g.has(g.commit()["output"], "begin with the ticket")
	g.write("value.txt", "finer")
	g.want(g.call("commit", `{"message":"ABC-1 Mend the value"}`), "status", "committed")
	g.edit("ABC-2 Left open", "finest")
	g.finish()
	g.equal(g.git("log", "-2", "--format=%s"), "ABC-2 Left open\nABC-1 Mend the value")
}

func TestARunThatCouldNotCommitDoesNotStart(t *testing.T) {
	for want, spoil := range map[string]func(g *rig){
		"no identity": func(g *rig) {
			g.git("config", "--global", "--remove-section", "user")
			g.git("config", "user.useConfigOnly", "true")
		},
		"cannot sign": func(g *rig) {
			g.git("config", "commit.gpgsign", "true")
			g.git("config", "gpg.program", "false")
		},
		"git 2.34.1 is too old; marchas needs git 2.38": func(g *rig) {
			installed, err := exec.LookPath("git")
			g.must(err)
			g.script(".git/old/git", `test "$1" = --version && echo git version 2.34.1 || exec '`+installed+`' "$@"`)
			g.Setenv("PATH", filepath.Join(g.dir, ".git/old")+string(os.PathListSeparator)+os.Getenv("PATH"))
			said, err := g.vx("camp", "early")
			g.has(said, "needs git 2.38")
			g.equal(err != nil, true)
		},
	} {
		t.Run(want, func(t *testing.T) {
			g := newRig(t)
			spoil(g)
			out, err := g.Serve(t.Context(), auto.Request{Kind: auto.OnCommand, Text: "1h mend", Cwd: g.dir, Project: g.dir})
			g.has([]any{out.ToUser, err}, want)
			g.equal(ledger.Live(g.Session), false)
		})
	}
}

func (g *rig) vx(args ...string) (string, error) {
	cmd := exec.CommandContext(g.Context(), "vx", args...)
	cmd.Dir = g.dir
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func TestADefaultBranchOfAnyNameIsLeftAlone(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(g *rig)
		want    string
	}{
		"the first branch": {func(g *rig) { g.git("branch", "-m", "stable"); g.git("branch", "other") }, "auto/"},
		"the only branch":  {func(g *rig) { g.git("branch", "-m", "stable"); g.git("reflog", "expire", "--expire=all", "--all") }, "auto/"},
		"a remote's HEAD": {func(g *rig) {
			g.git("branch", "-m", "stable")
			clone := testenv.Dir(g)
			g.git("clone", "-q", "-o", "upstream", ".", clone)
			g.dir = clone
			g.git("branch", "other")
			g.git("reflog", "expire", "--expire=all", "--all")
		}, "auto/"},
		"a topic branch": {func(g *rig) { g.git("branch", "-m", "stable"); g.git("switch", "-qc", "topic") }, "topic"},
	} {
		t.Run(name, func(t *testing.T) {
			g := newRig(t)
			c.prepare(g)
			g.launch()
			g.has(g.git("branch", "--show-current"), c.want)
		})
	}
}
