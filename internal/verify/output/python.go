package output

import (
	"bytes"
	"encoding/xml"
	"slices"
	"strings"
	"unicode"
)

var (
	pytestHeading = pattern(`^=+ (?:test session starts|ERRORS|FAILURES|short test summary info) =+$`)
	// The reason follows " - ", which a parameter in brackets may hold too.
	pytestResult  = pattern(`^(FAILED|ERROR) ([^\s:\[(]+(?:::[^\s\[]+(?:\[.*?\])?)?)(?: - .*)?$`)
	pytestSummary = pattern(`^(?:=+ )?((?:\d+ [a-z ]+(?:, )?)+) in [\d.]+s(?: \(\S+\))?(?: =+)?$`)
)

// pytest reads the short summary at the end of a run.
type pytest struct {
	tally
	listing bool
	stopped bool // by -x, before every test had run
}

func (p *pytest) read(line string) bool {
	if pytestHeading().MatchString(line) {
		p.listing = strings.Contains(line, "short test summary")
		return true
	}
	p.stopped = p.stopped || (strings.HasPrefix(line, "!") && strings.Contains(line, " stopping after "))
	if m := pytestResult().FindStringSubmatch(line); m != nil && p.listing {
		switch name := m[2]; {
		case !strings.Contains(name, "::"):
			p.fault(name + doesNotLoad)
		case !slices.Contains(p.open.Failed, name): // its teardown may fail as well
			p.fail(name)
		}
		return true
	}
	m := pytestSummary().FindStringSubmatch(line)
	if m == nil {
		return false
	}
	n := counts(m[1])
	p.listing = false
	p.conclude(n["passed"]+max(n["failed"], len(p.open.Failed)), max(n["failed"], n["error"]+n["errors"]))
	return true
}

// readJUnit reads the file of pytest --junitxml.
func readJUnit(data []byte) (report Report, ok bool) {
	var file struct {
		Cases []struct {
			Class   string    `xml:"classname,attr"`
			Name    string    `xml:"name,attr"`
			Failure *struct{} `xml:"failure"`
			Error   *struct{} `xml:"error"`
			Skipped *struct{} `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	if xml.NewDecoder(bytes.NewReader(data)).Decode(&file) != nil {
		return report, false
	}
	for _, c := range file.Cases {
		switch name := nodeID(c.Class) + "::" + c.Name; {
		case c.Class == "" && c.Error != nil:
			report.Faults = append(report.Faults, nodeID(c.Name)+doesNotLoad)
		case c.Failure != nil || c.Error != nil:
			report.Failed = append(report.Failed, name)
		case c.Skipped == nil && c.Name != "":
			report.Passed = append(report.Passed, name)
		}
	}
	report.Failed = slices.Compact(report.Failed) // a failed teardown repeats its test
	report.Ran = len(report.Failed) + len(report.Passed)
	return report, true
}

// nodeID turns tests.test_a.TestB back into tests/test_a.py::TestB, which pytest takes as an argument.
func nodeID(dotted string) string {
	parts := strings.Split(dotted, ".")
	isClass := func(part string) bool { return part != "" && unicode.IsUpper(rune(part[0])) }
	module := len(parts)
	for module > 1 && isClass(parts[module-1]) {
		module--
	}
	return strings.Join(append([]string{strings.Join(parts[:module], "/") + ".py"}, parts[module:]...), "::")
}

var (
	unittestStart   = pattern(`^([\w.]+) \(([\w.]+)\)(?:$| \.\.\. )`)
	unittestNotRun  = pattern(`(?:^| \.\.\. )(?:skipped ['"].*|expected failure)$`)
	unittestFailure = pattern(`^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\w.]+) \(([\w.]+)\)( .*)?$`)
	unittestRan     = pattern(`^Ran (\d+) tests? in [\d.]+s$`)
	unittestSummary = pattern(`^(?:OK|FAILED|NO TESTS RAN)(?: \((.*)\))?$`)
)

// unittest reads Python's own runner, and so Django's. With -v it names every test as it starts.
type unittest struct {
	tally
	ran, unloaded int
	ending        bool
}

func (u *unittest) read(line string) bool {
	if m := unittestFailure().FindStringSubmatch(line); m != nil {
		u.failure(m[1], m[2], m[3])
		return true
	}
	if m := unittestRan().FindStringSubmatch(line); m != nil {
		u.ran, u.ending = number(m[1]), true
		return true
	}
	if m := unittestSummary().FindStringSubmatch(line); m != nil && u.ending {
		n := counts(m[1])
		u.open.Passed = slices.DeleteFunc(u.open.Passed, func(name string) bool { return slices.Contains(u.open.Failed, name) })
		ran := u.ran - u.unloaded - n["skipped"] - n["expected failures"]
		u.conclude(ran, max(n["failures"], n["errors"]))
		u.unloaded, u.ending = 0, false
		return true
	}
	m := unittestStart().FindStringSubmatch(line)
	if m != nil && (isFixture(m[1]) || isLoader(m[2])) {
		return true
	}
	if m != nil {
		u.pass(dottedName(m[1], m[2])) // until it turns out otherwise
	}
	if last := len(u.open.Passed) - 1; last >= 0 && line != "" && line[0] != ' ' && unittestNotRun().MatchString(line) {
		u.open.Passed = u.open.Passed[:last]
	}
	return m != nil
}

func (u *unittest) failure(method, place, subtest string) {
	name := dottedName(method, place)
	switch {
	case isLoader(place):
		u.unloaded++
		u.fault(strings.TrimPrefix(name, "unittest.loader._FailedTest.") + doesNotLoad)
		return
	case isFixture(method):
		u.fault(name)
		return
	case subtest != "": // one that passes is never named, so it is no test of its own
		u.fault(name + subtest)
	}
	if !slices.Contains(u.open.Failed, name) {
		u.fail(name)
	}
}

func isLoader(place string) bool { return strings.HasPrefix(place, "unittest.loader.") }

func isFixture(method string) bool {
	return strings.HasPrefix(method, "setUp") || strings.HasPrefix(method, "tearDown")
}

// dottedName is the same before Python 3.11, which began to repeat the method in the brackets.
func dottedName(method, place string) string {
	return strings.TrimSuffix(place, "."+method) + "." + method
}
