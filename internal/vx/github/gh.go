package github

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"marchas/internal/git"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

// callLimit bounds one run of gh.
const callLimit = 2 * time.Minute

// Unavailable is a failure of the network or of GitHub, which may pass by itself.
type Unavailable struct{ error }

func (u Unavailable) Unwrap() error { return u.error }

var passing = regexp.MustCompile(`(?i)HTTP (5\d\d|429)|rate limit|error connecting|dial (tcp|unix)|connection (reset|refused)|timeout|\bEOF\b|something went wrong`)

// notAccessible starts GitHub's refusal of a fine-grained token or of an app's.
const notAccessible = "Resource not accessible by"

const tokenHint = "a fine-grained token needs this repository, write access to Contents and Pull requests, and read access to Actions and Commit statuses; gh auth login needs none of that"

// query runs a command of gh that prints JSON.
func (c *Client) query(ctx context.Context, into any, args ...string) error {
	out, err := c.run(ctx, "", args...)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(out), into); err != nil {
		return fmt.Errorf("gh %s %s did not print the JSON that was asked for: %w", args[0], args[1], err)
	}
	return nil
}

type variables = map[string]any

// graphQL sends a request of our own, which means the same with every version of gh.
// It returns GitHub's whole reply also with an error, since a part may have been answered.
func (c *Client) graphQL(ctx context.Context, request string, values variables) (gjson.Result, error) {
	body, err := json.Marshal(variables{"query": request, "variables": values})
	if err != nil {
		return gjson.Result{}, err
	}
	out, err := c.run(ctx, string(body), c.api("graphql", "--input", "-")...)
	return gjson.Parse(out), err
}

// selectFrom asks for fields of a pull request. They may use $after, the cursor of a page.
func (c *Client) selectFrom(ctx context.Context, number int, fields, after string) (pr, reply gjson.Result, err error) {
	_, owner, name := splitRepo(c.Repo)
	values := variables{"owner": owner, "name": name, "number": number}
	if after != "" {
		values["after"] = after
	}
	reply, err = c.graphQL(ctx, `query($owner:String!, $name:String!, $number:Int!, $after:String) {
		repository(owner:$owner, name:$name) { pullRequest(number:$number) { `+fields+` } } }`, values)
	pr = reply.Get("data.repository.pullRequest")
	if err == nil && !pr.IsObject() {
		err = fmt.Errorf("GitHub's answer does not hold pull request #%d", number)
	}
	return pr, reply, err
}

// nextPage returns the cursor after a page, or "" if it is the last.
func nextPage(page gjson.Result) string {
	if !page.Get("pageInfo.hasNextPage").Bool() {
		return ""
	}
	return page.Get("pageInfo.endCursor").String()
}

// mutate changes a pull request. inputs are the further fields of the mutation's input.
func (c *Client) mutate(ctx context.Context, mutation string, pr PullRequest, inputs variables) error {
	input := variables{"pullRequestId": pr.ID}
	maps.Copy(input, inputs)
	inputType := strings.ToUpper(mutation[:1]) + mutation[1:] + "Input"
	_, err := c.graphQL(ctx, fmt.Sprintf("mutation($input:%s!) { %s(input:$input) { clientMutationId } }", inputType, mutation), variables{"input": input})
	return err
}

// api returns the arguments of a gh api that goes to the repository's host.
func (c *Client) api(endpoint string, args ...string) []string {
	if host, _, _ := splitRepo(c.Repo); host != "" {
		args = append(args, "--hostname", host)
	}
	return slices.Concat([]string{"api", endpoint}, args)
}

// run returns what gh printed, also if it failed.
func (c *Client) run(ctx context.Context, stdin string, args ...string) (string, error) {
	result, err := proc.Output(ctx, proc.Call{Program: "gh", Args: args, Env: environ(), Stdin: stdin, Limit: callLimit})
	return result.Stdout, c.explain(args, result, err)
}

func environ() []string {
	// The first two put colour codes into --json output, in spite of NO_COLOR.
	return append(proc.Without(git.Environ(), "CLICOLOR_FORCE", "GH_FORCE_TTY", "GH_DEBUG"),
		"NO_COLOR=1", "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
}

// explain words the failure of a run of gh.
func (c *Client) explain(args []string, result proc.Result, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	const loginNeeded = 4
	command, said := "gh "+args[0]+" "+args[1], text.Cut(text.Line(strings.TrimPrefix(result.Stderr, "gh: ")), 500)
	failure := fmt.Errorf("%s failed: %s", command, cmp.Or(said, err.Error()))
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return hint.Add(errors.New("gh, GitHub's command line, is not installed or not on PATH"), "install gh, then run gh auth login")
	case errors.Is(err, context.DeadlineExceeded):
		return hint.Add(Unavailable{fmt.Errorf("%s got no answer from GitHub in time", command)}, "check the network, then try again")
	case result.Code == loginNeeded, strings.Contains(said, "HTTP 401"):
		return hint.Add(fmt.Errorf("gh is not logged in for %s, or its token was refused", c.Repo), "run gh auth login, or set GH_TOKEN")
	case strings.Contains(said, notAccessible):
		return hint.Add(failure, tokenHint)
	case strings.Contains(said, "Unknown JSON field"), strings.Contains(said, "unknown flag"):
		return hint.Add(failure, "this gh is too old: install %s or later", OldestGH)
	case passing.MatchString(said):
		return Unavailable{failure}
	}
	return failure
}
