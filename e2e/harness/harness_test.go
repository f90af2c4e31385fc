package harness

import (
	"slices"
	"strings"
	"testing"

	"marchas/e2e/fakeapi"
)

// Every end-to-end test trusts that the harness reads a bare host rightly.
func TestDriversReadABareHost(t *testing.T) {
	EachHost(t, func(t *testing.T, host Host) {
		for _, mode := range []string{"headless", "tui"} {
			t.Run(mode, func(t *testing.T) {
				w := New(t)
				open := func(o Options) Session {
					o.NoPlugin = true
					if mode == "tui" {
						return w.TUI(host, o)
					}
					return w.Headless(host, o)
				}
				w.API.Script("add up", host.Bash("echo $((40+2))"), fakeapi.Say("all added"))
				s := open(Options{Model: Pick(host, "opus", PiPerMessage)})
				if shown := s.Send("add up"); !strings.Contains(shown, "all added") {
					t.Errorf("the turn showed %q", shown)
				}
				if got := w.API.Last().LastResult(); strings.TrimSpace(got.Text) != "42" || got.IsError {
					t.Errorf("the tool gave %+v", got)
				}
				s.Send(host.SetEffort("low"))
				s.Send("again")
				s.Send("/compact")
				Eventually(t, "a summary", func() bool {
					return slices.ContainsFunc(w.API.Requests(fakeapi.Side), func(r *fakeapi.Request) bool {
						return strings.Contains(r.Text(), "all added")
					})
				})
				if got, want := w.API.Efforts(), []string{"high", "high", "low"}; !slices.Equal(got, want) {
					t.Errorf("efforts are %v, want %v", got, want)
				}
				s.Send("remember the walrus")
				id := s.ID()
				s.Close()

				fork := open(Options{Resume: id, Fork: true})
				fork.Send("what was it")
				if fork.ID() == id || !strings.Contains(w.API.Last().Text(), "walrus") {
					t.Errorf("%s is no fork of %s", fork.ID(), id)
				}
			})
		}
	})
}

func TestSubagentRequestsAreToldApart(t *testing.T) {
	w := New(t)
	w.API.Script("hand it over", Delegate("general-purpose", "count the files"))
	w.API.ScriptFor(fakeapi.Subagent, "count the files", fakeapi.Say("seven files"))
	w.Headless(Claude, Options{NoPlugin: true}).Send("hand it over")
	if n := len(w.API.Requests(fakeapi.Subagent)); n != 1 || !strings.Contains(w.API.Last().LastResult().Text, "seven files") {
		t.Errorf("%d subagent requests, and the result %+v", n, w.API.Last().LastResult())
	}
}

func TestNtfyKeepsMessagesAcrossARestart(t *testing.T) {
	n := StartNtfy(t)
	n.Publish("news", "hello")
	n.WaitMessage("news", "hello")
	n.Stop()
	n.Start()
	if got := n.Messages("news"); len(got) != 1 || got[0].Get("message").String() != "hello" {
		t.Errorf("messages are %v", got)
	}
}
