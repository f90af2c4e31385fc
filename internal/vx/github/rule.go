package github

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"marchas/internal/sys/hint"
)

// Terms are the conditions under which a pull request may be merged.
type Terms struct {
	// Task is the id that the hints name.
	Task string
	// Head is the commit that was reviewed and pushed. It must not be empty.
	Head string
	// Base, if set, is the branch that the pull request must target.
	Base string
	// NoCI says that the project has no checks, so that none at all is green.
	NoCI bool
	// Method is merge, squash or rebase. Empty leaves it to the repository.
	Method string
}

// These obstacles may go away with nobody doing anything.
var (
	ErrPending   = errors.New("has pending checks")
	ErrNoChecks  = errors.New("has no checks, which is not green")
	ErrUndecided = errors.New("is not known to be mergeable")
	// ErrBlocked may be for a required check that has not started, or whose result GitHub has yet to count.
	ErrBlocked = errors.New("is blocked by the repository's rules")
)

// Obstacle returns what keeps pr from being merged on these terms, with a
// hint, or nil. gh itself would merge a draft, with red checks, or with changes requested.
func (pr PullRequest) Obstacle(terms Terms) error {
	refuse := func(next, format string, args ...any) error {
		return hint.Add(fmt.Errorf("pull request #%d %w", pr.Number, fmt.Errorf(format, args...)), "%s", next)
	}
	vx := func(command string) string { return strings.TrimSpace("vx " + command + " " + terms.Task) }
	update := fmt.Sprintf("run git pull on %s, then %s and %s", pr.Base, vx("sync"), vx("ship"))
	failing, unfinished := pr.FailingChecks(), pr.checksThatAre(pending)
	switch {
	case pr.State == Merged:
		return refuse("run git pull on "+pr.Base+", then "+vx("strike"), "is already merged")
	case pr.State != Open:
		return refuse("reopen it at "+pr.URL, "is closed")
	case pr.Draft:
		return refuse(fmt.Sprintf("mark it ready with %s --ready, or with gh pr ready %d", vx("ship"), pr.Number), "is a draft")
	case terms.Head == "" || pr.Head != terms.Head:
		return refuse("bring its commits into the camp and run vx ship again, so that they are reviewed",
			"has its head at %.12s, but vx ship pushed %.12s", pr.Head, cmp.Or(terms.Head, "nothing"))
	case terms.Base != "" && pr.Base != terms.Base:
		return refuse("point it back, or merge it on GitHub", "targets %s, but was reviewed against %s", pr.Base, terms.Base)
	case pr.Mergeable == "CONFLICTING" || pr.MergeState == "DIRTY":
		return refuse(update, "is not mergeable: it conflicts with %s", pr.Base)
	case pr.ReviewDecision == ChangesRequested:
		return refuse(vx("fix")+" takes the comments to a fixer; the request stands until it is approved or dismissed at "+pr.URL,
			"has changes requested by %s", cmp.Or(strings.Join(pr.Objectors, ", "), "a reviewer"))
	case pr.ChecksHidden && (len(pr.Checks) == 0 || len(failing) > 0 || (len(unfinished) == 0 && pr.MergeState == "UNSTABLE")):
		return refuse("see "+pr.URL+"/checks; "+HiddenChecksHint, "has checks that are not known to be green, and gh's token may not read them")
	case len(failing) > 0:
		return refuse("see "+pr.URL+"/checks, or take their logs to a fixer with "+vx("fix"), "has failing checks: %s", describe(failing))
	case len(unfinished) > 0:
		return refuse(vx("land")+" --wait merges it once they are green", "%w: %s", ErrPending, describe(unfinished))
	case pr.Mergeable != "MERGEABLE":
		return refuse("try again in a moment", "%w: GitHub is still working that out", ErrUndecided)
	case len(pr.Checks) == 0 && !terms.NoCI:
		return refuse(noCIHint, "%w", ErrNoChecks)
	}

	switch pr.MergeState {
	case "CLEAN", "HAS_HOOKS", "UNSTABLE": // UNSTABLE also counts superseded runs
		return nil
	case "BEHIND":
		if pr.HasQueue { // the queue tests it on top of the base
			return nil
		}
		return refuse(update, "is behind %s, which the repository does not allow", pr.Base)
	case "BLOCKED":
		if pr.ReviewDecision == "REVIEW_REQUIRED" {
			return refuse("ask for one at "+pr.URL, "is blocked until it has a required review")
		}
		return refuse("see what it needs at "+pr.URL, "%w, such as a required check or review", ErrBlocked)
	}
	return refuse("try again in a moment", "%w: its merge state is %q", ErrUndecided, pr.MergeState)
}

const noCIHint = "wait for CI to start; if the project has none, set no_ci = true under [land] in your config"

// HiddenChecksHint is the way out of [PullRequest.ChecksHidden].
const HiddenChecksHint = "a fine-grained token can't read check runs, so unset GH_TOKEN and run gh auth login, or use a classic token"

// describe lists the first few checks with their outcomes.
func describe(checks []Check) string {
	const shown = 8
	var names []string
	for _, c := range checks {
		names = append(names, fmt.Sprintf("%s (%s)", c.Title(), c.Outcome()))
	}
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(names, ", ")
}
