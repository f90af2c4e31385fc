package main

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"marchas/e2e/harness"
)

// A process is one case: a program, started afresh for each event.
type process struct {
	name  string
	w     *harness.World
	line  []string
	env   []string // added for the timed runs
	stdin func(round int) string
	want  string // in its output, which shows that it did the work that the name claims
	every int    // a slow case runs only once in this many rounds

	times []time.Duration
}

func fixed(stdin string) func(int) string { return func(int) string { return stdin } }

func compareProcesses(t harness.T, cases []*process, rounds int) {
	w := harness.New(t)
	empty := &process{name: "an empty Go program", w: w, line: []string{helper(t, w, "empty")}, stdin: fixed("")}
	node := &process{name: "`node -e 0`", w: w, line: []string{harness.Program(t, "node"), "-e", "0"}, stdin: fixed(""), every: 5}
	cases = append([]*process{empty, node}, cases...)
	for _, p := range cases {
		p.verify(t, rounds)
	}

	t.Logf("timing %d cases, %d rounds", len(cases), rounds)
	order, random := slices.Clone(cases), rand.New(rand.NewPCG(1, 2))
	for round := range rounds {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for _, p := range order {
			if round%max(p.every, 1) == 0 {
				p.times = append(p.times, p.time(t, round))
			}
		}
	}

	peak := helper(t, w, "peak")
	fmt.Println("\n| Whole process | Median | 95th percentile | Times empty Go | Times `node -e 0` | Peak memory |\n|---|--:|--:|--:|--:|--:|")
	for _, p := range cases {
		kib, err := strconv.ParseFloat(p.w.Pipe(p.stdin(rounds+1), peak, p.line...).Stdout, 64)
		if err != nil {
			t.Fatalf("the memory of %s: %v", p.name, err)
		}
		middle := median(p.times)
		fmt.Printf("| %s | %.2f ms | %.2f ms | %.2f | %.3f | %.1f MB |\n",
			p.name, middle, percentile(p.times, 95), middle/median(empty.times), middle/median(node.times), kib*1024/1e6)
	}
}

func (p *process) verify(t harness.T, round int) {
	result := p.w.Pipe(p.stdin(round), p.line[0], p.line[1:]...)
	refused := strings.Contains(result.Stdout, `"deny"`) && p.want == ""
	if result.Code != 0 || result.Stderr != "" || refused || !strings.Contains(result.Stdout, p.want) {
		t.Fatalf("%s should answer with %q: %s", p.name, p.want, result)
	}
}

// time runs the program once, with its input on a pipe as in a host. It does
// without os/exec, whose own cost would flatter every ratio.
func (p *process) time(t harness.T, round int) time.Duration {
	const fitsInPipe = 4096
	must := func(err error) {
		if err != nil {
			t.Fatalf("%s: %v", p.name, err)
		}
	}
	null, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	must(err)
	defer null.Close()
	reader, writer, err := os.Pipe()
	must(err)
	defer reader.Close()
	stdin := p.stdin(round)
	feed := func() {
		_, _ = io.WriteString(writer, stdin) // a failure shows in the exit status
		_ = writer.Close()
	}
	if len(stdin) <= fitsInPipe {
		feed()
	} else {
		go feed()
	}
	setting := &os.ProcAttr{Dir: p.w.Project, Env: append(p.w.Environ(), p.env...), Files: []*os.File{reader, null, null}}

	start := time.Now()
	child, err := os.StartProcess(p.line[0], p.line, setting)
	must(err)
	state, err := child.Wait()
	took := time.Since(start)
	must(err)
	if !state.Success() {
		t.Fatalf("%s: %s", p.name, state)
	}
	return took
}
