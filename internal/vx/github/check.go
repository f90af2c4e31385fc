package github

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"marchas/internal/sys/text"
)

// Check is one run of a check, or one commit status.
type Check struct {
	Started time.Time // zero while it waits for its turn
	URL     string
	// Report is what it says of its result, in place of a log.
	Report string

	// A check run has these.
	Name       string
	Status     string
	Conclusion string

	// One of GitHub Actions also has these.
	Job             int64
	Workflow, Event string
	// WorkflowRunning reports that its workflow has not finished, and so may yet start other jobs.
	WorkflowRunning bool

	// A commit status has these.
	Context string
	State   string
}

type colour int

// A worse colour is greater.
const (
	green colour = iota
	red
	pending
)

func (c Check) colour() colour {
	if c.Context != "" {
		switch c.State {
		case "SUCCESS":
			return green
		case "PENDING", "EXPECTED":
			return pending
		}
		return red
	}
	if c.Status != "COMPLETED" {
		return pending
	}
	switch c.Conclusion {
	case "SUCCESS", "NEUTRAL", "SKIPPED":
		return green
	}
	return red
}

// Title names a check for a person.
func (c Check) Title() string { return text.Cut(text.Line(cmp.Or(c.Context, c.Name)), 100) }

// Outcome is a check's conclusion, or its status until it has one.
func (c Check) Outcome() string { return strings.ToLower(cmp.Or(c.State, c.Conclusion, c.Status)) }

// supersedes reports whether c speaks for a check instead of its other run. The later
// one does, and a queued one, which has no start time yet.
func (c Check) supersedes(other Check) bool {
	queued := func(c Check) bool { return c.colour() == pending && c.Started.IsZero() }
	if queued(c) || queued(other) || c.Started.Equal(other.Started) {
		return c.colour() > other.colour()
	}
	return c.Started.After(other.Started)
}

// latest keeps one run of each check, in their first order. As for gh pr checks,
// a job that runs on two events is two checks.
func latest(checks []Check) []Check {
	var kept []Check
	index := map[[4]string]int{}
	for _, c := range checks {
		key := [4]string{c.Workflow, c.Event, c.Name, c.Context}
		if i, seen := index[key]; !seen {
			index[key] = len(kept)
			kept = append(kept, c)
		} else if c.supersedes(kept[i]) {
			kept[i] = c
		}
	}
	return kept
}

func (pr PullRequest) checksThatAre(want colour) []Check {
	return slices.DeleteFunc(latest(pr.Checks), func(c Check) bool { return c.colour() != want })
}

// FailingChecks returns the checks that have ended and are not green.
func (pr PullRequest) FailingChecks() []Check { return pr.checksThatAre(red) }

// Failing names the [PullRequest.FailingChecks].
func (pr PullRequest) Failing() []string { return titles(pr.FailingChecks()) }

// Pending names the checks that have not ended.
func (pr PullRequest) Pending() []string { return titles(pr.checksThatAre(pending)) }

// Passed names the checks that are green.
func (pr PullRequest) Passed() []string { return titles(pr.checksThatAre(green)) }

// WorkflowRunning reports whether more checks may come. A job that needs another
// appears only a moment after that one has passed.
func (pr PullRequest) WorkflowRunning() bool {
	return slices.ContainsFunc(latest(pr.Checks), func(c Check) bool { return c.WorkflowRunning })
}

func titles(checks []Check) []string {
	var names []string
	for _, c := range checks {
		names = append(names, c.Title())
	}
	return names
}
