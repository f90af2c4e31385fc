package github

import (
	"cmp"
	"fmt"
	"strings"

	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
)

// Terms are the conditions under which a pull request may be merged.
type Terms struct {
	// Head is the commit that was reviewed and pushed. It must not be empty.
	Head string
	// Base, if set, is the branch that the pull request must target.
	Base string
	// NoCI says that the project has no checks, so that none at all is green.
	NoCI bool
	// Method is merge, squash or rebase. Empty leaves it to the repository.
	Method string
}

// Obstacle returns what keeps pr from being merged on these terms, with a
// hint, or nil. gh itself would merge a draft, or with red checks.
func (pr PullRequest) Obstacle(terms Terms) error {
	refuse := func(next, format string, args ...any) error {
		return hint.Add(fmt.Errorf("pull request #%d %s", pr.Number, fmt.Sprintf(format, args...)), "%s", next)
	}
	switch {
	case pr.State == Merged:
		return refuse("run git pull on "+pr.Base+", then vx strike", "is already merged")
	case pr.State != Open:
		return refuse("reopen it at "+pr.URL, "is closed")
	case pr.Draft:
		return refuse(fmt.Sprintf("mark it ready with gh pr ready %d", pr.Number), "is a draft")
	case terms.Head == "" || pr.Head != terms.Head:
		return refuse("bring its commits into the camp and run vx ship again, so that they are reviewed",
			"has its head at %.12s, but vx ship pushed %.12s", pr.Head, cmp.Or(terms.Head, "nothing"))
	case terms.Base != "" && pr.Base != terms.Base:
		return refuse("point it back, or merge it on GitHub", "targets %s, but was reviewed against %s", pr.Base, terms.Base)
	case pr.Mergeable == "CONFLICTING" || pr.MergeState == "DIRTY":
		return refuse("rebase the camp on "+pr.Base+" and run vx ship again", "is not mergeable: it conflicts with %s", pr.Base)
	case pr.Mergeable != "MERGEABLE":
		return refuse("try again in a moment", "is not known to be mergeable: GitHub is still working that out")
	}

	checks := latest(pr.Checks)
	switch {
	case named(checks, red) != "":
		return refuse("see "+pr.URL+"/checks", "has failing checks: %s", named(checks, red))
	case named(checks, pending) != "":
		return refuse(fmt.Sprintf("wait for them with gh pr checks %d --watch", pr.Number), "has pending checks: %s", named(checks, pending))
	case len(checks) == 0 && !terms.NoCI:
		return refuse(noCIHint, "has no checks, which is not green")
	}

	switch pr.MergeState {
	case "CLEAN", "HAS_HOOKS", "UNSTABLE": // UNSTABLE also counts superseded runs
		return nil
	case "BEHIND":
		return refuse("rebase the camp on "+pr.Base+" and run vx ship again", "is behind %s, which the repository does not allow", pr.Base)
	case "BLOCKED":
		return refuse("see what it needs at "+pr.URL, "is blocked by the repository's rules, such as a required review")
	}
	return refuse("try again in a moment", "is not known to be mergeable: its merge state is %q", pr.MergeState)
}

const noCIHint = "wait for CI to start; if the project has none, set no_ci = true under [land] in your config"

// named lists the checks of one colour, or returns "".
func named(checks []Check, want colour) string {
	const shown = 8
	var names []string
	for _, c := range checks {
		if c.colour() == want {
			detail := strings.ToLower(cmp.Or(c.State, c.Conclusion, c.Status))
			names = append(names, fmt.Sprintf("%s (%s)", text.Line(cmp.Or(c.Context, c.Name)), detail))
		}
	}
	if len(names) > shown {
		names = append(names[:shown], fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(names, ", ")
}
