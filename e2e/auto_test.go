package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

func TestAutoWholeRun(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := newAutoWorld(t, host)
		s := w.Headless(host, harness.Options{})
		s.Submit("hello")
		if w.next(); w.offered() {
			t.Error("the tools are offered before a run")
		}
		w.replies <- fakeapi.Say("hi")
		s.Wait()
		s.Send("/marcha lazy")
		w.begin(s)
		const warning = "will wait until you shift up"
		harness.Eventually(t, "the person to be warned", func() bool { return strings.Contains(everythingShown(s), warning) })
		wantTimes(t, w.API.Last().Text(), warning, 0)
		hash := strings.Fields(w.Pipe(w.Project, "cksum").Stdout)[0]
		wantText(w.t, w.Read("~/.local/state/hwip/auto-"+hash), " 60\n")

		t.Log("a green unit")
		w.does(w.tool("unit", `{"title":"make it good"}`), `"timeLeft"`)
		w.does(w.value("good"))
		w.does(host.Bash("git commit -am mine"), "hwip_commit")
		w.does(w.tool("commit", `{"message":"fix: make it good"}`), `"status":"committed"`)
		green := w.Git("rev-parse", "--short=12", "HEAD")
		w.phone.WaitMessage(w.phone.Topic, green)

		t.Log("a thrice-red one")
		w.does(w.tool("unit", `{"title":"make it better"}`))
		w.does(w.value("bad"))
		for _, status := range []string{"red", "red", "reverted"} {
			w.does(w.tool("commit", `{"message":"fix: better"}`), `"status":"`+status+`"`)
		}
		wantText(w.t, w.Read("value.txt"), "good")

		t.Log("an early end of the turn, and steering")
		w.does(fakeapi.Say("That is all."), "The run is still on", "left")
		w.phone.Say("mind the docs")
		w.phone.WaitMessage(w.phone.Topic, "Passed on to the agent")
		w.does(host.Bash("true"), "mind the docs")

		t.Log("a fallback")
		w.replies <- w.tool("ask", `{"title":"Which store?","actions":[{"id":"lite","label":"SQLite"},{"id":"pg","label":"Postgres"}],"fallback":"lite"}`)
		w.phone.Question("Postgres")
		w.clockAt(4 * time.Minute)
		w.next(`"actionId":"lite"`, `"timedOut":true`)

		t.Log("a push skipped on silence, and one granted by a tap")
		const skipped, push = "git push origin HEAD:skipped", "git push origin HEAD:granted"
		w.replies <- w.tool("ask", fmt.Sprintf(`{"title":"Push?","approve":%q}`, skipped))
		w.phone.Question("Approve")
		w.clockAt(8 * time.Minute)
		w.next(`"granted":false`)
		w.does(host.Bash(skipped), "Refused without a tap")
		w.replies <- w.tool("ask", fmt.Sprintf(`{"title":"Push now?","approve":%q}`, push))
		wantText(w.t, w.phone.Press("Approve").Get("message").Str, push)
		w.next(`"granted":true`)
		w.does(host.Bash(push))
		w.does(host.Bash(push), "Refused without a tap")
		if got := w.Git("ls-remote", "origin"); !strings.HasSuffix(got, "refs/heads/granted") || strings.Contains(got, "skipped") {
			t.Errorf("origin has %s", got)
		}

		t.Log("the deadline, and +30m")
		w.clockAt(62 * time.Minute)
		w.does(w.value("late"), "deadline has passed")
		w.replies <- w.tool("finish", `{}`)
		w.phone.Question("+30m")
		if files := w.deadlineFiles(); files != nil {
			t.Errorf("%v outlives the wrap-up", files)
		}
		w.phone.Press("+30m")
		w.next(`"status":"extended"`, `"timeLeft":"30m"`)
		wantText(w.t, w.Read("~/.local/state/hwip/auto-"+hash), " 30\n")

		t.Log("an early stop, and the report")
		w.does(w.tool("unit", `{"title":"one more"}`), `"ok":true`)
		w.does(w.value("bad again"))
		w.phone.Press("Stop")
		w.awaitStatus("wrapping up")
		w.does(w.value("after stop"), "Only wrap-up may run")
		w.replies <- w.tool("finish", `{"remaining":"the docs"}`)
		w.phone.Press("Done")
		w.next(`"status":"done"`)
		w.replies <- fakeapi.Say("Finished.")
		s.Wait()

		report := w.Must("hwip-auto", "report")
		ref := w.Git("for-each-ref", "--format=%(refname)", "refs/hwip-auto/*/one-more-*")
		wantText(w.t, report, green+" fix: make it good", "make it better: red three times", "Which store? → SQLite", skipped, "the docs", "stopped it from the phone", ref)
		wantText(w.t, w.Git("show", ref+":value.txt"), "bad again")
		if got := w.Git("status", "--porcelain"); got != "?? mine.txt" || w.deadlineFiles() != nil {
			t.Errorf("left behind: %s %v", got, w.deadlineFiles())
		}
		harness.Eventually(t, "the report is in the conversation", func() bool {
			return slices.ContainsFunc(s.Events(), func(e gjson.Result) bool {
				return (e.Get("subtype").Str == "ui_log" || e.Get("method").Str == "notify") && strings.Contains(e.Raw, ref)
			})
		})

		t.Log("the tools go with the run, and come back with the next")
		s.Submit("thanks")
		w.next("thanks")
		harness.Eventually(t, "the tools are gone", func() bool {
			return strings.Contains(w.does(w.tool("unit", `{"title":"x"}`)), harness.Pick(host, "No such tool", "not found"))
		})
		w.replies <- fakeapi.Say("Welcome.")
		w.begin(s)
	})
}

