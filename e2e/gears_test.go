package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

const (
	lazyPosture      = "The work is already specified"
	proactivePosture = "Look beyond the request"
)

func TestGearsRewriteTheWire(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		s := w.Headless(host, harness.Options{Plugin: w.Bundle("mi plugin añejo")})
		first := wantEffort(t, w, s, "first", "high")
		wantTimes(t, first.Text(), "[marchas:", 0)

		wantText(t, s.Send("/marcha LAZY"), "Gear: lazy (max effort: medium)")
		wantText(t, s.Send("/marcha"), "session high, lazy caps at medium, sent medium")
		wantText(t, s.Send("/marcha turbo"), "lazy, medium, proactive")
		if n := len(w.API.Requests(fakeapi.Main)); n != 1 {
			t.Fatalf("the commands cost %d requests", n-1)
		}
		w.API.Script("second", host.Bash("echo hi"), fakeapi.Reply{Text: "done", Usage: fakeapi.Usage{Input: 5, Output: 777, CacheRead: 4242}})
		s.Send("second")
		second := w.API.Last()
		wantTimes(t, second.Text(), lazyPosture, 1)
		wantTimes(t, second.Text(), "max effort", 0)
		if second.System() != first.System() {
			t.Error("the shift changed the system prompt, and so lost the cache")
		}

		s.Send("/marcha proactive")
		wantText(t, wantEffort(t, w, s, "third", "xhigh").Tail(), proactivePosture)
		s.Send("/marcha medium")
		wantEffort(t, w, s, "fourth", "high")
		if got, want := w.API.Efforts(), []string{"high", "medium", "medium", "xhigh", "high"}; !slices.Equal(got, want) {
			t.Errorf("efforts %v, want %v", got, want)
		}
		wantText(t, strings.Join(strings.Fields(s.Send("/marcha stats")), " "), "5 requests, 3 rewritten", "lazy 2 2 787 4242")
		wantText(t, w.Must("marchas-hook", "stats"), "5 requests, 3 rewritten")

		s.Send("/marcha lazy")
		s.Send(host.Clear())
		wantTimes(t, wantEffort(t, w, s, "afresh", "high").Text(), lazyPosture, 0)
	})
}

func TestALevelSetByHandWinsUntilTheNextShift(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		s := w.Headless(host, harness.Options{})
		s.Send("/marcha lazy")
		wantEffort(t, w, s, "capped", "medium")
		s.Send("/model " + harness.Pick(host, "sonnet", harness.PiOther))
		wantText(t, wantEffort(t, w, s, "another model is no override", "medium").Model(), harness.Pick(host, "sonnet", "other"))
		s.Send(host.SetEffort("xhigh"))
		wantEffort(t, w, s, "by hand", "xhigh")
		s.Send("/model " + harness.Pick(host, "opus", harness.PiModel))
		wantText(t, s.Send("/marcha"), "set by hand")
		s.Send(host.SetEffort("xhigh"))
		s.Send("/marcha lazy")
		wantEffort(t, w, s, "capped again", "medium")
		if host == harness.Claude { // pi's RPC reports no repeat
			s.Send("/effort xhigh")
			wantEffort(t, w, s, "repeated", "xhigh")
		}
	})
}

func TestAGearSurvivesCompactionResumeAndFork(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		s := w.Headless(host, harness.Options{})
		s.Send("/marcha lazy")
		s.Send("one")
		s.Send("two " + strings.Repeat("filler ", 200))
		s.Send("/compact")
		if len(w.API.Requests(fakeapi.Side)) == 0 {
			t.Fatal("nothing was compacted")
		}
		wantTimes(t, wantEffort(t, w, s, "after the compaction", "medium").Text(), lazyPosture, 1)
		id := s.ID()
		s.Close()

		neighbour := w.Headless(host, harness.Options{})
		wantTimes(t, wantEffort(t, w, neighbour, "another session", "high").Text(), lazyPosture, 0)
		neighbour.Close()

		fork := w.Headless(host, harness.Options{Resume: id, Fork: true, Effort: "high"})
		wantTimes(t, wantEffort(t, w, fork, "forked", "medium").Text(), lazyPosture, 1)
		fork.Send("/marcha proactive")
		fork.Close()

		s = w.Headless(host, harness.Options{Resume: id, Effort: "high"})
		wantTimes(t, wantEffort(t, w, s, "resumed", "medium").Text(), lazyPosture, 1)
		s.Close()

		w.SetJSON("~/.local/state/marchas/sessions/"+id+".json", "shifted_at", "2020-01-01T00:00:00Z")
		s = w.Headless(host, harness.Options{Resume: id, Effort: "high"})
		wantText(t, wantEffort(t, w, s, "expired", "high").Tail(), "no longer applies")
		wantTimes(t, wantEffort(t, w, s, "later", "high").Text(), "no longer applies", 1)
	})
}

