package main

import (
	"fmt"
	"time"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

const callsInTurn = 20

// compareTurns times whole turns in the real hosts. The stand-in answers at
// once, so the difference is all that marchas adds.
func compareTurns(t harness.T, turns int) {
	fmt.Printf("\n| A turn of %d shell calls | Without marchas | In lazy | Ratio | Added to each call | Under the planner | Ratio |\n", callsInTurn)
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	for _, host := range []harness.Host{harness.Claude, harness.Pi} {
		w := harness.New(t)
		setups := []string{"", "/marcha lazy", "/agent planner"}
		times := make([][]time.Duration, len(setups))
		for turn := range turns {
			for i := range setups {
				at := (turn + i) % len(setups)
				times[at] = append(times[at], timeTurn(t, w, host, setups[at]))
			}
		}
		bare, lazy, planner := median(times[0]), median(times[1]), median(times[2])
		fmt.Printf("| %s | %.0f ms | %.0f ms | %.2f | %.1f ms | %.0f ms | %.2f |\n",
			harness.Pick(host, "Claude Code", "pi"), bare, lazy, lazy/bare, (lazy-bare)/callsInTurn, planner, planner/bare)
	}
}

// timeTurn opens a session, warms it up with one call, and times the next turn.
func timeTurn(t harness.T, w *harness.World, host harness.Host, setup string) time.Duration {
	s := w.Headless(host, harness.Options{NoPlugin: setup == ""})
	defer s.Close()
	if setup != "" {
		s.Send(setup)
	}
	w.API.Script("warm up", host.Bash("echo warm"), fakeapi.Say("Ready."))
	s.Send("warm up")

	var replies []fakeapi.Reply
	for i := range callsInTurn {
		replies = append(replies, host.Bash(fmt.Sprint("echo call ", i)))
	}
	w.API.Script("get to work", append(replies, fakeapi.Say("Done."))...)
	start := time.Now()
	s.Send("get to work")
	took := time.Since(start)

	last := w.API.Last()
	if len(last.Results()) != callsInTurn+1 || last.LastResult().IsError || setup == "/marcha lazy" && last.Effort() != "medium" {
		t.Fatalf("the turn after %q did not go as scripted: %s", setup, last)
	}
	return took
}
