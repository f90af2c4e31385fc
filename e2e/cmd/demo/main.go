// Command demo shifts a real Claude Code session through the gears, against a
// stand-in API on loopback, and prints the effort of each request as it arrives.
package main

import (
	"fmt"
	"os"
	"strings"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

func main() { os.Exit(harness.Standalone("demo", demo)) }

func demo(t harness.T) {
	t.Logf("building marchas")
	harness.Plugin(t)
	w := harness.New(t)
	w.API.On(fakeapi.Rule{Times: fakeapi.Always, Func: func(r *fakeapi.Request) fakeapi.Reply {
		fmt.Printf("  the API received: model %s, effort %s\n", r.Model(), r.Effort())
		return fakeapi.Say("Done.")
	}})
	release, _, _ := strings.Cut(w.Must("claude", "--version"), " ")
	fmt.Printf("Claude Code %s, a local stand-in for the API, and a session whose own effort is high.\n", release)

	s := w.Headless(harness.Claude, harness.Options{Effort: "high"})
	send := func(text string) string {
		fmt.Printf("> %s\n", text)
		return s.Send(text)
	}
	for _, step := range []struct{ gear, prompt, effort string }{
		{"lazy", "Rename the flag as the ticket says.", "medium"},
		{"medium", "Add a test for it.", "high"},
		{"proactive", "Why is the login slow?", "xhigh"},
	} {
		fmt.Println()
		for line := range strings.Lines(send("/marcha " + step.gear)) {
			fmt.Println(" ", strings.TrimSpace(line))
		}
		send(step.prompt)
		if got := w.API.Last().Effort(); got != step.effort {
			t.Fatalf("in %s the request left at %q, not %q", step.gear, got, step.effort)
		}
	}
	s.Close()
	fmt.Println("\nOnly the requests changed: the session's effort is still high. To keep marchas, run make install.")
}