func TestASubagentKeepsItsEffort(t *testing.T) {
	w := harness.New(t)
	w.Setenv("MARCHAS_GEAR", "lazy")
	w.API.Script("delegate", harness.Delegate("general-purpose", "look around"), fakeapi.Say("done"))
	w.Headless(harness.Claude, harness.Options{}).Send("delegate")
	subagents := w.API.Requests(fakeapi.Subagent)
	if len(subagents) == 0 || subagents[0].Effort() != "high" || w.API.Last().Effort() != "medium" {
		t.Fatalf("subagent requests %v and main request %v, want high and medium", subagents, w.API.Last())
	}
	wantTimes(t, w.API.Last().Text(), lazyPosture, 1)
}

func TestPiChoosesAmongTheModelsLevels(t *testing.T) {
	w := harness.New(t)
	s := w.Headless(harness.Pi, harness.Options{})
	for _, row := range []struct{ model, gear, want string }{
		{harness.PiNoMedium, "lazy", "low"},
		{harness.PiNoXhigh, "proactive", "high"},
		{harness.PiPerMessage, "lazy", "medium"},
		{harness.PiBudget, "lazy", "budget:8192"},
	} {
		s.Send("/model " + row.model)
		s.Send("/thinking high")
		s.Send("/marcha " + row.gear)
		wantEffort(t, w, s, row.model, row.want)
	}
}

func TestAShiftInTheMiddleOfATurn(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		release := make(chan struct{})
		held := host.Bash("echo hi")
		held.Hold = release
		w.API.Script("slow", held, fakeapi.Say("finished"))
		s := w.TUI(host, harness.Options{Model: harness.Pick(host, "claude-opus-4-7", "")})
		s.Submit("slow")
		harness.Eventually(t, "the request", w.API.Busy)
		s.Submit("/marcha lazy")
		s.WaitFor("from the next request")
		close(release)
		s.WaitFor("finished")
		if got, want := w.API.Efforts(), []string{"high", "medium"}; !slices.Equal(got, want) {
			t.Errorf("efforts %v, want %v", got, want)
		}
		wantTimes(t, w.API.Last().Text(), lazyPosture, 1)
		wantTimes(t, w.API.Last().Text(), "max effort", 0)
		s.WaitIdle()
		wantTimes(t, wantEffort(t, w, s, "next", "medium").Text(), lazyPosture, 1)

		// The fork finds its parent by that shift's mark, and not by one that the model has read since.
		stranger := "[marchas:gear:stranger:abc]"
		w.Pipe(commandEvent("stranger", "marcha", "proactive"), "marchas-hook")
		wantText(t, tryTool(t, w, s, host.Bash("echo '"+stranger+"'")).Text, stranger)
		id := s.ID()
		s.Close()
		fork := w.Headless(host, harness.Options{Resume: id, Fork: true, Effort: "high"})
		wantTimes(t, wantEffort(t, w, fork, "forked", "medium").Text(), lazyPosture, 1)
	})
}

// rewindTo takes the conversation back to before a prompt, and empties the editor.
func rewindTo(s *harness.TUI, host harness.Host, prompt string) {
	s.Submit(harness.Pick(host, "/rewind", "/tree"))
	s.WaitFor(harness.Pick(host, "Restore the code", "Session Tree"))
	if host == harness.Pi {
		s.Type(prompt)
		s.WaitUntil("the search to select it", func(screen string) bool { return strings.Contains(lastSelected(screen), prompt) })
	}
	for !strings.Contains(lastSelected(s.Screen()), prompt) {
		before := s.Screen()
		s.Key("Up")
		s.WaitUntil("the selection moves", func(screen string) bool { return screen != before })
	}
	s.Key("Enter")
	s.WaitFor(harness.Pick(host, "Restore conversation", "No summary"))
	s.Key("Enter")
	s.WaitGone(harness.Pick(host, "Restore conversation", "No summary"))
	s.WaitIdle()
	s.Key("C-u")
}

func lastSelected(screen string) string {
	for _, line := range slices.Backward(strings.Split(screen, "\n")) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "❯") || strings.HasPrefix(line, "›") {
			return line
		}
	}
	return ""
}

func TestGearsInTheTerminal(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		s := w.TUI(host, harness.Options{})
		s.WaitFor("gear medium")
		wantEffort(t, w, s, "alpha", "high")
		wantEffort(t, w, s, "beta", "high")

		s.Type("/march")
		wantTimes(t, s.WaitFor("how hard the model thinks"), "/marchas:", 0) // those serve a host without modules
		s.Type("a pro")
		s.WaitFor("min effort: xhigh")
		s.Key("C-u")
		s.Submit("/marcha lazy")
		s.WaitFor("gear lazy · effort medium (session high)")
		wantEffort(t, w, s, "gamma", "medium")

		rewindTo(s, host, "beta")
		rewound := wantEffort(t, w, s, "delta", "medium")
		wantTimes(t, rewound.Text(), "gamma", 0)
		wantTimes(t, rewound.Text(), lazyPosture, 1)

		s.Submit(host.SetEffort("high")) // the present level
		s.WaitFor("effort set by hand")
		wantEffort(t, w, s, "epsilon", "high")

		s.Key("F7")
		s.WaitFor("Gear: medium")
		s.Key("F7")
		s.WaitFor("gear proactive · effort xhigh")
		wantEffort(t, w, s, "zeta", "xhigh")

		parent := s.ID()
		s.Send(harness.Pick(host, "/branch", "/clone"))
		wantTimes(t, wantEffort(t, w, s, "eta", "xhigh").Text(), proactivePosture, 1)
		if s.ID() == parent {
			t.Error("the session was not forked")
		}
	})
}

