// Package output reads what test runners, linters and type checkers print, and
// names what failed. Start at [Reader].
//
// A check is any command line, such as make test, so the reader is not told which
// tool it hears: every format sees every line. A runner counts only once it has
// printed its summary, and the summary's numbers vouch for the names.
//
// A name holds no line number, duration or path of the checkout. It is the same
// in another checkout, and after an edit elsewhere in the file.
package output

import (
	"bytes"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	maxLine     = 64 << 10
	maxPackages = 1000
	// maxNames bounds each list of a runner. Past it, the report is incomplete.
	maxNames = 200_000
)

// Report is what a command's output says. A name appears as often as it was reported.
type Report struct {
	Failed []string `json:"failed,omitempty"` // tests
	Passed []string `json:"passed,omitempty"` // tests, where the runner lists them
	Ran    int      `json:"ran,omitempty"`    // how many tests passed or failed; a skipped one did not run
	// Faults are the failures that are not tests: findings, and files that do not build or load.
	Faults []string `json:"faults,omitempty"`
	// Crashed are the Go packages in which a panic kept the later tests from running.
	Crashed []string `json:"crashed,omitempty"`
	// Incomplete says that a runner had more failures than it named, or did not say what ran.
	Incomplete bool `json:"incomplete,omitempty"`
}

// Add joins another report to this one.
func (r *Report) Add(other Report) {
	r.Failed = append(r.Failed, other.Failed...)
	r.Passed = append(r.Passed, other.Passed...)
	r.Faults = append(r.Faults, other.Faults...)
	r.Crashed = append(r.Crashed, other.Crashed...)
	r.Ran += other.Ran
	r.Incomplete = r.Incomplete || other.Incomplete
}

// Unreached returns the files and packages that may hold tests which could not run.
func (r Report) Unreached() []string {
	places := slices.Clone(r.Crashed)
	for _, fault := range r.Faults {
		for _, ending := range []string{doesNotLoad, doesNotBuild} {
			if place, ok := strings.CutSuffix(fault, ending); ok {
				places = append(places, place)
			}
		}
	}
	return places
}

// Reader takes a command's stdout and stderr. Call [Reader.Report] once, at their end.
type Reader struct {
	// Shown receives the output as a person would read it.
	Shown io.Writer
	// WarningsFail counts a linter's warnings as findings.
	WarningsFail bool

	roots   *strings.Replacer
	partial []byte
	events  goEvents
	// streams has one entry, "", unless a workspace runner puts each package's name before its lines.
	streams map[string]*stream
}

// NewReader returns a reader for a command that runs in dir.
func NewReader(dir string, shown io.Writer) *Reader {
	var pairs []string
	resolved, _ := filepath.EvalSymlinks(dir)
	for _, root := range []string{resolved, dir} {
		if filepath.IsAbs(root) {
			pairs = append(pairs, "file://"+root+"/", "", root+string(filepath.Separator), "")
		}
	}
	return &Reader{Shown: shown, roots: strings.NewReplacer(pairs...), streams: map[string]*stream{"": newStream()}}
}

func (r *Reader) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		r.partial = append(r.partial, piece...)
		if piece[len(piece)-1] == '\n' || len(r.partial) > maxLine {
			r.line(string(r.partial))
			r.partial = r.partial[:0]
		}
	}
	return len(p), nil
}

var (
	colour = pattern(`\x1b\[[0-9;]*[mKG]|\x1b\]8;.*?(?:\x07|\x1b\\)`)
	// pnpm and bun write "app test: " before each line, and turbo "app:test: ".
	packagePrefix = pattern(`^([\w@./-]+)[ :](?:test|lint|type-?check|check|build|tsc)[\w:-]*:(?: |$)`)
)

func (r *Reader) line(raw string) {
	if r.events.read(raw, r.Shown) {
		return
	}
	if strings.Contains(raw, "\x1b") {
		raw = colour().ReplaceAllString(raw, "")
	}
	if !goProgress().MatchString(raw) {
		_, _ = io.WriteString(r.Shown, raw)
	}
	line, name := r.roots.Replace(strings.TrimRight(raw, "\r\n")), ""
	if m := packagePrefix().FindStringSubmatch(line); m != nil && len(r.streams) < maxPackages {
		line, name = line[len(m[0]):], m[1]+": "
	}
	if r.streams[name] == nil {
		r.streams[name] = newStream()
	}
	r.streams[name].read(line, r.WarningsFail)
}

