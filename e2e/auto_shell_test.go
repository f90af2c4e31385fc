package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"marchas/e2e/harness"
)

// autoShell drives a run as a script would: with no host and no watcher.
type autoShell struct{ *autoWorld }

type autoFields = map[string]any

func newAutoShell(t *testing.T) autoShell { return autoShell{newAutoWorld(t, harness.Claude)} }

func startedAutoShell(t *testing.T) autoShell {
	w := newAutoShell(t)
	w.slash("1h fix the value")
	started := w.later("start", `{"plan":"p"}`)
	w.phone.Press("Start")
	wantText(w.t, started().Raw, `"status":"started"`)
	return w
}

func (w autoShell) encode(name string, fields autoFields) string {
	event := autoFields{"hook_event_name": name, "session_id": "s", "cwd": w.Project}
	maps.Copy(event, fields)
	data, err := json.Marshal(event)
	if err != nil {
		w.t.Fatal(err)
	}
	return string(data)
}

func (w autoShell) event(name string, fields autoFields) gjson.Result {
	w.t.Helper()
	result := w.Pipe(w.encode(name, fields), "marchas-hook")
	if result.Code != 0 {
		w.t.Fatalf("%s: %v", name, result)
	}
	return gjson.Parse(result.Stdout)
}

func (w autoShell) slash(args string) gjson.Result {
	return w.event("Command", autoFields{"command": "hwip-auto", "args": args})
}

// background starts a program, and returns how to wait for its output.
func (w autoShell) background(stdin, program string, args ...string) func() gjson.Result {
	var stdout bytes.Buffer
	cmd := w.Command(program, args...)
	cmd.Stdin, cmd.Stdout = strings.NewReader(stdin), &stdout
	if err := cmd.Start(); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = cmd.Process.Kill() })
	return func() gjson.Result {
		_ = cmd.Wait() // a refusal is in the output too
		return gjson.Parse(stdout.String())
	}
}

func (w autoShell) later(tool, input string) func() gjson.Result {
	return w.background(`{"session_id":"s","input":`+input+`}`, "hwip-auto", "tool", tool)
}

func (w autoShell) call(tool, input string) string { return w.later(tool, input)().Raw }

// ruled checks the decision on a call ("" for a pass), and returns the whole answer.
func (w autoShell) ruled(want, tool string, input autoFields) string {
	w.t.Helper()
	answer := w.event("PreToolUse", autoFields{"tool_name": tool, "tool_input": input})
	if got := answer.Get("hookSpecificOutput.permissionDecision").Str; got != want {
		w.t.Errorf("%s %v: got %q, want %q: %s", tool, input, got, want, answer.Raw)
	}
	return answer.Raw
}

func (w autoShell) bash(want, command string) string {
	w.t.Helper()
	return w.ruled(want, "Bash", autoFields{"command": command})
}

func (w autoShell) edit(want string) string {
	w.t.Helper()
	return w.ruled(want, "Write", autoFields{"file_path": w.Path("value.txt")})
}

func TestAutoShellOnlyThePersonStarts(t *testing.T) {
	w := newAutoShell(t)
	wantText(w.t, w.event("Command", autoFields{"command": "hwip-auto", "origin": "model"}).Raw, "only the person")
	w.event("Command", autoFields{"command": "agent", "args": "planner"})
	wantText(w.t, w.slash("").Raw, "planner is read-only")
	w.event("Command", autoFields{"command": "agent", "args": "off"})
	prompt := autoFields{"prompt": "/hwip-auto 20 fix it", "permission_mode": "acceptEdits"}
	w.Setenv("CLAUDE_PLUGIN_ROOT", w.Root)
	wantText(w.t, w.event("UserPromptSubmit", prompt).Raw, "runs no plugin modules")
	w.Setenv("CLAUDE_PLUGIN_ROOT", "")
	if w.deadlineFiles() != nil {
		t.Fatal("a refused start left auto-HASH")
	}

	w.Setenv("CLAUDE_PROJECT_DIR", w.Project+"/")
	answer := w.event("UserPromptSubmit", prompt)
	if answer.Get("decision").Exists() {
		t.Errorf("the prompt is held back: %s", answer.Raw)
	}
	wantText(w.t, answer.Get("hookSpecificOutput.additionalContext").Str, "Task: fix it")
	wantText(w.t, answer.Get("systemMessage").Str, "will prompt for shell commands")
	wantText(w.t, w.Read("~/.local/state/hwip/auto-"+strings.Fields(w.Pipe(w.Project+"/", "cksum").Stdout)[0]), " 20\n")
	w.edit("deny")
	w.bash("deny", "touch x")
	w.bash("", "git log")
}

