package vxcmd

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"marchas/e2e/harness"
	"marchas/internal/sys/proc"
	"marchas/internal/vx/github/githubtest"
)

func init() { //nolint:gochecknoinits // it joins the tables of script_test.go
	scriptPrograms["stand-in-claude"] = func() { os.Exit(standInClaude()) }
	scriptCommands["github"] = cmdGitHub
	scriptCommands["hub"] = cmdHub
	scriptCommands["session"] = cmdSession
	scriptCommands["sessions"] = cmdSessions
	scriptCommands["unshipped"] = cmdUnshipped
	scriptCommands["ended"] = cmdEnded
	scriptSetups = append(scriptSetups, func(env *testscript.Env) error {
		env.Values[stageKey{}] = &stage{t: env.T()}
		return nil
	})
}

type stageKey struct{}

// stage is what the commands of one script share.
type stage struct {
	t      testscript.T
	hub    *githubtest.Hub
	queued int
}

// scriptT lets a script stand where a test is expected.
type scriptT struct {
	*testscript.TestScript
	t testscript.T
}

func (s scriptT) Helper()                          {}
func (s scriptT) Failed() bool                     { return false }
func (s scriptT) Cleanup(f func())                 { s.Defer(f) }
func (s scriptT) Fatal(args ...any)                { s.Fatalf("%s", fmt.Sprint(args...)) }
func (s scriptT) Skipf(format string, args ...any) { s.t.Skip(fmt.Sprintf(format, args...)) }

// github pushes the project to a bare $ORIGIN, starts a stand-in GitHub for the
// real gh, and puts a stand-in claude, which passes every review, in $WORK/bin.
func cmdGitHub(ts *testscript.TestScript, _ bool, _ []string) {
	stage, work := ts.Value(stageKey{}).(*stage), ts.Getenv("WORK")
	t := scriptT{ts, stage.t}
	origin, bin := filepath.Join(work, "origin.git"), filepath.Join(work, "bin")
	ts.Check(os.MkdirAll(bin, 0o700))
	ts.Check(os.MkdirAll(filepath.Join(work, "sessions"), 0o700))
	ts.Check(os.Symlink(harness.Program(t, "gh"), filepath.Join(bin, "gh")))
	ts.Check(os.WriteFile(filepath.Join(bin, "claude"), []byte("#!/bin/sh\nexec stand-in-claude \"$@\"\n"), 0o700))

	mustExec(ts, "git", "init", "-q", "--bare", origin)
	mustExec(ts, "git", "-C", ts.Getenv("PROJECT"), "remote", "add", "origin", origin)
	mustExec(ts, "git", "-C", ts.Getenv("PROJECT"), "push", "-qu", "origin", "main")
	stage.hub = githubtest.Start(t, origin)
	for _, entry := range append(stage.hub.Env(), "GH_REPO="+githubtest.Repo, "ORIGIN="+origin, "PATH="+bin+":"+ts.Getenv("PATH")) {
		name, value, _ := strings.Cut(entry, "=")
		ts.Setenv(name, value)
	}
}

// hub N JSON sets fields of pull request N (a githubtest.Pull), which is made
// if it is the next; hub state JSON sets those of githubtest.State. hub N prints
// the title and the body, and hub count the number of pull requests. hub dequeue has
// the merge queue merge the first.
func cmdHub(ts *testscript.TestScript, _ bool, args []string) {
	if args[0] == "dequeue" {
		ts.Check(ts.Value(stageKey{}).(*stage).hub.MergeQueued(1))
		return
	}
	ts.Value(stageKey{}).(*stage).hub.Update(func(s *githubtest.State) {
		n, _ := strconv.Atoi(args[0])
		switch {
		case args[0] == "count":
			fmt.Fprintln(ts.Stdout(), len(s.Pulls))
		case args[0] == "state":
			ts.Check(json.Unmarshal([]byte(args[1]), s))
		case len(args) == 1:
			fmt.Fprintf(ts.Stdout(), "%s\n%s\n", s.Pulls[n-1].Title, s.Pulls[n-1].Body)
		default:
			if n > len(s.Pulls) {
				s.Pulls = append(s.Pulls, &githubtest.Pull{State: "OPEN", Base: "main"})
			}
			setFields(ts, s.Pulls[n-1], args[1])
		}
	})
}

// setFields replaces whole lists, where json.Unmarshal would write over their old items.
func setFields(ts *testscript.TestScript, pull *githubtest.Pull, fields string) {
	for name := range gjson.Parse(fields).Map() {
		reflect.ValueOf(pull).Elem().FieldByName(name).SetZero()
	}
	ts.Check(json.Unmarshal([]byte(fields), pull))
}

