package github

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
)

// GitHub works out mergeability only once somebody has asked.
const (
	mergeablePolls = 5
	mergeablePause = time.Second
)

// Merge merges a pull request that has no [PullRequest.Obstacle], pinned to
// terms.Head, and returns it as GitHub then shows it. If its State is still
// [Open], it waits in a merge queue.
func (c *Client) Merge(ctx context.Context, number int, terms Terms) (PullRequest, error) {
	pr, err := c.viewWhenKnown(ctx, number)
	if err != nil {
		return pr, err
	}
	if err := pr.Obstacle(terms); err != nil || pr.Queued {
		return pr, err
	}
	send := c.mergeNow
	if pr.HasQueue {
		send = c.enqueue
	}
	if err := send(ctx, pr, terms); err != nil {
		return pr, err
	}
	after, err := c.View(ctx, number)
	switch {
	case err != nil:
		return pr, hint.Add(fmt.Errorf("the merge was sent, but its result could not be read: %w", err), "see %s", pr.URL)
	case after.State == Closed, after.Head != terms.Head:
		return after, hint.Add(fmt.Errorf("pull request #%d changed while it was being merged: it is %s at %.12s", number, strings.ToLower(string(after.State)), after.Head), "see %s", pr.URL)
	}
	return after, nil
}

func (c *Client) mergeNow(ctx context.Context, pr PullRequest, terms Terms) error {
	var allowed mergeMethods
	if err := c.query(ctx, &allowed, "repo", "view", c.Repo, "--json", "squashMergeAllowed,mergeCommitAllowed,rebaseMergeAllowed,viewerDefaultMergeMethod"); err != nil {
		return err
	}
	method, err := allowed.choose(terms.Method)
	if err == nil {
		_, err = c.run(ctx, "", "pr", "merge", strconv.Itoa(pr.Number), "-R", c.Repo, "--"+method, "--match-head-commit", terms.Head)
	}
	return err
}

var autoMergeIsOff = regexp.MustCompile(`(?i)auto.?merge`)

// enqueue leaves the method to the queue. gh joins a queue by way of auto-merge, which a
// repository has switched off by default.
func (c *Client) enqueue(ctx context.Context, pr PullRequest, terms Terms) error {
	_, err := c.run(ctx, "", "pr", "merge", strconv.Itoa(pr.Number), "-R", c.Repo, "--match-head-commit", terms.Head)
	if err != nil && autoMergeIsOff.MatchString(err.Error()) {
		err = c.mutate(ctx, "enqueuePullRequest", pr, variables{"expectedHeadOid": terms.Head})
	}
	return hint.Add(err, "%s takes changes through a merge queue, which you can also join at %s", pr.Base, pr.URL)
}

// viewWhenKnown views a pull request, waiting briefly for its mergeability.
func (c *Client) viewWhenKnown(ctx context.Context, number int) (PullRequest, error) {
	for poll := 1; ; poll++ {
		pr, err := c.View(ctx, number)
		known := pr.Mergeable != "UNKNOWN" && pr.MergeState != "UNKNOWN"
		if err != nil || known || pr.State != Open || poll == mergeablePolls {
			return pr, err
		}
		if !clock.Pause(ctx, mergeablePause) {
			return pr, ctx.Err()
		}
	}
}

type mergeMethods struct {
	Squash  bool   `json:"squashMergeAllowed"`
	Merge   bool   `json:"mergeCommitAllowed"`
	Rebase  bool   `json:"rebaseMergeAllowed"`
	Default string `json:"viewerDefaultMergeMethod"`
}

// choose returns the configured method, else the default, else the first that
// is allowed. gh does not check what the repository allows.
func (m mergeMethods) choose(configured string) (string, error) {
	var allowed []string
	if m.Squash {
		allowed = append(allowed, "squash")
	}
	if m.Merge {
		allowed = append(allowed, "merge")
	}
	if m.Rebase {
		allowed = append(allowed, "rebase")
	}
	switch preferred := strings.ToLower(m.Default); {
	case len(allowed) == 0:
		return "", errors.New("the repository allows no merge method")
	case slices.Contains(allowed, configured):
		return configured, nil
	case configured != "":
		return "", hint.Add(fmt.Errorf("the repository does not allow the %s method", configured),
			"set merge_method under [land] in your config to %s", text.Or(allowed))
	case slices.Contains(allowed, preferred):
		return preferred, nil
	}
	return allowed[0], nil
}
