// Package github is the one way in which marchas runs gh. Start with [New] or [ForRepo].
//
// gh's exit status says little: it merges with red checks, and exits 0 for a
// merge that was only queued. So the rule for merging is ours
// ([PullRequest.Obstacle]), and every merge is read back.
package github

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
)

// OldestGH is the oldest gh that vx has been tried with, which is Debian 12's.
const OldestGH = "2.23"

// Client works on the pull requests of one repository.
type Client struct {
	// Repo is [HOST/]OWNER/NAME. It is always passed to gh, which would
	// otherwise prefer a remote named upstream.
	Repo string
	// fork is the owner of the remote, if that is a fork of Repo.
	fork string
}

// ForRepo returns a client for a [Client.Repo] that was recorded earlier.
func ForRepo(repo string) *Client { return &Client{Repo: repo} }

// New returns a client for GH_REPO if that is set, else for the first of
// a remote's URLs that names a repository.
func New(ctx context.Context, remote string, urls ...string) (*Client, error) {
	viaSSH := func(alias string) string { return sshHostName(ctx, alias) }
	var origin string
	for _, url := range urls {
		if origin == "" {
			origin, _ = ParseRemote(url, viaSSH)
		}
	}
	chosen := strings.TrimSpace(os.Getenv("GH_REPO"))
	if repo, ok := ParseRemote(chosen, viaSSH); ok {
		chosen = repo
	}
	c := &Client{Repo: cmp.Or(chosen, origin)}
	if c.Repo == "" {
		return nil, hint.Add(fmt.Errorf("%s is not a repository on GitHub", remote),
			"point %s at GitHub, or set GH_REPO=OWNER/NAME; vx land needs no remote", remote)
	}
	if origin != "" && !strings.EqualFold(ownerOf(origin), ownerOf(c.Repo)) {
		// If GitHub knows of no such fork, the remote is Repo under an older name.
		var about struct{ IsFork bool }
		if c.query(ctx, &about, "repo", "view", origin, "--json", "isFork") == nil && about.IsFork {
			c.fork = ownerOf(origin)
		}
	}
	return c, nil
}

const listFields = "id,number,url,state,closedAt,isDraft,body,baseRefName,headRefOid,mergeCommit,isCrossRepository,headRepositoryOwner"

// Find returns the pull request of the remote's branch, or nil: the open one, else
// the latest. A stranger's, from a fork with the same branch name, never counts.
func (c *Client) Find(ctx context.Context, branch string) (*PullRequest, error) {
	var all []PullRequest
	if err := c.query(ctx, &all, "pr", "list", "-R", c.Repo, "--head", branch, "--state", "all", "--limit", "1000", "--json", listFields); err != nil {
		return nil, err
	}
	var found *PullRequest
	for i, pr := range all {
		own := !pr.Fork
		if c.fork != "" {
			own = pr.Fork && strings.EqualFold(pr.HeadOwner, c.fork)
		}
		switch {
		case own && pr.State == Open:
			return &all[i], nil
		case own && (found == nil || pr.Number > found.Number):
			found = &all[i]
		}
	}
	return found, nil
}

// Create opens a pull request for a branch that is already pushed.
func (c *Client) Create(ctx context.Context, branch, base, title, body string, draft bool) (PullRequest, error) {
	if c.fork != "" {
		branch = c.fork + ":" + branch
	}
	out, err := c.run(ctx, body, "pr", "create", "-R", c.Repo, "--head", branch, "--base", base, "--title", title, "--body-file", "-", "--draft="+strconv.FormatBool(draft))
	if err != nil {
		return PullRequest{}, err
	}
	url := strings.TrimSpace(out)
	url = url[strings.LastIndexByte(url, '\n')+1:]
	number, err := strconv.Atoi(url[strings.LastIndexByte(url, '/')+1:])
	if err != nil {
		return PullRequest{}, fmt.Errorf("gh pr create printed %q, not the pull request's URL", text.Cut(url, 200))
	}
	return PullRequest{Number: number, URL: url, State: Open, Base: base, Body: body, Draft: draft}, nil
}

// Edit replaces a pull request's title and description. The gh pr edit of Debian and
// Ubuntu also asks for project cards, which GitHub no longer serves.
func (c *Client) Edit(ctx context.Context, pr PullRequest, title, body string) error {
	return c.mutate(ctx, "updatePullRequest", pr, variables{"title": title, "body": body})
}

// SetDraft makes a pull request a draft, or ready for review, unless it is that already.
func (c *Client) SetDraft(ctx context.Context, pr PullRequest, draft bool) error {
	switch {
	case pr.Draft == draft:
		return nil
	case draft:
		return c.mutate(ctx, "convertPullRequestToDraft", pr, nil)
	}
	return c.mutate(ctx, "markPullRequestReadyForReview", pr, nil)
}
