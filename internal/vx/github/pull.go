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

// ChangesRequested is the review decision that stands in the way of a merge.
const ChangesRequested = "CHANGES_REQUESTED"

// PullRequest is what GitHub says of one. Only [Client.Find] fills Body, ClosedAt
// and the fork, and only [Client.View] the fields from Mergeable on.
type PullRequest struct {
	ID     string `json:"id"`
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
	Draft     bool   `json:"isDraft"`
	// ClosedAt is when it was closed or merged.
	ClosedAt time.Time `json:"closedAt"`

	Mergeable  string `json:"mergeable"`
	MergeState string `json:"mergeStateStatus"`
	// ReviewDecision is APPROVED, CHANGES_REQUESTED, REVIEW_REQUIRED or empty.
	ReviewDecision string `json:"reviewDecision"`
	// Objectors are those who have requested changes.
	Objectors []string `json:"-"`
	// HasQueue reports that its base takes changes through a merge queue, and Queued that it is in there.
	HasQueue bool `json:"isMergeQueueEnabled"`
	Queued   bool `json:"-"`
	// AutoMerge reports that GitHub is to merge or queue it when it can.
	AutoMerge bool    `json:"-"`
	Checks    []Check `json:"-"`
	// ChecksHidden reports that the token may not read each check. Checks then holds at most their summary.
	ChecksHidden bool `json:"-"`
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