// The person at the keyboard answers, steers, pauses and comes back.
func TestAutoAtTheTerminal(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := newAutoWorld(t, host)
		s := w.TUI(host, harness.Options{})
		s.Submit("/hwip-auto 5m fix the value")
		w.next("Task: fix the value")
		s.WaitFor("this one lasts 10m")
		w.does(w.value("early"), "call hwip_start")
		w.replies <- w.tool("start", `{"plan":"look, then fix"}`)
		s.WaitFor("[1] Start")
		s.Submit("1")
		w.next(`"status":"started"`)
		w.does(w.tool("unit", `{"title":"draft it"}`))
		w.does(w.value("draft"))
		s.WaitFor("Answered: Start")

		w.replies <- w.tool("ask", `{"title":"Which store?","actions":[{"id":"lite","label":"SQLite"}]}`)
		w.phone.Question("SQLite")
		s.WaitFor("[1] SQLite")
		s.Key("Escape")
		s.WaitFor("hwip-auto paused")
		s.WaitIdle()
		s.Submit("use files instead")
		w.next("use files instead")
		w.does(fakeapi.Say("Will do."), "The run is still on")

		w.replies <- w.tool("ask", `{"title":"Sure?","actions":[{"id":"yes","label":"Quite"}]}`)
		s.WaitFor("[1] Quite")
		s.Key("Escape")
		s.WaitFor("hwip-auto paused")
		w.clockAt(time.Hour)
		s.WaitFor("left in the working tree")
		s.WaitGone("hwip-auto paused")
		if strings.Count(w.last.Text(), "The person typed this") != 1 {
			t.Error("the answer also went on as a prompt")
		}
		wantText(w.t, w.Read("value.txt"), "draft")
	})
}

// Without a phone, only what the person types approves.
func TestAutoWithoutAPhone(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := newAutoWorld(t, host)
		if err := os.Remove(w.Path("~/.config/marchas/ntfy.json")); err != nil {
			t.Fatal(err)
		}
		s := w.TUI(host, harness.Options{})
		s.Submit("/hwip-auto for 2 hours fix the value")
		s.WaitFor("no two-way channel")
		s.Submit("/hwip-auto --no-phone for 2 hours fix the value")
		w.next("Task: fix the value")
		w.replies <- w.tool("start", `{"plan":"look, then fix"}`)
		s.WaitFor("[1] Start")
		w.clockAt(4 * time.Minute)
		w.next(`"status":"started"`)

		const push = "git push origin HEAD"
		w.replies <- w.tool("ask", fmt.Sprintf(`{"title":"Push?","approve":%q}`, push))
		s.WaitFor("[1] No (the default)")
		s.Key("Enter")
		w.clockAt(8 * time.Minute)
		w.next(`"granted":false`)
		w.replies <- w.tool("ask", fmt.Sprintf(`{"title":"Push now?","approve":%q}`, push))
		s.WaitFor("Push now?")
		s.Submit("yes")
		w.next(`"granted":true`)
		w.does(host.Bash(push))
		wantText(t, w.Git("ls-remote", "origin"), "refs/heads/auto/")
	})
}

