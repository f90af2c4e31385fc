package githubtest

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (h *Hub) root() object {
	return object{
		"viewer":     object{"login": "tester", "id": "U_1"},
		"repository": h.repository,
		"node":       func(args object) (any, error) { return h.view(numberOf(args["id"])) },
		// gh asks which of these newer fields the server has.
		"__type": object{"fields": []object{{"name": "isInMergeQueue"}, {"name": "isMergeQueueEnabled"}, {"name": "event"}, {"name": "checkRunCount"}}},

		"createPullRequest":             mutation(h.create),
		"updatePullRequest":             mutation(h.update),
		"mergePullRequest":              mutation(h.merge),
		"enablePullRequestAutoMerge":    mutation(h.autoMerge),
		"enqueuePullRequest":            mutation(h.enqueue),
		"markPullRequestReadyForReview": mutation(h.setDraft(false)),
		"convertPullRequestToDraft":     mutation(h.setDraft(true)),
	}
}

// numberOf reads a pull request's id or number, or a page's cursor or size.
func numberOf(v any) int {
	n, _ := strconv.Atoi(strings.TrimPrefix(fmt.Sprint(v), "PR_"))
	return n
}

func (h *Hub) repository(args object) (any, error) {
	if args["owner"] != Owner || args["name"] != Name {
		return nil, fmt.Errorf("could not resolve to a Repository with the name '%s/%s'", args["owner"], args["name"])
	}
	methods := h.state.Methods
	return object{
		"id": "R_1", "name": Name, "nameWithOwner": Repo, "owner": object{"id": "O_1", "login": Owner},
		"hasIssuesEnabled": true, "hasWikiEnabled": false, "isFork": false, "sshUrl": "git@github.com:" + Repo + ".git", "databaseId": 1,
		"viewerPermission": "WRITE", "defaultBranchRef": object{"name": "main"},
		"mergeCommitAllowed":       slices.Contains(methods, "MERGE"),
		"squashMergeAllowed":       slices.Contains(methods, "SQUASH"),
		"rebaseMergeAllowed":       slices.Contains(methods, "REBASE"),
		"viewerDefaultMergeMethod": cmp.Or(methods...),
		"pullRequest":              func(args object) (any, error) { return h.view(numberOf(args["number"])) },
		"pullRequests":             h.list,
	}, nil
}

// list filters by branch name alone, as GitHub does, so forks come back too.
func (h *Hub) list(args object) (any, error) {
	states, _ := args["states"].([]any)
	matches := func(key, value string) bool { return args[key] == nil || args[key] == value }
	var found []object
	for i, p := range slices.Backward(h.state.Pulls) {
		if (states == nil || slices.Contains(states, any(p.State))) && matches("headRefName", p.Branch) && matches("baseRefName", p.Base) {
			found = append(found, h.describe(i+1, p))
		}
	}
	return connection(found)(args)
}

// connection serves nodes a page at a time.
func connection(nodes []object) resolver {
	return func(args object) (any, error) {
		const pageLimit = 100
		size := numberOf(cmp.Or(args["first"], args["last"]))
		if size < 1 || size > pageLimit {
			return nil, fmt.Errorf("a connection needs a first or last of 1 to %d", pageLimit)
		}
		start := max(0, len(nodes)-size)
		if args["first"] != nil {
			cursor, err := base64.StdEncoding.DecodeString(stringOf(args, "after"))
			if start = numberOf(string(cursor)); err != nil || start > len(nodes) || args["after"] == "" {
				return nil, fmt.Errorf("%q is not a valid cursor", args["after"])
			}
		}
		end := min(len(nodes), start+size)
		info := object{"hasNextPage": end < len(nodes)}
		if end > start {
			info["endCursor"] = base64.StdEncoding.EncodeToString([]byte(strconv.Itoa(end)))
		}
		return object{"nodes": nodes[start:end], "totalCount": len(nodes), "pageInfo": info}, nil
	}
}

// someDay dates what no test has dated.
var someDay = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// orNull is nil for a zero value.
func orNull[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

// pull returns a pull request, with its head brought up to date.
func (h *Hub) pull(number int) (*Pull, error) {
	if number < 1 || number > len(h.state.Pulls) {
		return nil, fmt.Errorf("could not resolve to a PullRequest with the number of %d", number)
	}
	p := h.state.Pulls[number-1]
	h.follow(p)
	return p, nil
}

func (h *Hub) follow(p *Pull) {
	if p.State == "OPEN" && p.Fork == "" {
		p.Head = cmp.Or(h.tip(p.Branch), p.Head)
	}
}

func (h *Hub) view(number int) (any, error) {
	p, err := h.pull(number)
	if err != nil {
		return nil, err
	}
	defer func() { p.Unknown = max(0, p.Unknown-1) }()
	return h.describe(number, p), nil
}

func (h *Hub) describe(number int, p *Pull) object {
	h.follow(p)
	status := "CLEAN"
	if p.checksState() != "SUCCESS" {
		status = "UNSTABLE"
	}
	mergeable := "MERGEABLE"
	if p.State != "OPEN" || p.Unknown > 0 {
		mergeable, status = "UNKNOWN", "UNKNOWN"
	} else if _, err := h.git("merge-tree", "--write-tree", "refs/heads/"+p.Base, p.Head); err != nil {
		mergeable, status = "CONFLICTING", "DIRTY"
	}
	var mergeCommit any
	if p.MergeCommit != "" {
		mergeCommit = object{"oid": p.MergeCommit}
	}
	described := object{
		"__typename": "PullRequest", "id": fmt.Sprint("PR_", number), "number": number, "url": fmt.Sprint(URL, "/pull/", number),
		"state": p.State, "title": p.Title, "body": p.Body, "isDraft": p.Draft,
		"headRefName": p.Branch, "baseRefName": p.Base, "headRefOid": p.Head, "mergeCommit": mergeCommit,
		"isCrossRepository": p.Fork != "", "headRepositoryOwner": object{"id": "O_1", "login": cmp.Or(p.Fork, Owner)},
		"mergeable": mergeable, "mergeStateStatus": cmp.Or(p.MergeState, status),
		"isMergeQueueEnabled": h.state.Queue, "isInMergeQueue": p.Queued,
		"commits":  connection([]object{{"commit": object{"oid": p.Head, "statusCheckRollup": h.rollup(number, p)}}}),
		"closedAt": orNull(p.ClosedAt), "createdAt": someDay,
		"projectCards": func(object) (any, error) { return nil, errors.New("Projects (classic) is being deprecated") }, //nolint:staticcheck // GitHub's words
	}
	maps.Copy(described, p.reviewFields())
	return described
}
