package output

import (
	"encoding/json"
	"io"
	"strings"
)

const (
	doesNotBuild = " (does not build)"
	outsideTests = " (fails outside its tests)"
	goPanic      = "panic: "
)

// goProgress matches the lines of go test -v that only crowd out the failures.
var goProgress = pattern(`^(?:=== (?:RUN|PAUSE|CONT|NAME) |\s*--- (?:PASS|SKIP): )`)

// goEvents reads go test -json.
type goEvents struct {
	total    Report
	packages map[string]*goPackage
}

type goPackage struct {
	tally
	running map[string][]byte // the tests that have not ended, with their output
}

// read reports whether the line is an event. It shows the output of a test only if that fails.
func (g *goEvents) read(line string, shown io.Writer) bool {
	var event struct{ Action, Package, ImportPath, Test, Output, FailedBuild string }
	if !strings.HasPrefix(line, `{"`) || json.Unmarshal([]byte(line), &event) != nil {
		return false
	}
	if event.Action == "" || event.Package+event.ImportPath == "" {
		return false
	}
	if g.packages == nil {
		g.packages = map[string]*goPackage{}
	}
	p := g.packages[event.Package]
	if p == nil {
		p = &goPackage{running: map[string][]byte{}}
		g.packages[event.Package] = p
	}

	if strings.HasPrefix(event.Output, goPanic) {
		p.open.Crashed = []string{event.Package}
	}
	if event.Test == "" {
		_, _ = io.WriteString(shown, event.Output)
		if event.Action == "pass" || event.Action == "fail" {
			p.end(event.Package, event.Action == "fail", event.FailedBuild != "", shown)
			g.total.Add(p.total)
			delete(g.packages, event.Package)
		}
		return true
	}
	output, running := p.running[event.Test]
	switch name := event.Package + " " + event.Test; event.Action {
	case "run":
		p.running[event.Test] = nil
	case "output":
		if !running {
			_, _ = io.WriteString(shown, event.Output)
		} else if len(output) < maxLine && !goProgress().MatchString(event.Output) {
			p.running[event.Test] = append(output, event.Output...)
		}
	case "fail":
		_, _ = shown.Write(output)
		p.fail(name)
		delete(p.running, event.Test)
	case "pass":
		p.pass(name)
		delete(p.running, event.Test)
	case "skip", "bench":
		delete(p.running, event.Test)
	}
	return true
}

func (p *goPackage) end(name string, failed, unbuilt bool, shown io.Writer) {
	if failed {
		for test, output := range p.running { // cut off by a timeout, an exit or a panic
			_, _ = shown.Write(output)
			p.fail(name + " " + test)
		}
	}
	switch {
	case unbuilt:
		p.fault(name + doesNotBuild)
	case failed && len(p.open.Failed) == 0:
		p.fault(name + outsideTests)
	}
	p.conclude(len(p.open.Passed)+len(p.open.Failed), 0)
}

var (
	goResult  = pattern(`^\s*--- (PASS|FAIL): (\S+) \(`)
	goSummary = pattern(`^(ok  |FAIL)\t(\S+)(?:\t| \[(?:build|setup) (failed)\])`)
)

// goText reads go test -v, where a package's name follows its tests.
type goText struct {
	tally
	verbose, panicked bool
}

func (g *goText) read(line string) bool {
	if strings.HasPrefix(line, "=== RUN ") {
		g.verbose = true
		return true
	}
	g.panicked = g.panicked || strings.HasPrefix(line, goPanic)
	if m := goResult().FindStringSubmatch(line); m != nil {
		if m[1] == "PASS" {
			g.pass(m[2])
		} else {
			g.fail(m[2])
		}
		return true
	}
	m := goSummary().FindStringSubmatch(line)
	if m == nil {
		return false
	}
	for _, names := range [][]string{g.open.Passed, g.open.Failed} {
		for i := range names {
			names[i] = m[2] + " " + names[i]
		}
	}
	if g.panicked {
		g.open.Crashed, g.panicked = []string{m[2]}, false
	}
	switch {
	case m[3] != "":
		g.fault(m[2] + doesNotBuild)
		g.first = 1 // the compiler's lines came earlier, and this name stands for them
	case m[1] == "FAIL" && len(g.open.Failed) == 0:
		g.fault(m[2] + outsideTests)
	case m[1] == "FAIL" && !g.verbose:
		g.open.Incomplete = true // without -v, a test that was mended looks like one that is gone
	}
	g.conclude(len(g.open.Passed)+len(g.open.Failed), 0)
	return true
}
