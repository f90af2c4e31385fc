package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

func (h *Hub) root() object {
	return object{
		"viewer":     object{"login": "tester", "id": "U_1"},
		"repository": h.repository,
		"node":       func(args object) (any, error) { return h.view(numberOf(args["id"])) },
		// gh asks which of these newer fields the server has.
		"__type": object{"fields": []object{{"name": "isInMergeQueue"}, {"name": "isMergeQueueEnabled"}, {"name": "event"}, {"name": "checkRunCount"}}},

		"createPullRequest":          mutation(h.create),
		"updatePullRequest":          mutation(h.update),
		"mergePullRequest":           mutation(h.merge),
		"enablePullRequestAutoMerge": mutation(h.enqueue),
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
		"id": "R_1", "name": Name, "nameWithOwner": Repo, "owner": object{"login": Owner},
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
	return page(found, args), nil
}

func page(nodes []object, args object) object {
	start := numberOf(args["after"])
	end := min(len(nodes), start+cmp.Or(numberOf(args["first"]), 100))
	return object{
		"nodes": nodes[start:end], "totalCount": len(nodes),
		"pageInfo": object{"hasNextPage": end < len(nodes), "endCursor": strconv.Itoa(end)},
	}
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
	var checks []object
	status := "CLEAN"
	for _, c := range p.Checks {
		checks = append(checks, c.describe())
		if c.Result != "SUCCESS" {
			status = "UNSTABLE"
		}
	}
	mergeable := "MERGEABLE"
	if p.State != "OPEN" || p.Unknown > 0 {
		mergeable, status = "UNKNOWN", "UNKNOWN"
	} else if _, err := h.git("merge-tree", "--write-tree", "refs/heads/"+p.Base, p.Head); err != nil {
		mergeable, status = "CONFLICTING", "DIRTY"
	}
	var rollup, mergeCommit any
	if checks != nil {
		rollup = object{"contexts": func(args object) (any, error) { return page(checks, args), nil }}
	}
	if p.MergeCommit != "" {
		mergeCommit = object{"oid": p.MergeCommit}
	}
	return object{
		"__typename": "PullRequest", "id": fmt.Sprint("PR_", number), "number": number, "url": fmt.Sprint(URL, "/pull/", number),
		"state": p.State, "title": p.Title, "body": p.Body, "isDraft": p.Draft,
		"headRefName": p.Branch, "baseRefName": p.Base, "headRefOid": p.Head, "mergeCommit": mergeCommit,
		"isCrossRepository": p.Fork != "", "headRepositoryOwner": object{"login": cmp.Or(p.Fork, Owner)},
		"mergeable": mergeable, "mergeStateStatus": cmp.Or(p.MergeState, status),
		"isMergeQueueEnabled": h.state.Queue, "isInMergeQueue": p.Queued,
		"commits": object{"totalCount": 1, "nodes": []object{{"commit": object{"oid": p.Head, "statusCheckRollup": rollup}}}},
	}
}

func (c Check) describe() object {
	if c.Commit {
		return object{"__typename": "StatusContext", "context": c.Name, "state": cmp.Or(c.Result, "PENDING"), "createdAt": c.Started}
	}
	status := "COMPLETED"
	if c.Result == "" {
		status = "IN_PROGRESS"
	}
	return object{
		"__typename": "CheckRun", "name": c.Name, "status": status, "conclusion": c.Result, "startedAt": c.Started,
		"checkSuite": object{"workflowRun": object{"event": "pull_request", "workflow": object{"name": "CI"}}},
	}
}
