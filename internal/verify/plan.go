// Package verify finds a project's checks, runs them, and tells a new failure from an old one.
//
// [Find] gives the [Plan]. [Run] runs commands until one fails. [Measure] runs them
// all and names what fails, and [Compare] holds two measurements against each other.
// A run commits by [Ratchet]; a ship and a land use [FindAtBase] and [AgainstBase].
package verify

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"marchas/internal/config"
	"marchas/internal/shell"
	"marchas/internal/sys/hint"
)

// The time limits for all checks together. Claude Code ends a tool call after
// 20 minutes, so only a configured limit goes past that.
const (
	// FirstLimit holds for checks that have not been timed yet.
	FirstLimit = 15 * time.Minute

	// minLimit is generous because the measured run may have been served from a cache.
	minLimit        = 8 * time.Minute
	maxLimit        = 18 * time.Minute
	maxConfigured   = time.Hour
	timesAsMeasured = 3
)

// Plan is the checks of a project, for a run and for a ship alike. Each is a
// command line for the project's root.
type Plan struct {
	Lint    []string      // linters, type checkers and the build
	Test    []string      // tests, or [verify] commands
	Timeout time.Duration // [verify] timeout, or zero
	// Configured says that [verify] names commands, so that not all of these were detected.
	Configured bool
	// Problems are the faults of the project's file that cost no check.
	Problems []config.Problem
}

// Commands returns all checks in the order they run.
func (p Plan) Commands() []string { return slices.Concat(p.Lint, p.Test) }

// Limit returns the time limit of checks that took this long before; zero means that they were never timed.
func (p Plan) Limit(took time.Duration) time.Duration {
	switch {
	case p.Timeout > 0:
		return p.Timeout
	case took == 0:
		return FirstLimit
	}
	return min(max((timesAsMeasured*took).Round(time.Minute), minLimit), maxLimit)
}

// Find returns the checks of a project, for work that starts in dir, a folder of it.
// It fails if a slip in the project's file may have cost a check.
func Find(root Folder, dir string) (Plan, error) {
	project, problems := config.LoadProject(string(root))
	found, err := plan(project.Verify, problems, place{root, path.Clean(dir)})
	if err != nil {
		return Plan{}, hint.Add(err, "mend the file and commit it")
	}
	return found, nil
}

// plan takes each step from the settings, else from the first place that has something for it.
func plan(configured config.Verify, problems []config.Problem, places ...place) (Plan, error) {
	if lost := config.Lost(problems, config.VerifySection); lost != nil {
		return Plan{}, fmt.Errorf("the verifier can't be read: %s", lost)
	}
	p := Plan{
		Lint:       nonBlank(configured.Lint),
		Test:       nonBlank(configured.Test),
		Timeout:    time.Duration(min(max(configured.Timeout, 0), int(maxConfigured.Seconds()))) * time.Second,
		Configured: configured.Commands != nil || configured.Lint != nil || configured.Test != nil,
		Problems:   problems,
	}
	if configured.Commands != nil {
		p.Lint, p.Test = nil, nonBlank(configured.Commands)
		return p, nil
	}
	for _, start := range places {
		found := nearest(start)
		if p.Configured { // whoever names the tests has chosen how the project is built
			found[typeRole], found[buildRole] = nil, nil
		}
		if configured.Lint == nil && len(p.Lint) == 0 {
			p.Lint = slices.Concat(found[lintRole], found[typeRole], found[buildRole])
		}
		if configured.Test == nil && len(p.Test) == 0 {
			p.Test = found[testRole]
		}
	}
	return p, nil
}

// nearest returns the checks of the first folder at or above start that has
// tests, or failing that any check.
func nearest(start place) (best checks) {
	for _, p := range start.upward() {
		found := detect(p)
		for _, commands := range found {
			for i := range commands {
				if p.dir != "." {
					commands[i] = "cd " + quotePath(p.dir) + " && " + commands[i]
				}
			}
		}
		if len(found[testRole]) > 0 {
			return found
		}
		if len(slices.Concat(best[:]...)) == 0 {
			best = found
		}
	}
	return best
}

// quotePath makes a name from the repository one word that is no option.
func quotePath(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	return shell.Quote(name)
}

func nonBlank(commands []string) []string {
	return slices.DeleteFunc(slices.Clone(commands), func(c string) bool { return strings.TrimSpace(c) == "" })
}
