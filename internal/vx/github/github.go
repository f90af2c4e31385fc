// Package github is the one way in which marchas runs gh. Start with [New] or [ForRepo].
//
// gh's exit status says little: it merges with red checks, and exits 0 for a
// merge that was only queued. So the rule for merging is ours
// ([PullRequest.Obstacle]), and every merge is read back.
package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"marchas/internal/git"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

// callLimit bounds one run of gh.
const callLimit = 2 * time.Minute

// Client works on the pull requests of one repository.
type Client struct {
	// Repo is [HOST/]OWNER/NAME. It is always passed to gh, which would
	// otherwise prefer a remote named upstream.
	Repo string
	// fork is the owner of origin, if origin is a fork of Repo.
	fork string
}

// ForRepo returns a client for a [Client.Repo] that was recorded earlier.
func ForRepo(repo string) *Client { return &Client{Repo: repo} }

// New returns a client for GH_REPO if that is set, else for the first of
// origin's URLs that names a repository.
func New(ctx context.Context, originURLs ...string) (*Client, error) {
	var origin string
	for _, url := range originURLs {
		repo, _ := ParseRemote(url)
		origin = cmp.Or(origin, repo)
	}
	chosen := strings.TrimSpace(os.Getenv("GH_REPO"))
	if repo, ok := ParseRemote(chosen); ok {
		chosen = repo
	}
	c := &Client{Repo: cmp.Or(chosen, origin)}
	if c.Repo == "" {
		return nil, hint.Add(errors.New("origin is not a repository on GitHub"),
			"point origin at GitHub, or set GH_REPO=OWNER/NAME; vx land needs no remote")
	}
	if origin != "" && !strings.EqualFold(ownerOf(origin), ownerOf(c.Repo)) {
		// If GitHub knows of no such fork, origin is Repo under an older name.
		var about struct{ IsFork bool }
		if c.query(ctx, &about, "repo", "view", origin, "--json", "isFork") == nil && about.IsFork {
			c.fork = ownerOf(origin)
		}
	}
	return c, nil
}

const listFields = "number,url,state,body,baseRefName,headRefOid,mergeCommit,isCrossRepository,headRepositoryOwner"

// Find returns the pull request of origin's branch, or nil: the open one, else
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

// View returns a pull request with its mergeability and all its checks.
func (c *Client) View(ctx context.Context, number int) (PullRequest, error) {
	var pr PullRequest
	err := c.query(ctx, &pr, "pr", "view", strconv.Itoa(number), "-R", c.Repo, "--json", listFields+",isDraft,mergeable,mergeStateStatus,statusCheckRollup")
	pr.Number = number
	return pr, err
}

// Create opens a pull request for a branch that is already on origin.
func (c *Client) Create(ctx context.Context, branch, base, title, body string) (PullRequest, error) {
	if c.fork != "" {
		branch = c.fork + ":" + branch
	}
	out, err := c.run(ctx, body, "pr", "create", "-R", c.Repo, "--head", branch, "--base", base, "--title", title, "--body-file", "-")
	if err != nil {
		return PullRequest{}, err
	}
	url := strings.TrimSpace(string(out))
	url = url[strings.LastIndexByte(url, '\n')+1:]
	number, err := strconv.Atoi(url[strings.LastIndexByte(url, '/')+1:])
	if err != nil {
		return PullRequest{}, fmt.Errorf("gh pr create printed %q, not the pull request's URL", text.Cut(url, 200))
	}
	return PullRequest{Number: number, URL: url, State: Open, Base: base, Body: body}, nil
}

// Edit replaces a pull request's title and description.
func (c *Client) Edit(ctx context.Context, number int, title, body string) error {
	_, err := c.run(ctx, body, "pr", "edit", strconv.Itoa(number), "-R", c.Repo, "--title", title, "--body-file", "-")
	return err
}

func (c *Client) query(ctx context.Context, into any, args ...string) error {
	out, err := c.run(ctx, "", args...)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(out, into); err != nil {
		return fmt.Errorf("gh %s %s did not print the JSON that was asked for: %w", args[0], args[1], err)
	}
	return nil
}

func (c *Client) run(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	// The first two put colour codes into --json output, in spite of NO_COLOR.
	env := append(proc.Without(git.Environ(), "CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG"),
		"NO_COLOR=1", "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	result, err := proc.Output(ctx, proc.Call{Program: "gh", Args: args, Env: env, Stdin: stdin, Limit: callLimit})

	const loginNeeded = 4
	command, said := "gh "+args[0]+" "+args[1], text.Cut(text.Line(result.Stderr), 500)
	switch {
	case err == nil:
		return []byte(result.Stdout), nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, hint.Add(errors.New("gh, GitHub's command line, is not installed or not on PATH"), "install gh, then run gh auth login")
	case errors.Is(err, context.DeadlineExceeded):
		return nil, hint.Add(fmt.Errorf("%s got no answer from GitHub in time", command), "check the network, then try again")
	case ctx.Err() != nil:
		return nil, err
	case result.Code == loginNeeded, strings.Contains(said, "HTTP 401"):
		return nil, hint.Add(fmt.Errorf("gh is not logged in for %s, or its token was refused", c.Repo), "run gh auth login, or set GH_TOKEN")
	}
	return nil, fmt.Errorf("%s failed: %s", command, cmp.Or(said, err.Error()))
}