func TestAutoShellGuards(t *testing.T) {
	w := startedAutoShell(t)
	for _, command := range []string{"go test ./...", "npm run build", "rm old.txt", "echo 'git push' > notes.md", "git add -A", "git checkout value.txt"} {
		w.bash("", command)
	}
	for _, command := range []string{
		"true && git push", "gh pr create", "npm publish", "vx ship", "vx land x", "git reset --hard HEAD~", "psql -c 'drop schema x'", "rm mine.txt",
		"echo x > ~/x", "git commit -m x", "git switch main", "rm " + w.deadlineFiles()[0], "hwip-auto extend", "echo {} | marchas-hook",
		"git checkout HEAD~1", "git switch another", "echo x > mine.txt", "mv mine.txt moved.txt",
	} {
		w.bash("deny", command)
	}
	w.edit("")
	w.ruled("deny", "Write", autoFields{"file_path": w.Path("~/.config/marchas/config.toml")})
	w.ruled("allow", "mcp__marchas__hwip_ask", nil)
	wantText(w.t, w.ruled("deny", "mcp__other__hwip_ask", nil), "past the run's ledger")
	wantText(w.t, w.ruled("deny", "AskUserQuestion", nil), "hwip_ask")

	for _, event := range []string{"PreToolUse", "Stop", "PermissionRequest"} {
		if answer := w.event(event, autoFields{"session_id": "other", "tool_name": "Bash", "tool_input": autoFields{"command": "git push"}}); answer.Raw != "" {
			t.Errorf("another session is captured at %s: %s", event, answer.Raw)
		}
	}

	// The refusal spells the call as a grant must. One tap covers it and the host's prompt for it, once.
	post := autoFields{"text": "hi", "channel": "team"}
	reason := gjson.Get(w.ruled("deny", "mcp__slack__post_message", post), "hookSpecificOutput.permissionDecisionReason").Str
	granted := w.later("ask", fmt.Sprintf(`{"title":"Post?","approve":%q}`, reason[strings.LastIndexByte(reason, '\n')+1:]))
	w.phone.Press("Approve")
	wantText(w.t, granted().Raw, `"granted":true`)
	w.ruled("deny", "mcp__slack__post_message", autoFields{"text": "other", "channel": "team"})
	w.ruled("", "mcp__slack__post_message", post)
	prompt := w.encode("PermissionRequest", autoFields{"tool_name": "mcp__slack__post_message", "tool_input": post})
	wantText(w.t, w.background(prompt, "marchas-hook")().Raw, `"behavior":"allow"`)
	again := w.background(prompt, "marchas-hook")
	w.phone.Press("Deny")
	wantText(w.t, again().Raw, `"behavior":"deny"`)
	w.ruled("deny", "mcp__slack__post_message", post)

	w.Write("~/.local/state/marchas/runs/s.json", "{")
	wantText(w.t, w.bash("deny", "ls"), "damaged", "/hwip-auto stop")
	w.slash("stop")
	w.bash("", "ls")
}

