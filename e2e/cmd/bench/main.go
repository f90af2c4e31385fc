// Command bench measures what marchas costs, and prints Markdown tables.
//
// Every figure is a median over rounds in which all the cases take turns, in a
// shuffled order, so that a change in the machine's load falls on all alike.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"marchas/e2e/harness"
)

func main() {
	rounds := flag.Int("rounds", 300, "runs of each event")
	turns := flag.Int("turns", 15, "turns in each host, with and without marchas")
	only := flag.String("only", "events,heavy,held,turns", "the tables to print")
	hosts := flag.String("hosts", "claude,pi", "the hosts in which to time turns")
	flag.Parse()
	os.Exit(harness.Standalone("bench", func(t harness.T) {
		if *rounds < 1 || *turns < 1 {
			t.Fatalf("-rounds and -turns must be at least 1")
		}
		fmt.Printf("%s, %d cores, %s/%s, %s\n", processor(), runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
		var cases []*process
		if strings.Contains(*only, "events") {
			cases = append(cases, usualCases(t)...)
		}
		if strings.Contains(*only, "heavy") {
			cases = append(cases, heavyCases(t)...)
		}
		if len(cases) > 0 {
			compareProcesses(t, cases, *rounds)
		}
		if strings.Contains(*only, "held") {
			measureHeldChild(t)
		}
		if strings.Contains(*only, "turns") {
			unwanted := func(host harness.Host) bool { return !strings.Contains(*hosts, string(host)) }
			compareTurns(t, slices.DeleteFunc([]harness.Host{harness.Claude, harness.Pi}, unwanted), *turns)
		}
	}))
}

// helper builds one of the programs in testdata, as the product is built.
func helper(t harness.T, w *harness.World, name string) string {
	path := filepath.Join(w.Bin, name)
	build := harness.Go("build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", path, "./e2e/cmd/bench/testdata/"+name)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building %s: %v\n%s", name, err, out)
	}
	// Written anew like a bundle's binaries: how a file was written changes how fast it is mapped.
	if err := os.WriteFile(path+".copy", []byte(w.Read(path)), 0o755); err != nil {
		t.Fatalf("%v", err)
	}
	return path + ".copy"
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	for line := range strings.Lines(string(info)) {
		if name, model, _ := strings.Cut(line, ":"); strings.HasPrefix(name, "model name") {
			return strings.TrimSpace(model)
		}
	}
	return "unknown processor"
}

// percentile returns the time, in milliseconds, that p in a hundred stay under.
func percentile(times []time.Duration, p int) float64 {
	return slices.Sorted(slices.Values(times))[len(times)*p/100].Seconds() * 1000
}

func median(times []time.Duration) float64 { return percentile(times, 50) }
