package main

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"time"

	"marchas/e2e/harness"
)

const heldEvents = 10_000

// measureHeldChild sends one "marchas-hook serve" the events of ordinary work, and watches its memory.
func measureHeldChild(t harness.T) {
	u := newUser(t)
	step := fields{"adapter": true, "model": "claude-opus-5-6", "effort": "high"}
	usage := fields{"adapter": true, "tag": fields{"gear": "lazy"}, "usage": fields{"input_tokens": 100, "output_tokens": 10}}
	events := []string{
		u.event("TurnStep", "idle", step), u.event("Usage", "idle", usage),
		u.bash("idle", search), u.bash("planning", search), u.bash("running", search),
	}

	child := u.w.Command("marchas-hook", "serve")
	stdin, _ := child.StdinPipe() // a failure shows in Start
	stdout, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatalf("%v", err)
	}
	answers := bufio.NewReader(stdout)

	fmt.Println("\n| One held child, after | Memory | Median event |\n|---|--:|--:|")
	var times []time.Duration
	for n := 1; n <= heldEvents; n++ {
		asked := time.Now()
		fmt.Fprintf(stdin, "{}\n%s\n", events[n%len(events)])
		answer, err := answers.ReadString('\n')
		if err != nil || strings.Contains(answer, `"failed"`) {
			t.Fatalf("event %d: %s %v", n, answer, err)
		}
		times = append(times, time.Since(asked))
		if n == heldEvents/10 || n == heldEvents/2 || n == heldEvents {
			fmt.Printf("| %d events | %.1f MB | %.2f ms |\n", n, residentMegabytes(t, u.w, child.Process.Pid), median(times))
			times = nil
		}
	}
	_ = stdin.Close()
	if err := child.Wait(); err != nil {
		t.Fatalf("the held child: %v", err)
	}
}

func residentMegabytes(t harness.T, w *harness.World, pid int) float64 {
	kib, err := strconv.ParseFloat(w.Must("ps", "-o", "rss=", "-p", strconv.Itoa(pid)), 64)
	if err != nil {
		t.Fatalf("the memory of the held child: %v", err)
	}
	return kib * 1024 / 1e6
}