// What an agent's file asks about must not wait at pi's terminal.
func TestAutoShellTakesOverPisQuestions(t *testing.T) {
	w := startedAutoShell(t)
	w.Write("~/.pi/agent/agents/careful.md", "---\ndescription: Asks first\npermission:\n  bash: ask\n---\nBe careful.\n")
	wantText(w.t, w.event("Command", autoFields{"host": "pi", "command": "agent", "args": "careful"}).Raw, "careful")
	call := autoFields{"host": "pi", "tool_name": "bash", "tool_input": autoFields{"command": "make gen"}}
	wantText(w.t, w.event("PreToolUse", call).Raw, `"deny"`, "hwip_ask")
	granted := w.later("ask", `{"title":"Generate?","approve":"make gen"}`)
	w.phone.Press("Approve")
	granted()
	if answer := w.event("PreToolUse", call); answer.Raw != "" {
		t.Errorf("after the tap: %s", answer.Raw)
	}
}

func TestAutoShellTurns(t *testing.T) {
	w := startedAutoShell(t)
	w.call("unit", `{"title":"the long one"}`)
	for _, source := range []string{"compact", "resume"} {
		wantText(w.t, w.event("SessionStart", autoFields{"source": source}).Raw, "Task: fix the value", "the long one", "left", "Only green counts")
	}
	wantText(w.t, w.event("Stop", nil).Raw, `"decision":"block"`, "left")

	w.phone.Say("mind the docs")
	wantText(w.t, w.event("Stop", nil).Raw, "mind the docs")

	asked := w.later("ask", `{"title":"Which?","actions":["Left","Right"]}`)
	w.phone.Question("Right")
	w.event("UserPromptSubmit", autoFields{"prompt": "<task-notification>1</task-notification>"})
	wantText(w.t, w.event("UserPromptSubmit", autoFields{"prompt": "2"}).Raw, "Answered: Right")
	wantText(w.t, asked().Raw, `"actionId":"right"`)

	w.event("Interrupt", nil)
	if answer := w.event("Stop", nil); answer.Raw != "" {
		t.Errorf("a paused run holds the turn: %s", answer.Raw)
	}
	w.event("UserPromptSubmit", autoFields{"prompt": "go on"})
	wantText(w.t, w.event("Stop", nil).Raw, `"decision":"block"`)

	w.Write("value.txt", "draft")
	w.Must("hwip-auto", "stop")
	wantText(w.t, w.edit("deny"), "Only wrap-up")
	w.bash("deny", "go generate ./...")
	w.bash("", "git diff")
	w.ruled("allow", "hwip_finish", nil)
	w.Must("hwip-auto", "extend")
	w.edit("")

	w.Write(w.deadlineFiles()[0], fmt.Sprint(time.Now().Add(-4*time.Minute).Unix(), " 60"))
	wantText(w.t, w.edit("deny"), "deadline has passed")
	wantText(w.t, w.Read("value.txt"), "draft")
	w.clockAt(time.Minute)
	wantText(w.t, w.edit("deny"), "the run has ended", "refs/hwip-auto/")
	wantText(w.t, w.Read("value.txt"), "start")
	w.edit("")
}

func TestAutoShellOutage(t *testing.T) {
	w := startedAutoShell(t)
	w.phone.Stop()
	wantText(w.t, w.call("ask", `{"title":"Push?","approve":"git push","timeout":5}`), `"outage":true`, `"granted":false`)
	report := w.Must("hwip-auto", "report")
	if wantText(w.t, report, "Outages:\n- Push?"); strings.Contains(report, "Decided by fallback") {
		t.Errorf("an outage counts as silence:\n%s", report)
	}
}

