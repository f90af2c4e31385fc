package e2e

import (
	"slices"
	"strings"
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

func TestOnePromptInAnotherGear(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		own, lent := harness.Pick(host, "opus", "full"), harness.Pick(host, "sonnet", "other")
		w.Config("[gears.proactive]\nmodel = '" + lent + "'\n")
		s := w.TUI(host, harness.Options{})
		wantBack := func(prompt string) {
			t.Helper()
			s.WaitGone("gear proactive for this prompt")
			s.WaitIdle()
			request := wantEffort(t, w, s, prompt, "high")
			wantSent(t, request, own, "high")
			wantText(t, request.Tail(), "no longer applies")
		}
		hold := func(prompt string) (release chan struct{}) {
			release = make(chan struct{})
			w.API.Script(prompt, fakeapi.Reply{Text: "held no more", Hold: release})
			return release
		}

		w.API.Script("why does this deadlock?", host.Bash("echo hi"), fakeapi.Say("two locks"))
		s.Submit("/marcha proactive why does this deadlock?")
		s.WaitFor("two locks")
		for _, request := range w.API.Requests(fakeapi.Main) {
			wantSent(t, request, lent, "xhigh")
			wantTimes(t, request.Text(), proactivePosture, 1)
		}
		wantBack("after the answer")

		untilTheNextPrompt := func(r *fakeapi.Request) bool { return !strings.Contains(r.Tail(), "after the error") }
		w.API.On(fakeapi.Rule{When: "fail now", Match: untilTheNextPrompt, Times: fakeapi.Always, Reply: fakeapi.Fail(400, "no such luck")})
		s.Submit("/marcha proactive fail now")
		s.WaitFor("no such luck")
		wantBack("after the error")

		hold("take long")
		s.Submit("/marcha proactive take long")
		s.WaitFor("gear proactive for this prompt")
		harness.Eventually(t, "the request", w.API.Busy)
		s.Key("Escape")
		wantBack("after Escape")

		release := hold("go first")
		before := len(w.API.Efforts())
		s.Submit("go first")
		harness.Eventually(t, "the request", w.API.Busy)
		w.API.Script("go second", fakeapi.Say("second is done"))
		s.Submit("/marcha proactive go second")
		s.WaitFor("when this turn has ended")
		close(release)
		s.WaitFor("second is done")
		if got, want := w.API.Efforts()[before:], []string{"high", "xhigh"}; !slices.Equal(got, want) {
			t.Errorf("efforts %v, want %v", got, want)
		}
		wantBack("after the queue")
	})
}

func TestOnePromptsGearEndsWithItsProcess(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		own, lent := harness.Pick(host, "opus", "full"), harness.Pick(host, "sonnet", "other")
		w.Config("default_gear = 'lazy'\n[gears.proactive]\nmodel = '" + lent + "'\n")
		s := w.Headless(host, harness.Options{})
		s.Send("hello")
		id := s.ID()
		held := fakeapi.Reply{Text: "never", Hold: make(chan struct{})}
		w.API.Script("crash", host.Bash("echo hi"), held)
		s.Submit("/marcha proactive crash")
		harness.Eventually(t, "the second request", func() bool { return len(w.API.Requests(fakeapi.Main)) == 3 })
		wantSent(t, w.API.Last(), lent, "xhigh")
		s.Crash()

		s = w.Headless(host, harness.Options{Resume: id, Effort: "high"})
		resumed := wantEffort(t, w, s, "resumed", "medium")
		wantSent(t, resumed, own, "medium")
		wantText(t, resumed.Tail(), lazyPosture)
		s.Close()

		w.API.Script("in print mode", fakeapi.Say("printed answer"))
		printed := w.Must(string(host), harness.Pick(host, "--plugin-dir", "-e"), harness.Plugin(t), "-p", "/marcha proactive in print mode")
		wantText(t, printed, "printed answer")
		wantSent(t, w.API.Last(), lent, "xhigh")
		wantTimes(t, w.API.Last().Text(), lazyPosture, 0)
	})
}

func TestEscalateGivesTheLastAttemptItsGear(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := newAutoWorld(t, host)
		own, lent := harness.Pick(host, "opus", "per-message"), harness.Pick(host, "opus", "other")
		w.Config("default_gear = 'lazy'\n" + harness.Pick(host, "", "[gears.proactive]\nmodel = 'other'\n"))
		s := w.Headless(host, harness.Options{Model: harness.Pick(host, "opus", harness.PiPerMessage)})
		wantText(t, s.Send("/hwip-auto --escalate turbo 1h fix the value"), "no run has started", `Unknown gear "turbo"`)
		s.Submit("/hwip-auto --escalate Proactive 1h fix the value")
		w.next("Task: fix the value")
		w.replies <- w.tool("start", `{"plan":"fix"}`)
		w.phone.Press("Start")
		w.next(`"status":"started"`)
		attempt := func(value string) {
			t.Helper()
			w.does(w.value(value))
			w.does(w.tool("commit", `{"message":"fix: mend the value"}`))
		}

		w.does(w.tool("unit", `{"title":"the value"}`))
		attempt("bad1")
		wantSent(t, w.last, own, "medium")
		attempt("bad2")
		wantSent(t, w.last, lent, "xhigh")
		wantText(t, w.last.Tail(), proactivePosture)
		wantText(t, w.last.LastResult().Text, `"attemptsLeft":1`)
		w.does(w.value("good"))
		wantSent(t, w.last, lent, "xhigh")
		wantTimes(t, w.last.Text(), proactivePosture, 1)
		w.does(w.tool("commit", `{"message":"fix: mend the value"}`), lazyPosture)
		wantSent(t, w.last, own, "medium")
		w.does(w.tool("unit", `{"title":"the next"}`))
		wantSent(t, w.last, own, "medium")
	})
}

func TestABudgetsGearReachesTheNextRequestOfTheTurn(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		w.Config("[budget]\nsession = 1\non_limit = 'eco'\n")
		dear := host.Bash("echo hi")
		dear.Usage = fakeapi.Usage{Input: 10, Output: 100_000}
		w.API.Script("work", dear, fakeapi.Say("finished"))
		wantText(t, w.Headless(host, onDefaults(w, host)).Send("work"), "finished")
		requests := w.API.Requests(fakeapi.Main)
		if len(requests) != 2 {
			t.Fatalf("requests: %v", requests)
		}
		wantSent(t, requests[0], "opus", "medium")
		wantSent(t, requests[1], "sonnet", "low")
		wantTimes(t, requests[1].Text(), "The person wants to spend little", 1)
	})
}

func TestOnePromptsGearDoesNotLastForTheRestOfARun(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := newAutoWorld(t, host)
		w.Config("default_gear = 'lazy'\n")
		s := w.Headless(host, harness.Options{})
		w.begin(s)
		s.Interrupt()
		w.awaitStatus("paused")
		w.replies <- fakeapi.Say("too late") // for the request that was cut off
		s.Submit("/marcha proactive why is it red?")
		w.next("why is it red?")
		wantSent(t, w.last, "", "xhigh")
		w.does(fakeapi.Say("a typo"))
		wantSent(t, w.last, "", "medium")
		wantText(t, w.last.Tail(), lazyPosture)
	})
}
