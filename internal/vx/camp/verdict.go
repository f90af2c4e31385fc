package camp

import (
	"context"
	"fmt"
	"slices"
	"time"

	"marchas/internal/git"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/github"
	"marchas/internal/vx/task"
)

// githubWait bounds a question whose answer a strike can do without.
const githubWait = 20 * time.Second

// A verdict says whether a branch's work is in the local base.
type verdict struct {
	refusal  error        // why it is not
	unlanded []git.Commit // what the base lacks, if it is not
	keep     string       // why the branch must stay; "" if its landing is proven
}

// judge weighs the evidence, strongest first. It never fetches.
func judge(ctx context.Context, t *task.Locked, base, tip string, out console.Console) (verdict, error) {
	commits, err := t.Git().Commits(ctx, base, tip)
	if err != nil || len(commits) == 0 {
		return verdict{}, err
	}
	if pr, merged := mergedPullRequest(ctx, t, out); merged {
		return judgeMerged(ctx, t, pr, base, tip, commits)
	}
	has, err := t.Git().HasContent(ctx, base, tip)
	if has || err != nil {
		return verdict{keep: t.Base + " has its content, but not its commits"}, err
	}
	return unlanded(commits, hint.Add(
		fmt.Errorf("%s does not have %s of %s yet:%s", t.Base, text.Count(len(commits), "commit"), t.ID, text.Listed(commits, git.Commit.String)),
		"merge the work (vx land %s), run git pull on %s if it was merged elsewhere, then strike again; --discard gives it up", t.ID, t.Base)), nil
}

func unlanded(commits []git.Commit, refusal error) verdict {
	return verdict{refusal: refusal, unlanded: commits, keep: "it holds " + text.Count(len(commits), "unlanded commit")}
}

func mergedPullRequest(ctx context.Context, t *task.Locked, out console.Console) (github.PullRequest, bool) {
	if t.Status != task.Shipped || t.PR == nil {
		return github.PullRequest{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, githubWait)
	defer cancel()
	pr, err := github.ForRepo(t.PR.Repo).View(ctx, t.PR.Number)
	if err != nil {
		out.Warn("GitHub could not be asked about the pull request, so only the content counts: %v", err)
	}
	return pr, err == nil && pr.State == github.Merged && git.IsHash(pr.MergeCommit)
}

func judgeMerged(ctx context.Context, t *task.Locked, pr github.PullRequest, base, tip string, commits []git.Commit) (verdict, error) {
	main := t.Git()
	// Asking about a commit that was never fetched is an error, and means no.
	if pulled, _ := main.IsAncestor(ctx, pr.MergeCommit, base); !pulled {
		return unlanded(commits, hint.Add(
			fmt.Errorf("pull request #%d is merged, but the local %s lacks its merge commit %s", pr.Number, t.Base, git.Short(pr.MergeCommit)),
			"run git pull on %s, then strike again", t.Base)), nil
	}
	var result verdict
	carried, _ := main.CommitOf(ctx, pr.Head)
	if carried == "" { // someone added to the pull request, or rewrote it, and that was never fetched
		carried, result.keep = t.LastPushedSHA, "the pull request was merged at a commit that has not been fetched"
	}
	beyond, err := main.Commits(ctx, carried, tip)
	beyond = slices.DeleteFunc(beyond, func(c git.Commit) bool { return !slices.Contains(commits, c) })
	if err != nil || len(beyond) == 0 {
		return result, err
	}
	if has, err := main.HasContent(ctx, base, tip); has || err != nil { // as after a vx sync that was not shipped
		return verdict{keep: t.Base + " has its content, but not its commits"}, err
	}
	return unlanded(beyond, hint.Add(
		fmt.Errorf("pull request #%d is merged, but it never carried %s of %s:%s", pr.Number, text.Count(len(beyond), "commit"), t.ID, text.Listed(beyond, git.Commit.String)),
		"cherry-pick that into a new camp, then run vx strike %s --discard, which keeps the branch", t.ID)), nil
}
