package vxcmd

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"marchas/internal/cmd/hookcmd"
)

var update = flag.Bool("update", false, "rewrite the scripts' expected files")

type scriptCommand = func(ts *testscript.TestScript, neg bool, args []string)

// Other test files add to these three from init.
var (
	scriptPrograms = map[string]func(){
		"vx":           func() { os.Exit(Main()) },
		"marchas-hook": func() { os.Exit(hookcmd.Main()) },
	}
	scriptCommands = map[string]scriptCommand{
		"project": cmdProject, "camp": cmdCamp, "commit": cmdCommit, "capture": cmdCapture,
		"remember": cmdRemember, "unchanged": cmdUnchanged, "await": cmdAwait,
	}
	scriptSetups = []func(*testscript.Env) error{setUpHome, setUpTmux}
)

func TestMain(m *testing.M) { testscript.Main(m, scriptPrograms) }

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		Cmds:                scriptCommands,
		Condition:           scriptCondition,
		RequireExplicitExec: true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			for _, setUp := range scriptSetups {
				if err := setUp(env); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

// scriptCondition answers [reftable]: whether git has that ref format.
func scriptCondition(name string) (bool, error) {
	if name != "reftable" {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	usage, _ := exec.Command("git", "init", "-h").CombinedOutput() // -h exits 129
	return strings.Contains(string(usage), "ref-format"), nil
}

// setUpHome puts the user's config in $WORK/config/marchas and the state in $WORK/state.
func setUpHome(env *testscript.Env) error {
	for _, variable := range [][2]string{{"HOME", "home"}, {"XDG_CONFIG_HOME", "config"}, {"XDG_STATE_HOME", "state"}} {
		dir := filepath.Join(env.WorkDir, variable[1])
		env.Setenv(variable[0], dir)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
	}
	env.Setenv("PROJECT", filepath.Join(env.WorkDir, "project"))
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	env.Setenv("GIT_EDITOR", "true")
	env.Setenv("GORACE", "atexit_sleep_ms=0") // else each vx built with -race idles for a second as it exits
	const settings = "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n"
	return os.WriteFile(filepath.Join(env.Getenv("HOME"), ".gitconfig"), []byte(settings), 0o600)
}

// setUpTmux gives a script a tmux server of its own, at a path short enough for a socket.
func setUpTmux(env *testscript.Env) error {
	dir, err := os.MkdirTemp("/tmp", "vx")
	if err != nil {
		return err
	}
	env.Setenv("TMUX_TMPDIR", dir)
	env.Defer(func() {
		sockets, _ := filepath.Glob(filepath.Join(dir, "*", "*"))
		for _, socket := range sockets {
			_ = exec.Command("tmux", "-S", socket, "kill-server").Run() // it may have left by itself
		}
		_ = os.RemoveAll(dir)
	})
	return nil
}

func mustExec(ts *testscript.TestScript, name string, args ...string) string {
	ts.Check(ts.Exec(name, args...))
	return strings.TrimSpace(ts.ReadFile("stdout"))
}

// project commits $PROJECT, with the script's project/ files and a README.md, to main, and goes there.
func cmdProject(ts *testscript.TestScript, _ bool, _ []string) {
	dir := ts.Getenv("PROJECT")
	mustExec(ts, "git", "init", "-q", dir)
	cmdCommit(ts, false, []string{dir, "README.md", "A project.", "Start"})
	ts.Check(ts.Chdir(dir))
}

// camp ARGS... runs vx camp and sets $CAMP.
func cmdCamp(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("CAMP", mustExec(ts, "vx", append([]string{"camp"}, args...)...))
}

// commit DIR FILE TEXT [SUBJECT] writes a file, in which \n breaks a line, and commits all that is in DIR.
func cmdCommit(ts *testscript.TestScript, _ bool, args []string) {
	dir, subject := ts.MkAbs(args[0]), "Change "+args[1]
	if len(args) > 3 {
		subject = args[3]
	}
	path := filepath.Join(dir, args[1])
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o700))
	ts.Check(os.WriteFile(path, []byte(strings.ReplaceAll(args[2], `\n`, "\n")+"\n"), 0o600))
	mustExec(ts, "git", "-C", dir, "add", "-A")
	mustExec(ts, "git", "-C", dir, "commit", "-qm", subject)
}

// capture VARIABLE PROGRAM ARGS... sets a variable to what a program prints.
func cmdCapture(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv(args[0], mustExec(ts, args[1], args[2:]...))
}

// await PATTERN PROGRAM ARGS... runs a program until what it prints matches; with !, until it does not.
func cmdAwait(ts *testscript.TestScript, neg bool, args []string) {
	pattern := regexp.MustCompile("(?m)" + args[0])
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		_ = ts.Exec(args[1], args[2:]...) // a failure prints nothing that matches
		if pattern.MatchString(ts.ReadFile("stdout")) != neg {
			return
		}
	}
	ts.Fatalf("gave up waiting on %q", args[0])
}

// remember notes every ref, every worktree's files, HEAD and index, and every task's record.
func cmdRemember(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Check(os.WriteFile(filepath.Join(ts.Getenv("WORK"), ".remembered"), []byte(world(ts)), 0o600))
}

// unchanged fails if anything differs from what remember noted. It keeps stdout and stderr.
func cmdUnchanged(ts *testscript.TestScript, neg bool, _ []string) {
	before, after := ts.ReadFile(filepath.Join(ts.Getenv("WORK"), ".remembered")), world(ts)
	if (before == after) == neg {
		ts.Fatalf("before:\n%s\nafter:\n%s", before, after)
	}
}

func world(ts *testscript.TestScript) string {
	git := func(dir string, args ...string) string {
		cmd := exec.Command("git", append([]string{"-C", dir}, args...)...)
		cmd.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + ts.Getenv("HOME")}
		out, _ := cmd.CombinedOutput() // a deleted camp's error is as good a fingerprint
		return string(out)
	}
	project := ts.Getenv("PROJECT")
	trees := git(project, "worktree", "list", "--porcelain")
	facts := map[string]string{"refs": git(project, "for-each-ref"), "worktrees": trees}
	dirs, _ := filepath.Glob(filepath.Join(ts.Getenv("XDG_STATE_HOME"), "marchas", "projects", "*", "tasks"))
	for line := range strings.SplitSeq(trees, "\n") {
		if dir, ok := strings.CutPrefix(line, "worktree "); ok {
			dirs = append(dirs, dir)
			facts["index of "+dir] = git(dir, "ls-files", "--stage", "-v")
		}
	}
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".locks") {
				return filepath.SkipDir
			}
			if data, err := os.ReadFile(path); err == nil {
				facts[path] = string(data)
			}
			return nil
		})
	}
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(facts)) {
		fmt.Fprintf(&all, "%s: %q\n", name, facts[name])
	}
	return all.String()
}