// A run outlives an API error, a crash, a resume and a compaction, and the binary ends one whose model will not.
func TestAutoSurvivesAndEndsByItself(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := newAutoWorld(t, host)
		w.SetJSON("~/.pi/agent/settings.json", "compaction.keepRecentTokens", 1)
		s := w.Headless(host, harness.Options{})
		w.begin(s)
		w.does(w.tool("unit", `{"title":"the long one"}`))
		w.does(w.value("draft"))

		w.fails("Your limit resets at noon")
		w.clockAt(2 * time.Minute)
		w.next("The run is still on", "0 of 3 reds")
		w.fails("Still over the limit")
		id := s.ID()
		s.Kill()
		w.awaitStatus("crashed or was closed")
		wantText(w.t, w.Must("hwip-auto", "report"), "the long one (still open")

		s = w.Headless(host, harness.Options{Resume: id})
		s.Send("/compact")
		s.Submit("carry on")
		w.next("carry on")
		wantText(w.t, w.last.Text(), "Task: fix the value", "Branch: auto/", "the long one")
		w.does(w.tool("notify", `{"title":"Back at work"}`), `"sent":true`)
		w.does(host.Bash("git push origin HEAD"), "Refused without a tap")

		w.clockAt(70 * time.Minute)
		w.phone.WaitMessage(w.phone.Topic, "the deadline was reached")
		w.awaitStatus("No run is live")
		s.Wait() // the turn that still waited for its reply has been ended
		wantText(w.t, w.Read("value.txt"), "start")
		wantText(w.t, w.Git("show", w.Git("for-each-ref", "--format=%(refname)", "refs/hwip-auto")+":value.txt"), "draft")
	})
}

// With -p, the host stays for the whole run.
func TestAutoInOneCommand(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := newAutoWorld(t, host)
		args := harness.Pick(host, []string{"--plugin-dir", harness.Plugin(t)}, []string{"-e", harness.Plugin(t), "--model", harness.PiModel})
		ended := autoShell{w}.background("", string(host), append(args, "-p", "/hwip-auto fix the value")...)
		w.next("Task: fix the value")
		w.replies <- w.tool("start", `{"plan":"p"}`)
		w.phone.Press("Start")
		w.next(`"status":"started"`)
		w.does(fakeapi.Say("One."), "The run is still on")
		w.does(fakeapi.Say("Two."), "The run is still on")
		w.replies <- fakeapi.Say("Three.")
		ended()
		wantText(w.t, w.Must("hwip-auto", "report"), "three turns in a row with no progress")
	})
}

func TestAutoRelaysPermissionPrompts(t *testing.T) {
	w := newAutoWorld(t, harness.Claude)
	s := w.TUI(harness.Claude, harness.Options{Ask: true})
	w.begin(s)
	harness.Eventually(t, "the warning", func() bool { return strings.Contains(s.History(), "will prompt for edits and shell commands") })

	w.replies <- w.host.Bash("touch allowed")
	wantText(w.t, w.phone.Press("Allow").Get("message").Str, "touch allowed")
	w.next()
	w.replies <- w.host.Bash("touch denied")
	w.phone.Question("Allow")
	w.clockAt(4 * time.Minute)
	w.next("Permission was not given")
	if !w.Exists("allowed") || w.Exists("denied") {
		t.Errorf("allowed: %v, denied: %v", w.Exists("allowed"), w.Exists("denied"))
	}

	// Answered in the host's own dialog, the question leaves the phone.
	w.replies <- w.host.Bash("until test -e release; do sleep 0.1; done; touch here")
	w.phone.Question("Allow")
	answerPrompt(s, "Enter")
	harness.Eventually(t, "the question is withdrawn", func() bool { return !strings.Contains(fmt.Sprint(w.phone.Screen()), `"Allow"`) })
	w.Write("release", "")
	if w.next(); !w.Exists("here") {
		t.Errorf("the call allowed at the terminal did not run: %s", w.last.Tail())
	}

	// Escape in that dialog pauses the run.
	w.replies <- w.host.Bash("touch never")
	w.phone.Question("Allow")
	answerPrompt(s, "Escape")
	s.WaitFor("hwip-auto paused")
	s.Submit("go on")
	w.next("go on")

	w.does(fakeapi.Use("AskUserQuestion", gjson.Parse(`{"questions":[{"question":"Which?","header":"Pick","multiSelect":false,
		"options":[{"label":"a","description":"a"},{"label":"b","description":"b"}]}]}`).Value()), "Ask with hwip_ask")
}

func TestAutoBriefsTheModelAgainAfterARewind(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := newAutoWorld(t, host)
		s := w.TUI(host, harness.Options{})
		for _, prompt := range []string{"alpha", "beta"} {
			s.Submit(prompt)
			w.next(prompt)
			w.replies <- fakeapi.Say("noted")
			s.WaitIdle()
		}
		w.begin(s)
		s.Key("Escape")
		w.awaitStatus("paused")
		w.replies <- fakeapi.Say("too late")
		s.WaitIdle()

		rewindTo(s, host, "beta")
		s.Submit("go on")
		w.next("go on")
		wantTimes(t, w.last.Text(), "Only green counts", 1)
		if !w.offered() {
			t.Error("the run's tools are gone")
		}
	})
}
