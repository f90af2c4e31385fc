package camp

import (
	"context"
	"fmt"

	"marchas/internal/config"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/github"
	"marchas/internal/vx/task"
)

func mergePullRequest(ctx context.Context, t *task.Locked, settings config.Land, out console.Console) error {
	if t.PR == nil {
		return hint.Add(fmt.Errorf("task %s has no pull request on record", t.ID), "run vx ship %s again", t.ID)
	}
	pr, err := github.ForRepo(t.PR.Repo).Merge(ctx, t.PR.Number, termsOf(t, settings))
	if err == nil {
		reportMerge(ctx, t, pr, out)
	}
	return err
}

func termsOf(t *task.Locked, settings config.Land) github.Terms {
	return github.Terms{Task: t.ID, Head: t.LastPushedSHA, Base: t.Base, NoCI: settings.NoCI, Method: settings.MergeMethod}
}

// reportMerge says that pr is merged or queued, and what remains to do.
func reportMerge(ctx context.Context, t *task.Locked, pr github.PullRequest, out console.Console) {
	if tip, _ := t.Git().BranchTip(ctx, t.Branch); tip != "" && tip != t.LastPushedSHA {
		out.Warn("%s has changed since it was shipped; the pull request does not carry that", t.Branch)
	}
	if pr.State == github.Merged {
		out.Printf("merged %s\nwhat remains, in %s on %s:\n", text.Line(t.PR.URL), text.Line(t.Project.Root), text.Line(t.Base))
	} else {
		out.Printf("queued %s: it is not merged yet\nonce it is, in %s on %s:\n", text.Line(t.PR.URL), text.Line(t.Project.Root), text.Line(t.Base))
	}
	out.Printf("  git pull\n  vx strike %s\n", t.ID)
}
