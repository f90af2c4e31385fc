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
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/github"
	"marchas/internal/vx/task"
)

// Land fast-forwards the main checkout to the task's branch and strikes the camp.
// For a shipped task it merges the pull request instead, and strikes nothing.
func Land(ctx context.Context, h *task.Held, settings config.Land, voice Voice) error {
	if h.Status == task.Shipped {
		return mergePullRequest(ctx, h, settings, voice)
	}
	if !onlyStrikeRemains(ctx, h) {
		if err := landLocally(ctx, h, voice); err != nil {
			return err
		}
	}
	if h.AmendedSinceShip() {
		voice.Warn("%s was amended after its ship, so it landed locally; %s is not merged by this: push %s, or close it", h.ID, h.PR.URL, h.Base)
	}
	return Strike(ctx, h, false, voice)
}

// onlyStrikeRemains recognises a landing that was cut off after its fast-forward.
func onlyStrikeRemains(ctx context.Context, h *task.Held) bool {
	if h.Status != task.Done {
		return false
	}
	tip, err := h.Git().BranchTip(ctx, h.Branch)
	landed, _ := h.Git().IsAncestor(ctx, cmp.Or(tip, h.SettledSHA), git.Heads+h.Base) // in doubt, the full checks speak
	return err == nil && landed
}

func landLocally(ctx context.Context, h *task.Held, voice Voice) error {
	if err := h.Finish(ctx); err != nil {
		return err
	}
	tip, err := h.FinalTip(ctx)
	if err != nil {
		return err
	}
	return withCheckouts(h, func() error { return fastForward(ctx, h, tip, voice) })
}

func fastForward(ctx context.Context, h *task.Held, tip string, voice Voice) error {
	main := h.Git()
	if err := checkReceiver(ctx, h); err != nil {
		return err
	}
	base, err := h.Tip(ctx, h.Base)
	if err != nil {
		return err
	}
	if behind, err := main.Commits(ctx, tip, base); err != nil {
		return err
	} else if len(behind) > 0 {
		return hint.Add(fmt.Errorf("%s has diverged from %s, which has %s that it lacks", h.Branch, h.Base, text.Count(len(behind), "commit")),
			"run git rebase %s in %s, then land again; if the work is merged already, run vx strike %s", h.Base, h.Path, h.ID)
	}
	commits, err := main.Commits(ctx, base, tip)
	if err != nil {
		return err
	}
	_, err = main.Uninterruptible().Run(ctx, "merge", "--quiet", "--ff-only", "--no-squash", "--no-overwrite-ignore", "--no-autostash", tip)
	if failure, ok := errors.AsType[*git.Error](err); ok && strings.Contains(failure.Stderr, "untracked") {
		// The checkout is clean, so what git calls untracked is ignored.
		return hint.Add(fmt.Errorf("landing %s would overwrite ignored files in %s:%s", h.ID, h.Project.Root, filesIn(failure.Stderr)),
			"move them away, or stop tracking them on %s", h.Branch)
	}
	if err != nil {
		return err
	}
	voice.Printf("landed %s: %s is at %s, %s ahead of where it was\n", h.ID, text.Line(h.Base), git.Short(tip), text.Count(len(commits), "commit"))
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
func checkReceiver(ctx context.Context, h *task.Held) error {
	root := h.Project.Root
	checkout, _ := checkout.Find(root)
	if paused := git.Paused(checkout.GitDir); paused != "" {
		return hint.Add(fmt.Errorf("%s is in the middle of a git %s", root, paused), "finish or abort it, then land again")
	}
	on, err := h.Git().CurrentBranch(ctx)
	if err != nil {
		return err
	}
	if on != h.Base {
		return hint.Add(fmt.Errorf("%s is on %s, not on the base %s", root, task.DescribeHead(on), h.Base), "run git switch %s there, then land again", h.Base)
	}
	dirt, err := h.Git().Changes(ctx)
	if err != nil || len(dirt) == 0 {
		return err
	}
	return hint.Add(fmt.Errorf("%s is dirty: it has %s", root, task.DescribeDirt(dirt)), "commit or stash them, then land again")
}

func mergePullRequest(ctx context.Context, h *task.Held, settings config.Land, voice Voice) error {
	if h.PR == nil {
		return hint.Add(fmt.Errorf("task %s has no pull request on record", h.ID), "run vx ship %s again", h.ID)
	}
	pr, err := github.ForRepo(h.PR.Repo).Merge(ctx, h.PR.Number,
		github.Terms{Head: h.LastPushedSHA, Base: h.Base, NoCI: settings.NoCI, Method: settings.MergeMethod})
	if err != nil {
		return err
	}
	if tip, _ := h.Git().BranchTip(ctx, h.Branch); tip != "" && tip != h.LastPushedSHA {
		voice.Warn("%s has changed since it was shipped; the pull request does not carry that", h.Branch)
	}
	if pr.State == github.Merged {
		voice.Printf("merged %s\nwhat remains, in %s on %s:\n", text.Line(h.PR.URL), text.Line(h.Project.Root), text.Line(h.Base))
	} else {
		voice.Printf("queued %s: it is not merged yet\nonce it is, in %s on %s:\n", text.Line(h.PR.URL), text.Line(h.Project.Root), text.Line(h.Base))
	}
	voice.Printf("  git pull\n  vx strike %s\n", h.ID)
	return nil
}
