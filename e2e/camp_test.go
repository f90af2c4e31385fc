package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

const campWork = "echo fixed >fix.txt && git add fix.txt && git commit -qm 'Fix it'"

// campWorld has vx on the agents' PATH.
func campWorld(t *testing.T) *harness.World {
	t.Helper()
	w := harness.New(t)
	w.AddPath(filepath.Join(harness.Plugin(t), "bin"))
	return w
}

// loadPluginInPanes has the hosts that vx camp fix --tmux starts load marchas, and ends them with the test.
func loadPluginInPanes(t *testing.T, w *harness.World) {
	t.Helper()
	w.Setenv("CLAUDE_CODE_PLUGIN_DIRS", harness.Plugin(t))
	w.SetJSON("~/.claude/settings.json", "permissions", map[string]any{"defaultMode": "default", "disableAutoMode": "disable", "allow": []string{"Bash"}})
	w.SetJSON("~/.pi/agent/settings.json", "packages", []string{harness.Plugin(t)})
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(w.Run("tmux", "capture-pane", "-p", "-t", "vx:fix"), w.Run("vx", "status"))
		}
		w.Run("tmux", "kill-server") // the world's own
	})
}

func campFinished(w *harness.World) {
	w.Must("sh", "-c", `cd "$(vx camp fix)" && `+campWork+" && vx done")
}

func campTask(w *harness.World, field string) string {
	return gjson.Get(w.Must("vx", "status", "--json"), "tasks.0."+field).String()
}

func campQuestion(host harness.Host) string {
	return harness.Pick(host, "Do you want to proceed?", "Allow this call?")
}

func TestCampHostAsksBeforeLanding(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := campWorld(t)
		campFinished(w)
		s := w.TUI(host, harness.Options{})
		for _, answer := range []struct {
			prompt, key string
			lands       bool
		}{{"first try", "Escape", false}, {"second try", "Enter", true}} {
			w.API.Script(answer.prompt, host.Bash("vx land fix"))
			s.Submit(answer.prompt)
			if !strings.Contains(s.WaitFor(campQuestion(host)), "lands task fix on main") {
				t.Fatal("the question does not say what it is about")
			}
			s.Key(answer.key)
			s.WaitUntil("the question to be answered", func(screen string) bool {
				open := strings.Contains(screen, campQuestion(host))
				if open && answer.lands { // Claude Code ignores a yes in a dialog's first moments
					s.Key(answer.key)
				}
				return !open
			})
			s.WaitIdle()
			if w.Exists("fix.txt") != answer.lands {
				t.Fatalf("after %s, landed is %v", answer.key, !answer.lands)
			}
		}
	})
}

func TestCampUnattendedLandingNeedsYolo(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := campWorld(t)
		campFinished(w)
		land := func() {
			w.API.Script("land it", host.Bash("vx land fix"), fakeapi.Say("ok"))
			if host == harness.Pi { // over RPC, pi can ask
				harness.Program(t, "node")
				w.Must("pi", "-e", harness.Plugin(t), "--model", harness.PiModel, "-p", "land it")
			} else {
				w.Headless(host, harness.Options{}).Send("land it")
			}
		}
		land()
		if w.Exists("fix.txt") || !strings.Contains(w.API.Last().Tail(), "can't ask") {
			t.Fatalf("not refused: %s", w.API.Last().Tail())
		}
		w.Must("vx", "yolo", "on")
		land()
		if !w.Exists("fix.txt") {
			t.Fatalf("not landed: %s", w.API.Last().Tail())
		}
	})
}

// From vx camp --tmux to the strike: the agent gets its prompt and an amendment, its stops settle
// the task, and the session in the main checkout hears of it.
func TestCampAgentInPane(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := campWorld(t)
		commander := w.Headless(host, harness.Options{})
		commander.Send("hello")

		loadPluginInPanes(t, w)
		w.Setenv("MARCHAS_GEAR", "lazy")
		w.Setenv("MARCHAS_AGENT", "planner")
		w.API.Script("mend the login", host.Bash(campWork), fakeapi.Say("mended"))
		w.Must("vx", "camp", "fix", "--tmux", "--harness", string(host), "--prompt", "mend the login",
			"--model", harness.Pick(host, "opus", harness.PiModel), "--thinking", "xhigh")
		done := func() bool { return campTask(w, "status") == "done" }
		harness.Eventually(t, "the task to settle", done)
		if effort := w.API.Last().Effort(); effort != "xhigh" {
			t.Errorf("the agent runs at %s: it inherited a gear", effort)
		}

		commander.Send("any news")
		if told := w.API.Last().Tail(); !strings.Contains(told, "task fix is done") {
			t.Errorf("the commander was told %s", told)
		}

		w.API.Script("the last line", host.Bash("touch test.txt && git add . && git commit -qm Test"), fakeapi.Say("tested"))
		w.Must("vx", "prompt", "fix", strings.Repeat("add a test\n", 30)+"the last line")
		harness.Eventually(t, "the task to settle again", done)

		// Enter would say yes to the person's question, so nothing is typed while one is open.
		w.API.Script("ask for yolo", host.Bash("vx yolo on"))
		w.Must("vx", "prompt", "fix", "ask for yolo")
		harness.Eventually(t, "the question", func() bool {
			return strings.Contains(w.Must("tmux", "capture-pane", "-p", "-t", "vx:fix"), campQuestion(host))
		})
		harness.Eventually(t, "the board to show the question", func() bool { return campTask(w, "agent") == "waiting" })
		if sent := w.Run("vx", "decide", "fix", "1"); !strings.Contains(sent.Stderr, "waiting for an answer") || !strings.Contains(w.Must("vx", "yolo"), "is off") {
			t.Errorf("vx decide answered the question: %s", sent)
		}

		w.Must("tmux", "send-keys", "-t", "vx:fix", "Escape")
		harness.Eventually(t, "the board to show the question gone", func() bool { return campTask(w, "agent") == "idle" })

		w.Must("vx", "done", "fix")
		if out := w.Must("vx", "land", "fix"); !w.Exists("test.txt") || !strings.Contains(out, "closed pane") {
			t.Errorf("vx land said %s", out)
		}
	})
}

func TestCampDuringARun(t *testing.T) {
	w := newAutoShell(t)
	w.Project = w.Must("vx", "camp", "fix")
	w.Must("sh", "-c", campWork)
	w.slash("1h fix the value")
	started := w.later("start", `{"plan":"p"}`)
	w.phone.Press("Start")
	wantText(w.t, started().Raw, `"status":"started"`)

	w.event("Stop", nil)
	if status := campTask(w.World, "status"); status != "running" {
		t.Errorf("a stop in a run left the task %s", status)
	}
	// The phone's grant is the answer: the host is not asked as well.
	for _, command := range []string{"vx ship fix", "direnv exec . vx ship fix"} {
		w.bash("deny", command)
		granted := w.later("ask", `{"title":"Ship?","approve":"`+command+`"}`)
		w.phone.Press("Approve")
		wantText(w.t, granted().Raw, `"granted":true`)
		answer := w.event("PreToolUse", autoFields{"tool_name": "Bash", "tool_input": autoFields{"command": command}})
		if decision := answer.Get("hookSpecificOutput.permissionDecision").Str; decision == "ask" || decision == "deny" {
			t.Errorf("%s after a grant: %s", command, answer.Raw)
		}
	}
}
