package output

import (
	"encoding/json"
	"slices"
	"strings"
)

// within joins a file, its groups and a test into one name.
const within = " > "

// readJest reads the file of jest --json, which vitest's JSON reporter also writes.
func readJest(data []byte, roots *strings.Replacer) (report Report, ok bool) {
	var file struct {
		TestResults []struct {
			Name, Status     string
			AssertionResults []struct {
				AncestorTitles []string
				Title, Status  string
			}
		}
	}
	if json.Unmarshal(data, &file) != nil {
		return report, false
	}
	for _, suite := range file.TestResults {
		path, failedBefore := roots.Replace(suite.Name), len(report.Failed)
		for _, test := range suite.AssertionResults {
			name := strings.Join(slices.Concat([]string{path}, test.AncestorTitles, []string{test.Title}), within)
			switch test.Status {
			case "passed":
				report.Passed = append(report.Passed, name)
			case "failed":
				report.Failed = append(report.Failed, name)
			}
		}
		if suite.Status == "failed" && len(report.Failed) == failedBefore {
			report.Faults = append(report.Faults, path+doesNotLoad)
		}
	}
	report.Ran = len(report.Failed) + len(report.Passed)
	return report, true
}

var (
	jestFile    = pattern(`^ ?(?:FAIL|PASS) +(?:\./)?(\S.*?)(?: \([\d.]+ m?s.*\))?$`)
	jestFailure = pattern(`^  ● (.+)`)
	jestSummary = pattern(`^Tests: +(.*\d+ total)$`)
)

// jest reads the default reporter.
type jest struct {
	tally
	file      string
	repeating bool
}

func (j *jest) read(line string) bool {
	if m := jestFile().FindStringSubmatch(line); m != nil {
		j.file = m[1]
		return true
	}
	j.repeating = j.repeating || line == "Summary of all failing tests"
	if m := jestFailure().FindStringSubmatch(line); m != nil && !j.repeating {
		name := j.file + within + strings.ReplaceAll(m[1], " › ", within)
		switch last := len(j.open.Failed) - 1; {
		case m[1] == "Test suite failed to run":
			j.fault(j.file + doesNotLoad)
		case m[1] == "Console", strings.HasPrefix(m[1], "Cannot log after"):
		case last < 0 || j.open.Failed[last] != name: // each error of a test has a heading
			j.fail(name)
		}
		return true
	}
	m := jestSummary().FindStringSubmatch(line)
	if m != nil {
		n := counts(m[1])
		j.conclude(n["passed"]+n["failed"], n["failed"])
		j.repeating = false
	}
	return m != nil
}

var (
	vitestFailure = pattern(`^ FAIL  (.+?)( \[ .+ \])?$`)
	vitestSummary = pattern(`^ +Tests  (no tests|\d+ [a-z].*)$`)
	vitestErrors  = pattern(`^ +Errors  \d+ errors?$`)
)

// vitest reads the default reporter.
type vitest struct {
	tally
	inSuites bool // under "Failed Suites", where a name is a file or a group
}

func (v *vitest) read(line string) bool {
	if strings.HasPrefix(line, " RUN  v") || strings.HasPrefix(line, "⎯") {
		if strings.Contains(line, " Failed ") {
			v.inSuites = strings.Contains(line, "Suites")
		}
		return true
	}
	if m := vitestFailure().FindStringSubmatch(line); m != nil {
		switch last := len(v.open.Failed) - 1; {
		case v.inSuites:
			v.fault(m[1] + doesNotLoad)
		case last < 0 || v.open.Failed[last] != m[1]:
			v.fail(m[1])
		}
		return true
	}
	if v.concluded && vitestErrors().MatchString(line) {
		v.total.Faults = append(v.total.Faults, "an unhandled error")
		return true
	}
	m := vitestSummary().FindStringSubmatch(line)
	if m != nil {
		n := counts(m[1])
		v.conclude(n["passed"]+n["failed"], n["failed"])
	}
	return m != nil
}