func TestTheEffortMenu(t *testing.T) {
	w := harness.New(t)
	s := w.TUI(harness.Claude, harness.Options{})
	s.Submit("/marcha lazy")
	s.WaitFor("gear lazy")
	for _, row := range []struct{ key, outcome, effort string }{{"Escape", "Cancelled", "medium"}, {"Enter", "Set effort level to high", "high"}} {
		s.Submit("/effort")
		s.WaitFor("esc to cancel")
		s.Key(row.key)
		s.WaitFor(row.outcome)
		wantEffort(t, w, s, "after "+row.key, row.effort)
	}
}

func TestAMissingBinaryBlocksNothing(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		plugin := w.Bundle("plugin")
		if err := os.Remove(filepath.Join(plugin, "bin", "marchas-hook")); err != nil {
			t.Fatal(err)
		}
		w.API.Script("work", host.Bash("echo made > made.txt"), fakeapi.Say("finished"))
		s := w.TUI(host, harness.Options{Plugin: plugin})
		s.Send("work")
		wantTimes(t, s.WaitFor("finished"), "marchas is off", 1)
		wantText(t, w.Read("made.txt"), "made")
	})
}

// modoAutonomo stands in for the separate plugin of that name: /autonomo turns its state value on.
func modoAutonomo(w *harness.World) string {
	dir := filepath.Join(w.Root, "modo-autonomo")
	w.Write(dir+"/.claude-plugin/plugin.json", `{"name":"modo-autonomo","version":"1.0.0"}`)
	w.Write(dir+"/hooks/hooks.json", `{"modules":["./register.js"]}`)
	w.Write(dir+"/hooks/register.js", `export function register(on) {
  on('session.start', async ($, e, next) => { await $.command.register({ name: 'autonomo', description: 'Work alone' }); return next(e) })
  on('command.run', { command: 'autonomo' }, async ($) => {
    await $.state.set({ plugin: 'modo-autonomo', key: 'isOn' }, true)
    return { text: 'alone now' }
  })
}`)
	return dir
}

func TestAnotherPluginsAutonomousModeWarnsOfCost(t *testing.T) {
	for name, first := range map[string]bool{"loaded first": true, "loaded last": false} {
		t.Run(name, func(t *testing.T) {
			w := harness.New(t)
			plugins := []string{"--plugin-dir", harness.Plugin(t), "--plugin-dir", modoAutonomo(w)}
			if first {
				plugins[1], plugins[3] = plugins[3], plugins[1]
			}
			s := w.TUI(harness.Claude, harness.Options{NoPlugin: true, Args: plugins})
			s.WaitFor("gear medium")
			s.Submit("/marcha proactive")
			s.WaitFor("gear proactive")
			s.Submit("/autonomo")
			s.WaitFor("proactive's exploring")
			s.Submit("/effort ultracode")
			s.WaitFor("ultracode's")
			s.Submit("/marcha proactive")
			s.Submit("/effort ultracode")
			wantTimes(t, wantEffort(t, w, s, "hello", "xhigh").Text(), "Unattended", 0)
			wantTimes(t, s.Screen(), "Unattended", 2)
		})
	}
}

func TestAnEffortThatTheHostDidNotSetIsNoOverride(t *testing.T) {
	w := harness.New(t)
	s := w.TUI(harness.Claude, harness.Options{Model: "claude-opus-4-7"})
	s.Submit("/marcha lazy")
	s.WaitFor("gear lazy")
	wantEffort(t, w, s, "first", "medium")
	s.Submit("/effort low")
	s.WaitFor("Change effort level?")
	s.Key("Escape")
	s.WaitFor("Kept effort level")
	wantEffort(t, w, s, "declined", "medium")
	s.Send("/effort minimal")
	wantEffort(t, w, s, "rejected", "medium")
}

func TestPickingThePresentLevelInPisSelectorIsAnOverride(t *testing.T) {
	w := harness.New(t)
	s := w.TUI(harness.Pi, harness.Options{})
	s.Submit("/marcha lazy")
	s.WaitFor("gear lazy")
	for _, row := range []struct{ key, effort string }{{"Escape", "medium"}, {"Enter", "high"}} {
		s.Submit("/thinking")
		s.WaitFor("xhigh")
		s.Key(row.key)
		s.WaitGone("xhigh")
		wantEffort(t, w, s, "after "+row.key, row.effort)
	}
}
