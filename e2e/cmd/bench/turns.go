package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

const callsInTurn = 20

// A setup is one way to begin a session, and what that measured in each round.
type setup struct {
	name    string
	typed   string
	options harness.Options
	inRun   bool

	starts []time.Duration // from starting the host to its first request
	turns  []time.Duration // from the prompt to the turn's end
	calls  []time.Duration // from the request that brings the first call to the one after the last
}

// compareTurns times whole turns in the real hosts. The stand-in answers at
// once, so the difference is all that marchas adds.
func compareTurns(t harness.T, hosts []harness.Host, rounds int) {
	fmt.Printf("\n| A turn of %d shell calls | Host | Without marchas | With | Ratio |\n|---|---|--:|--:|--:|\n", callsInTurn)
	for _, host := range hosts {
		bare, plain := &setup{options: harness.Options{NoPlugin: true}}, &setup{name: "nothing chosen"}
		setups := []*setup{
			bare, plain,
			{name: "in lazy", typed: "/marcha lazy"},
			{name: "under the planner", typed: "/agent planner"},
			{name: "in a run", inRun: true},
		}
		w, random := harness.New(t), rand.New(rand.NewPCG(1, 2))
		w.Write(".marchas.toml", "[verify]\ncommands = [\"true\"]\n")
		w.Git("add", ".")
		w.Git("commit", "--quiet", "--message", "Add the checks")
		phone := w.Phone()
		if host == harness.Claude {
			setups = append(setups, floors(t, w)...)
		}
		for range rounds {
			for _, i := range random.Perm(len(setups)) {
				setups[i].measure(t, w, phone, host)
			}
		}

		row := func(name string, without, with []time.Duration) {
			fmt.Printf("| %s | %s | %.0f ms | %.0f ms | %.2f |\n",
				name, harness.Pick(host, "Claude Code", "pi"), median(without), median(with), ratioByRound(with, without))
		}
		for _, s := range setups[1:] {
			if s.inRun { // a run's turn has no end, so only its calls can be compared
				row(s.name, bare.calls, s.calls)
			} else {
				row(s.name, bare.turns, s.turns)
			}
		}
		row("the host's start, up to its first request", bare.starts, plain.starts)
	}
}

// ratioByRound is the median of each round's own ratio. A round takes seconds, and a shared
// machine's speed drifts by more than marchas adds, so the ratio of two medians would be mostly noise.
func ratioByRound(with, without []time.Duration) float64 {
	ratios := make([]float64, len(with))
	for round := range ratios {
		ratios[round] = with[round].Seconds() / without[round].Seconds()
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/2]
}

// measure opens a session, warms it up with one call, and times the next turn.
func (u *setup) measure(t harness.T, w *harness.World, phone *harness.Phone, host harness.Host) {
	started := time.Now()
	s := w.Headless(host, u.options)
	defer s.Close()
	if u.typed != "" {
		s.Send(u.typed)
	}
	asked := timedReply(w, "warm up", host.Bash("echo warm"))
	w.API.Script("", fakeapi.Say("Ready."))
	s.Send("warm up")
	u.starts = append(u.starts, (<-asked).Sub(started))

	if u.inRun {
		tool := harness.Pick(host, "mcp__marchas__hwip_", "hwip_")
		w.API.Script("get to work",
			fakeapi.Use(tool+"start", fields{"plan": "Work."}), fakeapi.Use(tool+"unit", fields{"title": "Work"}))
	}
	first := timedReply(w, "", host.Bash("echo call"))
	for range callsInTurn - 1 {
		w.API.Script("", host.Bash("echo call"))
	}
	last, killed := make(chan time.Time, 1), make(chan struct{})
	w.API.On(fakeapi.Rule{Func: func(*fakeapi.Request) fakeapi.Reply {
		last <- time.Now()
		if u.inRun {
			<-killed // or the run would go on asking
		}
		return fakeapi.Say("Done.")
	}})

	if u.inRun {
		s.Submit("/hwip-auto 1h get to work")
		phone.Press("Start")
	} else {
		prompted := time.Now()
		s.Send("get to work")
		u.turns = append(u.turns, time.Since(prompted))
	}
	u.calls = append(u.calls, (<-last).Sub(<-first))
	if u.inRun {
		s.Kill()
		close(killed)
		w.Must("hwip-auto", "stop")
	}

	request := w.API.Last()
	worked := len(request.Results()) > callsInTurn && !request.LastResult().IsError
	if shifted := request.Effort() == "medium"; !worked || shifted != (u.typed == "/marcha lazy") {
		t.Fatalf("the turn %s did not go as scripted: %s", u.name, request)
	}
}

// timedReply scripts one reply, and tells when it was asked for.
func timedReply(w *harness.World, when string, reply fakeapi.Reply) <-chan time.Time {
	asked := make(chan time.Time, 1)
	w.API.On(fakeapi.Rule{When: when, Func: func(*fakeapi.Request) fakeapi.Reply {
		asked <- time.Now()
		return reply
	}})
	return asked
}