// session ANSWER [SHELL] scripts the next session that has no script yet. It
// runs SHELL and leaves with its status, after answering with the file ANSWER
// of $WORK, in which PATHS stands for the changed files; - is a clean review.
// Session N leaves $WORK/sessions/N.prompt, N.args and N.env.
func cmdSession(ts *testscript.TestScript, _ bool, args []string) {
	stage, work := ts.Value(stageKey{}).(*stage), ts.Getenv("WORK")
	stage.queued = max(stage.queued, sessionsRun(work)) + 1
	base := filepath.Join(work, "sessions", strconv.Itoa(stage.queued))
	if args[0] != "-" {
		ts.Check(os.WriteFile(base+".answer", []byte(ts.ReadFile(filepath.Join(work, args[0]))), 0o600))
	}
	ts.Check(os.WriteFile(base+".sh", []byte(strings.Join(args[1:], " ")), 0o600))
}

// sessions N fails unless exactly N sessions have run.
func cmdSessions(ts *testscript.TestScript, _ bool, args []string) {
	if n := sessionsRun(ts.Getenv("WORK")); strconv.Itoa(n) != args[0] {
		ts.Fatalf("%d sessions have run", n)
	}
}

func sessionsRun(work string) int {
	prompts, _ := filepath.Glob(filepath.Join(work, "sessions", "*.prompt"))
	return len(prompts)
}

// unshipped fails if origin has a task's branch, or vx has written a pull request.
func cmdUnshipped(ts *testscript.TestScript, _ bool, _ []string) {
	out, err := exec.Command("git", "--git-dir", ts.Getenv("ORIGIN"), "for-each-ref", "refs/heads/vexillum").CombinedOutput()
	if err != nil || len(out) > 0 {
		ts.Fatalf("origin has %s (%v)", out, err)
	}
	for _, pull := range ts.Value(stageKey{}).(*stage).hub.Pulls() {
		if strings.Contains(pull.Body, "vx:begin") {
			ts.Fatalf("vx wrote the pull request %q", pull.Title)
		}
	}
}

// ended FILE waits for the end of the process whose id is in FILE.
func cmdEnded(ts *testscript.TestScript, _ bool, args []string) {
	id := strings.TrimSpace(ts.ReadFile(args[0]))
	pid, err := strconv.Atoi(id)
	ts.Check(err)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		stat, _ := os.ReadFile("/proc/" + id + "/stat") // in a container, nobody may reap an orphan
		if !proc.Alive(pid) || bytes.Contains(stat, []byte(") Z ")) {
			return
		}
	}
	ts.Fatalf("process %d still runs", pid)
}

const cleanReview = `{"findings":[],"reviewed_paths":PATHS,"risk_level":"low",
	"pr_title":"feat: the reviewer's title","pr_description":"First line.\nSecond line.\nThird line."}`

// standInClaude prints what claude -p --output-format json does. $VX is its parent's id.
func standInClaude() int {
	base := filepath.Join(os.Getenv("WORK"), "sessions", strconv.Itoa(sessionsRun(os.Getenv("WORK"))+1))
	prompt, _ := io.ReadAll(os.Stdin)
	for suffix, content := range map[string]string{".prompt": string(prompt), ".args": strings.Join(os.Args[1:], " "), ".env": strings.Join(os.Environ(), "\n")} {
		if err := os.WriteFile(base+suffix, []byte(content), 0o600); err != nil {
			panic(err)
		}
	}
	status := 0
	if script, _ := os.ReadFile(base + ".sh"); len(script) > 0 {
		cmd := exec.Command("sh", "-c", string(script))
		cmd.Env, cmd.Stderr = append(os.Environ(), fmt.Sprint("VX=", os.Getppid())), os.Stderr
		_ = cmd.Run() // its status is ours
		status = cmd.ProcessState.ExitCode()
	}
	answer, err := os.ReadFile(base + ".answer")
	if err != nil {
		answer = []byte(cleanReview)
	}
	paths := []string{}
	_, files, _ := strings.Cut(string(prompt), "Changed files")
	for _, match := range regexp.MustCompile(`(?m)^[ADMRT] (.*)$`).FindAllStringSubmatch(files, -1) {
		paths = append(paths, match[1])
	}
	list, _ := json.Marshal(paths)
	answer = bytes.ReplaceAll(answer, []byte("PATHS"), list)
	result := map[string]any{"type": "result", "subtype": "success", "is_error": false, "result": string(answer)}
	if json.Valid(answer) {
		result["structured_output"] = json.RawMessage(answer)
	}
	if err := json.NewEncoder(os.Stdout).Encode(result); err != nil {
		panic(err)
	}
	return status
}
