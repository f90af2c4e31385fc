package github

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// gh pr view leaves out the event that started a check, and fails whole if a token may not read one.
const (
	viewFields = `id url state baseRefName headRefOid mergeCommit { oid } isDraft mergeable mergeStateStatus
		isMergeQueueEnabled isInMergeQueue autoMergeRequest { enabledAt }
		reviewDecision latestOpinionatedReviews(first:100, writersOnly:true) { nodes { state author { login } } } `
	checkFields = `commits(last:1) { nodes { commit { statusCheckRollup { state contexts(first:100, after:$after) {
		pageInfo { hasNextPage endCursor }
		nodes { __typename
			... on StatusContext { context state createdAt description targetUrl }
			... on CheckRun { databaseId name status conclusion startedAt detailsUrl %s
				checkSuite { status workflowRun { event workflow { name } } } }
		} } } } } }`
	// reportFields may be long, so only a fix asks for them.
	reportFields = "title summary text"
)

// View returns a pull request with its mergeability, its reviews and all its checks.
func (c *Client) View(ctx context.Context, number int) (PullRequest, error) {
	return c.view(ctx, number, "")
}

// ViewWithReports is [Client.View] with each check's [Check.Report].
func (c *Client) ViewWithReports(ctx context.Context, number int) (PullRequest, error) {
	return c.view(ctx, number, reportFields)
}

func (c *Client) view(ctx context.Context, number int, moreFields string) (PullRequest, error) {
	pr := PullRequest{Number: number}
	checks := fmt.Sprintf(checkFields, moreFields)
	for fields, after := viewFields+checks, ""; ; fields = checks {
		found, reply, err := c.selectFrom(ctx, number, fields, after)
		hidden := err != nil && found.IsObject() && onlyChecksRefused(reply)
		if err != nil && !hidden {
			return pr, err
		}
		if after == "" {
			if err := pr.read(found); err != nil {
				return pr, err
			}
		}
		rollup := found.Get("commits.nodes.0.commit.statusCheckRollup")
		if hidden {
			pr.ChecksHidden, pr.Checks = true, summaryOf(rollup)
			return pr, nil
		}
		for _, node := range rollup.Get("contexts.nodes").Array() {
			pr.Checks = append(pr.Checks, readCheck(node))
		}
		if after = nextPage(rollup.Get("contexts")); after == "" {
			return pr, nil
		}
	}
}

// onlyChecksRefused recognises a fine-grained token, which can't be given the right to read check runs.
func onlyChecksRefused(reply gjson.Result) bool {
	refusals := reply.Get("errors").Array()
	return len(refusals) > 0 && !slices.ContainsFunc(refusals, func(refusal gjson.Result) bool {
		return !strings.HasPrefix(refusal.Get("message").String(), notAccessible) || !strings.Contains(refusal.Get("path").Raw, "statusCheckRollup")
	})
}

// summaryOf makes one check of GitHub's verdict on them all, which such a token may still read.
func summaryOf(rollup gjson.Result) []Check {
	if state := rollup.Get("state").String(); state != "" {
		return []Check{{Context: "the checks as a whole", State: state}}
	}
	return nil
}

func (pr *PullRequest) read(found gjson.Result) error {
	if err := json.Unmarshal([]byte(found.Raw), pr); err != nil {
		return fmt.Errorf("GitHub's answer about pull request #%d can't be read: %w", pr.Number, err)
	}
	pr.Queued = found.Get("isInMergeQueue").Bool()
	pr.AutoMerge = found.Get("autoMergeRequest").IsObject()
	// GitHub may give no decision where the repository requires no review.
	for _, review := range found.Get(`latestOpinionatedReviews.nodes.#(state=="` + ChangesRequested + `")#`).Array() {
		pr.ReviewDecision = ChangesRequested
		pr.Objectors = append(pr.Objectors, authorOf(review))
	}
	return nil
}

func readCheck(node gjson.Result) Check {
	get := func(path string) string { return node.Get(path).String() }
	if get("__typename") == "StatusContext" {
		return Check{Context: get("context"), State: get("state"), Started: node.Get("createdAt").Time(), URL: get("targetUrl"), Report: get("description")}
	}
	check := Check{
		Name: get("name"), Status: get("status"), Conclusion: get("conclusion"), Started: node.Get("startedAt").Time(), URL: get("detailsUrl"),
		Report: strings.TrimSpace(get("title") + "\n" + get("summary") + "\n" + get("text")),
	}
	if run := node.Get("checkSuite.workflowRun"); run.IsObject() {
		check.Job, check.Workflow, check.Event = node.Get("databaseId").Int(), run.Get("workflow.name").String(), run.Get("event").String()
		check.WorkflowRunning = !slices.Contains([]string{"", "COMPLETED"}, get("checkSuite.status"))
	}
	return check
}
