package output

import (
	"strings"
)

var (
	cargoTarget  = pattern(`^\s+(?:Running .*[/\\]deps[/\\](\w+)-[0-9a-f]+(?:\.exe)?\)?|(Doc-tests \S+))$`)
	cargoStart   = pattern(`^running \d+ tests?$`)
	cargoPassed  = pattern(`^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. ok$`)
	cargoSummary = pattern(`^test result: \w+\. (.*)`)
	docTestLine  = pattern(` \(line \d+\)`)
)

// cargo reads cargo test, whose JSON needs a nightly compiler.
type cargo struct {
	tally
	target  string
	running bool
	listing bool // under the last "failures:", which is whole even with --quiet or --nocapture
}

func (c *cargo) read(line string) bool {
	if m := cargoTarget().FindStringSubmatch(line); m != nil {
		c.target = m[1] + m[2] + " "
		return true
	}
	name := func(test string) string { return c.target + docTestLine().ReplaceAllString(test, "") }
	switch {
	case cargoStart().MatchString(line):
		c.running = true
		return true
	case !c.running:
		return false
	case line == "failures:":
		c.listing, c.open.Failed = true, nil
		return true
	case c.listing && strings.HasPrefix(line, "    "):
		c.fail(name(line[4:]))
		return true
	case strings.HasPrefix(line, "error: test failed"): // and no summary came
		c.fault(c.target + "(crashes)")
		c.end(len(c.open.Passed)+len(c.open.Failed), 0)
		return true
	}
	c.listing = false
	if m := cargoPassed().FindStringSubmatch(line); m != nil {
		c.pass(name(m[1]))
		return true
	}
	m := cargoSummary().FindStringSubmatch(line)
	if m != nil {
		n := counts(m[1])
		c.end(n["passed"]+n["failed"], n["failed"])
	}
	return m != nil
}

func (c *cargo) end(ran, failures int) {
	c.conclude(ran, failures)
	c.running, c.listing, c.target = false, false, ""
}
