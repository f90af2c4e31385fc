package github

import (
	"encoding/json"
	"time"
)

// State is where a pull request stands.
type State string

// The states of a pull request, as GitHub spells them.
const (
	Open   State = "OPEN"
	Closed State = "CLOSED"
	Merged State = "MERGED"
)

// PullRequest is what GitHub says of one. Only [Client.View] fills Draft,
// Mergeable, MergeState and Checks.
type PullRequest struct {
	Number int    `json:"number"`
	URL    string `json:"url"`
	State  State  `json:"state"`
	Body   string `json:"body"`
	// Base is the name of the branch that it merges into.
	Base string `json:"baseRefName"`
	// Head is the commit at its tip.
	Head string `json:"headRefOid"`
	// MergeCommit is empty until it is merged.
	MergeCommit string `json:"-"`
	// Fork reports that its branch lives in another repository, HeadOwner's.
	Fork      bool   `json:"isCrossRepository"`
	HeadOwner string `json:"-"`

	Draft      bool    `json:"isDraft"`
	Mergeable  string  `json:"mergeable"`
	MergeState string  `json:"mergeStateStatus"`
	Checks     []Check `json:"statusCheckRollup"`
}

// UnmarshalJSON reads gh's --json output, flattening its nested objects.
func (pr *PullRequest) UnmarshalJSON(data []byte) error {
	type flat PullRequest
	nested := struct {
		*flat
		MergeCommit         struct{ OID string }   `json:"mergeCommit"`
		HeadRepositoryOwner struct{ Login string } `json:"headRepositoryOwner"`
	}{flat: (*flat)(pr)}
	err := json.Unmarshal(data, &nested)
	pr.MergeCommit, pr.HeadOwner = nested.MergeCommit.OID, nested.HeadRepositoryOwner.Login
	return err
}

// Check is one run of a check, or one commit status.
type Check struct {
	Started time.Time `json:"startedAt"`

	// A check run has these.
	Name       string `json:"name"`
	Workflow   string `json:"workflowName"`
	Status     string `json:"status"`
	Conclusion string `json:"conclusion"`

	// A commit status has these.
	Context string `json:"context"`
	State   string `json:"state"`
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

// supersedes reports whether c speaks for a check instead of its other run. An
// unfinished run always does, since a queued one has no start time yet.
func (c Check) supersedes(other Check) bool {
	if c.colour() == pending || other.colour() == pending || c.Started.Equal(other.Started) {
		return c.colour() > other.colour()
	}
	return c.Started.After(other.Started)
}

// latest keeps one run of each check, in their first order.
func latest(checks []Check) []Check {
	var kept []Check
	index := map[[3]string]int{}
	for _, c := range checks {
		key := [3]string{c.Workflow, c.Name, c.Context}
		if i, seen := index[key]; !seen {
			index[key] = len(kept)
			kept = append(kept, c)
		} else if c.supersedes(kept[i]) {
			kept[i] = c
		}
	}
	return kept
}