// Report returns what was read. junit and jest are the report files that pytest,
// and jest or vitest, were asked to write; either may be empty.
func (r *Reader) Report(junit, jest []byte) Report {
	if len(r.partial) > 0 {
		r.line(string(r.partial))
	}
	plain := r.streams[""]
	plain.pytest.prefer(readJUnit(junit))
	if plain.vitest.concluded {
		plain.vitest.prefer(readJest(jest, r.roots))
	} else {
		plain.jest.prefer(readJest(jest, r.roots))
	}

	all := r.events.total
	for _, name := range slices.Sorted(maps.Keys(r.streams)) {
		report := r.streams[name].report()
		for _, names := range [][]string{report.Failed, report.Passed, report.Faults} {
			for i := range names {
				names[i] = name + names[i]
			}
		}
		all.Add(report)
	}
	for _, names := range [][]string{all.Failed, all.Passed, all.Faults} {
		slices.Sort(names) // tests that run in parallel end in any order
	}
	return all
}

// stream is the output of one package.
type stream struct {
	lines    int
	runners  []runner
	findings findings
	pytest   pytest
	jest     jest
	vitest   vitest
}

// runner reads the text of one test runner.
type runner interface {
	// read reports whether the line is one of this runner's.
	read(line string) bool
	base() *tally
}

func newStream() *stream {
	s := &stream{}
	s.runners = []runner{&goText{}, &s.pytest, &unittest{}, &cargo{}, &s.jest, &s.vitest, &nodeTest{}, &bun{}}
	return s
}

func (s *stream) read(line string, warningsFail bool) {
	s.lines++
	for _, r := range s.runners {
		if t := r.base(); r.read(line) {
			if t.first == 0 {
				t.first = s.lines
			}
			t.last = s.lines
		}
	}
	s.findings.read(line, s.lines, warningsFail)
}

func (s *stream) report() (report Report) {
	found := s.findings.found
	for _, r := range s.runners {
		if t := r.base(); t.concluded {
			report.Add(t.total)
			// What looks like a finding in the middle of a test run is something that a test printed.
			found = slices.DeleteFunc(found, func(f finding) bool { return !f.sure && t.first <= f.at && f.at <= t.last })
		}
	}
	for _, f := range found {
		report.Faults = append(report.Faults, f.name)
	}
	report.Incomplete = report.Incomplete || s.pytest.stopped || len(s.findings.found) >= maxNames
	return report
}

// tally gathers one runner's names, and keeps them when its summary comes.
type tally struct {
	open, total Report
	concluded   bool
	first, last int // the lines between which it spoke
}

func (t *tally) base() *tally { return t }

func (t *tally) pass(name string)  { t.add(&t.open.Passed, name) }
func (t *tally) fail(name string)  { t.add(&t.open.Failed, name) }
func (t *tally) fault(name string) { t.add(&t.open.Faults, name) }

func (t *tally) add(names *[]string, name string) {
	if len(*names) >= maxNames {
		t.open.Incomplete = true
		return
	}
	*names = append(*names, name)
}

// conclude takes a summary: how many tests ran, and how many failures need a name.
func (t *tally) conclude(ran, failures int) {
	t.open.Ran = max(ran, 0)
	if len(t.open.Failed)+len(t.open.Faults) < failures {
		t.open.Incomplete = true
	}
	t.total.Add(t.open)
	t.open, t.concluded = Report{}, true
}

// prefer takes the names from a report file, which also lists the tests that passed.
// A file with fewer tests than the text was overwritten by a second run, and is ignored.
func (t *tally) prefer(file Report, ok bool) {
	if !ok || file.Ran < t.total.Ran {
		return
	}
	for _, fault := range t.total.Faults {
		if !slices.Contains(file.Faults, fault) {
			file.Faults = append(file.Faults, fault)
		}
	}
	t.total, t.concluded = file, true
}

// pattern compiles on first use, so that linking this package costs nothing at start-up.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	numberFirst = pattern(`(\d+) ([a-z]+)`)
	numberLast  = pattern(`([a-z][a-z ]*)=(\d+)`)
)

// counts reads a summary such as "2 failed, 1 passed" or "failures=2, skipped=1".
func counts(summary string) map[string]int {
	found := map[string]int{}
	for _, m := range numberFirst().FindAllStringSubmatch(summary, -1) {
		found[m[2]] = number(m[1])
	}
	for _, m := range numberLast().FindAllStringSubmatch(summary, -1) {
		found[m[1]] = number(m[2])
	}
	return found
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // the patterns admit only digits
	return n
}

const doesNotLoad = " (does not load)"
