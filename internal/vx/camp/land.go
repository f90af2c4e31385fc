package camp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"marchas/internal/config"
	"marchas/internal/git"
	"marchas/internal/git/checkout"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/github"
	"marchas/internal/vx/task"
)

// Land fast-forwards the main checkout to the task's branch and strikes the camp.
// For a shipped task it merges the pull request instead, and strikes nothing.
func Land(ctx context.Context, t *task.Locked, settings config.Land, out console.Console) error {
	if t.Status == task.Shipped {
		return mergePullRequest(ctx, t, settings, out)
	}
	if !onlyStrikeRemains(ctx, t) {
		if err := landLocally(ctx, t, out); err != nil {
			return err
		}
	}
	if t.AmendedSinceShip() {
		out.Warn("%s was amended after its ship, so it landed locally; %s is not merged by this: push %s, or close it", t.ID, t.PR.URL, t.Base)
	}
	return Strike(ctx, t, false, out)
}

// onlyStrikeRemains recognises a landing that was cut off after its fast-forward.
func onlyStrikeRemains(ctx context.Context, t *task.Locked) bool {
	if t.Status != task.Done {
		return false
	}
	tip, err := t.Git().BranchTip(ctx, t.Branch)
	landed, _ := t.Git().IsAncestor(ctx, cmp.Or(tip, t.DoneSHA), git.Heads+t.Base) // in doubt, the full checks speak
	return err == nil && landed
}

func landLocally(ctx context.Context, t *task.Locked, out console.Console) error {
	if err := t.Finish(ctx); err != nil {
		return err
	}
	tip, err := t.FinalTip(ctx)
	if err != nil {
		return err
	}
	return withCheckouts(t, func() error { return fastForward(ctx, t, tip, out) })
}

func fastForward(ctx context.Context, t *task.Locked, tip string, out console.Console) error {
	main := t.Git()
	if err := checkReceiver(ctx, t); err != nil {
		return err
	}
	base, err := t.Tip(ctx, t.Base)
	if err != nil {
		return err
	}
	if behind, err := main.Commits(ctx, tip, base); err != nil {
		return err
	} else if len(behind) > 0 {
		return hint.Add(fmt.Errorf("%s has diverged from %s, which has %s that it lacks", t.Branch, t.Base, text.Count(len(behind), "commit")),
			"run git rebase %s in %s, then land again; if the work is merged already, run vx strike %s", t.Base, t.Path, t.ID)
	}
	commits, err := main.Commits(ctx, base, tip)
	if err != nil {
		return err
	}
	_, err = main.Uninterruptible().Run(ctx, "merge", "--quiet", "--ff-only", "--no-squash", "--no-overwrite-ignore", "--no-autostash", tip)
	if failure, ok := errors.AsType[*git.Error](err); ok && strings.Contains(failure.Stderr, "untracked") {
		// The checkout is clean, so what git calls untracked is ignored.
		return hint.Add(fmt.Errorf("landing %s would overwrite ignored files in %s:%s", t.ID, t.Project.Root, filesIn(failure.Stderr)),
			"move them away, or stop tracking them on %s", t.Branch)
	}
	if err != nil {
		return err
	}
	out.Printf("landed %s: %s is at %s, %s ahead of where it was\n", t.ID, text.Line(t.Base), git.Short(tip), text.Count(len(commits), "commit"))
	return nil
}

// filesIn picks the list of files out of git's complaint.
func filesIn(complaint string) string {
	files := []string{""}
	for line := range strings.SplitSeq(complaint, "\n") {
		if name, ok := strings.CutPrefix(line, "\t"); ok {
			files = append(files, name)
		}
	}
	if len(files) == 1 {
		return " " + complaint
	}
	return strings.Join(files, "\n  ")
}

// checkReceiver refuses a main checkout that is off the base, busy or dirty.
func checkReceiver(ctx context.Context, t *task.Locked) error {
	root := t.Project.Root
	checkout, _ := checkout.Find(root)
	if paused := git.Paused(checkout.GitDir); paused != "" {
		return hint.Add(fmt.Errorf("%s is in the middle of a git %s", root, paused), "finish or abort it, then land again")
	}
	on, err := t.Git().CurrentBranch(ctx)
	if err != nil {
		return err
	}
	if on != t.Base {
		return hint.Add(fmt.Errorf("%s is on %s, not on the base %s", root, task.DescribeHead(on), t.Base), "run git switch %s there, then land again", t.Base)
	}
	changes, err := t.Git().Changes(ctx)
	if err != nil || len(changes) == 0 {
		return err
	}
	return hint.Add(fmt.Errorf("%s is dirty: it has %s", root, task.DescribeChanges(changes)), "commit or stash them, then land again")
}

func mergePullRequest(ctx context.Context, t *task.Locked, settings config.Land, out console.Console) error {
	if t.PR == nil {
		return hint.Add(fmt.Errorf("task %s has no pull request on record", t.ID), "run vx ship %s again", t.ID)
	}
	pr, err := github.ForRepo(t.PR.Repo).Merge(ctx, t.PR.Number,
		github.Terms{Head: t.LastPushedSHA, Base: t.Base, NoCI: settings.NoCI, Method: settings.MergeMethod})
	if err != nil {
		return err
	}
	if tip, _ := t.Git().BranchTip(ctx, t.Branch); tip != "" && tip != t.LastPushedSHA {
		out.Warn("%s has changed since it was shipped; the pull request does not carry that", t.Branch)
	}
	if pr.State == github.Merged {
		out.Printf("merged %s\nwhat remains, in %s on %s:\n", text.Line(t.PR.URL), text.Line(t.Project.Root), text.Line(t.Base))
	} else {
		out.Printf("queued %s: it is not merged yet\nonce it is, in %s on %s:\n", text.Line(t.PR.URL), text.Line(t.Project.Root), text.Line(t.Base))
	}
	out.Printf("  git pull\n  vx strike %s\n", t.ID)
	return nil
}