// Whenever hwip_commit is killed, the work is in the tree, in a commit or on a ref, and the run goes on.
func TestAutoShellKilledCommit(t *testing.T) {
	w := startedAutoShell(t)
	const message = `{"message":"fix: the value"}`
	w.call("unit", `{"title":"timing"}`)
	w.Write("value.txt", "timing")
	began := time.Now()
	w.call("commit", message)
	whole, random := time.Since(began), rand.New(rand.NewPCG(1, 2))

	for round := range 24 {
		content, name := fmt.Sprint("good ", round), fmt.Sprint("new-", round)
		wantText(w.t, w.call("unit", fmt.Sprintf(`{"title":%q}`, name)), `"ok":true`)
		red := round%3 == 2
		if red {
			content = fmt.Sprint("bad ", round)
		}
		w.Write("value.txt", content)
		w.Write(name, content)
		if red {
			w.call("commit", message)
			w.call("commit", message)
		}
		cmd := w.Command("hwip-auto", "tool", "commit")
		cmd.Stdin = strings.NewReader(`{"session_id":"s","input":` + message + `}`)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(random.Float64() * float64(whole))) // where to strike, not a wait
		_ = cmd.Process.Kill()
		_ = cmd.Wait()

		harness.Eventually(t, "the unit is settled", func() bool { return strings.Contains(w.call("commit", message), "no unit is open") })
		holder := "HEAD"
		if red {
			holder = strings.Fields(w.Git("for-each-ref", "--format=%(refname)", "refs/hwip-auto/*/"+name+"-*"))[0]
		}
		if got := w.Git("show", holder+":value.txt", holder+":"+name); got != content+content {
			t.Fatalf("round %d: %s holds %q", round, holder, got)
		}
		wantText(w.t, w.Must("hwip-auto", "report"), w.Git("rev-parse", "--short=12", "HEAD"))
	}
	finished := w.later("finish", "{}")
	w.phone.Press("Done")
	wantText(w.t, finished().Raw, `"status":"done"`)
	if got := w.Git("status", "--porcelain") + " " + w.Git("rev-list", "--count", "main..HEAD"); got != "?? mine.txt 17" {
		t.Errorf("status and commits: %s", got)
	}
	if _, err := os.Stat(filepath.Join(w.Project, ".git", "index.lock")); err == nil {
		t.Error("the index is left locked")
	}
}

func TestAutoShellFullDisk(t *testing.T) {
	w := startedAutoShell(t)
	w.call("unit", `{"title":"cramped"}`)
	w.Write("value.txt", "good")
	head := w.Git("rev-parse", "HEAD")
	const message = `{"message":"fix: the value"}`
	full := w.Pipe(`{"session_id":"s","input":`+message+`}`, "sh", "-c", `ulimit -f 0; exec "$0" tool commit`, harness.Binary(t, "hwip-auto"))
	if full.Code == 0 || w.Git("rev-parse", "HEAD") != head || w.Read("value.txt") != "good" {
		t.Fatalf("on a full disk: %v", full)
	}
	wantText(w.t, w.call("commit", message), `"status":"committed"`)
}

func TestAutoShellTheFirstCallAfterTheFileIsGoneIsHeld(t *testing.T) {
	w := startedAutoShell(t)
	if err := os.Remove(w.deadlineFiles()[0]); err != nil {
		t.Fatal(err)
	}
	wantText(w.t, w.event("PreToolUse", autoFields{"tool_name": "Write", "tool_input": autoFields{"file_path": "a.txt"}}).Raw, `"deny"`, "deadline")
}

func TestAutoShellStopIsHeardAfterTheAskerDied(t *testing.T) {
	w := startedAutoShell(t)
	ask := w.Command("hwip-auto", "tool", "ask")
	ask.Stdin = strings.NewReader(`{"session_id":"s","input":{"title":"Which?","actions":[{"id":"a","label":"This one"}],"fallback":"a"}}`)
	if err := ask.Start(); err != nil {
		t.Fatal(err)
	}
	w.phone.Question("This one")
	_, _ = ask.Process.Kill(), ask.Wait()
	w.event("UserPromptSubmit", autoFields{"prompt": "stop"})
	w.awaitStatus("wrapping up")
}