var (
	nodeOpens   = pattern(`^( *)(?:# Subtest:|▶) (.*?)( \([\d.]+ms\))?$`)
	nodeTAP     = pattern(`^( *)(ok|not ok) \d+ - (.*?)( # (?:SKIP|TODO).*)?$`)
	nodeSpec    = pattern(`^( *)(✔|✖) (.*?)(?: \([\d.]+ms\))?( # .*)?$`)
	nodeSummary = pattern(`^(?:#|ℹ) (tests|pass|fail|cancelled) (\d+)$`)
	scriptName  = pattern(`^\S+\.[cm]?[jt]sx?$`)
)

// nodeTest reads node:test: TAP, and the spec reporter that is the default from Node 23.
type nodeTest struct {
	tally
	groups    []nodeGroup
	counts    map[string]int
	repeating bool // the spec reporter lists the failures again after its summary
}

type nodeGroup struct {
	indent int
	name   string
}

func (n *nodeTest) read(line string) bool {
	if m := nodeSummary().FindStringSubmatch(line); m != nil {
		if m[1] == "tests" {
			n.counts = map[string]int{}
		}
		if n.counts == nil {
			return false
		}
		if n.counts[m[1]] = number(m[2]); m[1] == "cancelled" {
			failed := n.counts["fail"] + n.counts["cancelled"]
			n.conclude(n.counts["pass"]+failed-len(n.open.Faults), failed) // it counts a file that does not load as a test
			n.counts, n.groups = nil, nil
		}
		return true
	}
	if line == "✖ failing tests:" || strings.HasPrefix(line, "test at ") {
		n.repeating = true
		return true
	}
	if m := nodeOpens().FindStringSubmatch(line); m != nil {
		n.leave(len(m[1]))
		if m[3] == "" { // with a duration, Node 20 closes the group
			n.groups = append(n.groups, nodeGroup{len(m[1]), m[2]})
		}
		return true
	}
	m := nodeTAP().FindStringSubmatch(line)
	if m == nil {
		m = nodeSpec().FindStringSubmatch(line)
	}
	if m == nil {
		return false
	}
	if n.repeating {
		n.repeating = false
		return true
	}
	n.leave(len(m[1]))
	name := m[3]
	for _, group := range slices.Backward(n.groups) {
		name = group.name + within + name
	}
	switch {
	case m[4] != "": // skipped, or still to do
	case m[2] == "ok" || m[2] == "✔":
		n.pass(name)
	case scriptName().MatchString(name) && !n.holdsTests(name):
		n.fault(name + doesNotLoad)
	default:
		n.fail(name)
	}
	return true
}

// leave closes the groups that are indented this far or further.
func (n *nodeTest) leave(indent int) {
	n.groups = slices.DeleteFunc(n.groups, func(group nodeGroup) bool { return group.indent >= indent })
}

// holdsTests tells a group that is named after a file from a file.
func (n *nodeTest) holdsTests(name string) bool {
	return slices.ContainsFunc(n.open.Failed, func(test string) bool { return strings.HasPrefix(test, name+within) })
}

var (
	bunFile    = pattern(`^(?:::group::)?(\S+\.[cm]?[jt]sx?):$`)
	bunResult  = pattern(`^\((pass|fail)\) (.*?)(?: \[[\d.]+m?s\])?$`)
	bunRepeat  = pattern(`^\d+ tests? (?:failed|skipped|todo):$`)
	bunCount   = pattern(`^ +(\d+) (pass|fail)$`)
	bunSummary = pattern(`^Ran \d+ tests? across \d+ files?\.`)
)

// bun reads bun test.
type bun struct {
	tally
	file           string
	passed, failed int
	repeating      bool
}

func (b *bun) read(line string) bool {
	if m := bunFile().FindStringSubmatch(line); m != nil {
		b.file = m[1]
		return true
	}
	b.repeating = b.repeating || bunRepeat().MatchString(line)
	if m := bunResult().FindStringSubmatch(line); m != nil && !b.repeating {
		if m[1] == "pass" {
			b.pass(b.file + within + m[2])
		} else {
			b.fail(b.file + within + m[2])
		}
		return true
	}
	switch m := bunCount().FindStringSubmatch(line); {
	case m != nil && m[2] == "pass":
		b.passed = number(m[1])
	case m != nil:
		b.failed = number(m[1])
	case line == "# Unhandled error between tests":
		b.fault(b.file + doesNotLoad)
	case bunSummary().MatchString(line):
		b.conclude(b.passed+len(b.open.Failed), b.failed)
		b.repeating = false
	default:
		return false
	}
	return true
}
