package githubtest

import (
	"cmp"
	"slices"
	"strings"
)

// Review is the summary of a review, or one comment of a thread.
type Review struct {
	// Author is an app if it ends in [bot].
	Author string
	// Writer gives the author write access.
	Writer bool
	Body   string
	// State is a review's APPROVED, CHANGES_REQUESTED or COMMENTED, or a comment's PENDING.
	State string
}

// Thread is the comments on one line.
type Thread struct {
	Path     string
	Line     int
	Resolved bool
	Comments []Review
}

func (r Review) describe(defaultState string) object {
	login, isApp := strings.CutSuffix(r.Author, "[bot]")
	author := object{"__typename": "User", "login": login}
	if isApp {
		author["__typename"] = "Bot"
	}
	return object{
		"author": author, "body": r.Body, "state": cmp.Or(r.State, defaultState), "isMinimized": false,
		"authorCanPushToRepository": r.Writer, "pullRequestReview": object{"authorCanPushToRepository": r.Writer},
	}
}

// reviewFields are those of a repository that requires no review, and so gives no reviewDecision.
func (p *Pull) reviewFields() object {
	var reviews, opinions, threads []object
	var heard []string
	for _, r := range p.Reviews {
		reviews = append(reviews, r.describe("COMMENTED"))
	}
	for _, r := range slices.Backward(p.Reviews) {
		hasOpinion := r.State == "APPROVED" || r.State == "CHANGES_REQUESTED"
		if hasOpinion && r.Writer && !slices.Contains(heard, r.Author) {
			heard, opinions = append(heard, r.Author), append(opinions, r.describe(""))
		}
	}
	for _, t := range p.Threads {
		var comments []object
		for _, c := range t.Comments {
			comments = append(comments, c.describe("SUBMITTED"))
		}
		threads = append(threads, object{"isResolved": t.Resolved, "isOutdated": false, "path": t.Path, "line": t.Line, "comments": connection(comments)})
	}
	return object{
		"reviewDecision": orNull(p.Decision), "reviews": connection(reviews),
		"latestOpinionatedReviews": connection(opinions), "reviewThreads": connection(threads),
	}
}
