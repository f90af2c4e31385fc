package camp

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"marchas/internal/config"
	"marchas/internal/git"
	"marchas/internal/git/checkout"
	"marchas/internal/shell"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
	"marchas/internal/vx/task"
)

// Land fast-forwards the base to the task's branch and strikes the camp.
// For a shipped task it merges the pull request instead, and strikes nothing.
func Land(ctx context.Context, t *task.Locked, settings config.Land, out console.Console) error {
	if t.Status == task.Shipped {
		return mergePullRequest(ctx, t, settings, out)
	}
	if err := withCheckouts(t, func() error { return recoverLanding(ctx, t.Project, out) }); err != nil {
		return err
	}
	if !onlyStrikeRemains(ctx, t) {
		if err := landLocally(ctx, t, settings.Verify, out); err != nil {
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

func landLocally(ctx context.Context, t *task.Locked, verified bool, out console.Console) error {
	if err := t.Finish(ctx); err != nil {
		return err
	}
	tip, err := t.FinalTip(ctx)
	if err != nil {
		return err
	}
	if verified {
		if err := verifyBeforeLanding(ctx, t, tip, out); err != nil {
			return err
		}
	}
	return withCheckouts(t, func() error { return fastForward(ctx, t, tip, out) })
}

// verifyBeforeLanding leaves the checkouts unlocked, since the checks may take long. A land never
// merges, so the commit that they pass is exactly what the base becomes.
func verifyBeforeLanding(ctx context.Context, t *task.Locked, tip string, out console.Console) error {
	var l landing
	err := withCheckouts(t, func() (err error) { // a refusal comes before the wait
		l, err = planLanding(ctx, t, tip)
		return err
	})
	if err != nil {
		return err
	}
	if _, err := t.Inspect(ctx); err != nil { // the checks need a camp to run in
		return err
	}
	if err := runChecks(ctx, t, l.From, out); err != nil {
		mend := "mend it in " + t.Path + " and commit"
		if failure, ok := errors.AsType[*verify.Failure](err); ok && failure.NotInstalled() {
			mend = "install what it needs, or name other checks under [verify] in " + t.Base + "'s " + config.ProjectFile
		}
		return hint.Add(fmt.Errorf("%s did not land: %w", t.ID, err), "%s; then land again", mend)
	}
	now, err := t.Inspect(ctx)
	if err == nil && now != tip {
		err = hint.Add(fmt.Errorf("%s moved while its checks ran", t.Branch), "land again")
	}
	return err
}

func fastForward(ctx context.Context, t *task.Locked, tip string, out console.Console) error {
	l, err := planLanding(ctx, t, tip)
	if err != nil {
		return err
	}
	commits, err := t.Git().Commits(ctx, l.From, tip)
	if err != nil {
		return err
	}
	if l.Dir == "" {
		_, err = t.Git().Uninterruptible().Run(ctx, "update-ref", "-m", "vx land "+t.ID, git.Heads+t.Base, tip, l.From)
	} else {
		err = l.run(ctx, t, out)
	}
	if err != nil {
		return err
	}
	out.Printf("landed %s: %s is at %s, %s ahead of where it was\n", t.ID, text.Line(t.Base), git.Short(tip), text.Count(len(commits), "commit"))
	return nil
}

// planLanding makes the refusals that concern the base.
func planLanding(ctx context.Context, t *task.Locked, tip string) (l landing, err error) {
	l = landing{To: tip, Camp: t.Path}
	if l.Dir, err = findReceiver(ctx, t); err != nil {
		return l, err
	}
	if l.Dir != "" {
		if err := checkReceiver(ctx, l.Dir, t.Base); err != nil {
			return l, err
		}
	}
	if l.From, err = t.Tip(ctx, t.Base); err != nil {
		return l, err
	}
	behind, err := t.Git().Commits(ctx, tip, l.From)
	if err != nil || len(behind) == 0 {
		return l, err
	}
	err = fmt.Errorf("%s has diverged from %s, which has %s that it lacks", t.Branch, t.Base, text.Count(len(behind), "commit"))
	err = hint.Add(err, "run vx sync %s (a git rebase %s in its camp), then land again; if the work is merged already, run vx strike %s", t.ID, t.Base, t.ID)
	return l, hintIfShallow(ctx, t, err)
}

// hintIfShallow adds the likely cause of two branches that seem to have no commit in common.
func hintIfShallow(ctx context.Context, t *task.Locked, err error) error {
	if fork, _ := t.Git().MergeBase(ctx, git.Heads+t.Base, git.Heads+t.Branch); fork == "" && t.Git().IsShallow(ctx) {
		return hint.Add(err, "the clone is shallow, and lacks the commit at which they parted: run git fetch --unshallow first")
	}
	return err
}

// findReceiver returns the checkout that a land moves. A bare repository has no main one, so there
// it is the worktree that is on the base, or "" if none is.
func findReceiver(ctx context.Context, t *task.Locked) (string, error) {
	if !t.Project.Bare {
		return t.Project.Root, nil
	}
	trees, err := t.Git().Worktrees(ctx)
	for _, tree := range trees {
		if tree.Branch == t.Base && tree.Prunable {
			return "", hint.Add(fmt.Errorf("the base %s is checked out in %s, which is not there", t.Base, tree.Path),
				"bring it back, or forget it with git worktree remove %s", shell.Quote(tree.Path))
		} else if tree.Branch == t.Base {
			return tree.Path, nil
		}
	}
	return "", err
}

// checkReceiver refuses a checkout that is off the base, busy, or has changes to tracked files.
func checkReceiver(ctx context.Context, dir, base string) error {
	receiver := git.Client{Dir: dir}
	checkout, _ := checkout.Find(dir)
	if paused := git.Paused(checkout.GitDir); paused != "" {
		return hint.Add(fmt.Errorf("%s is in the middle of a git %s", dir, paused), "finish or abort it, then land again")
	}
	on, err := receiver.CurrentBranch(ctx)
	if err != nil {
		return err
	}
	if on != base {
		return hint.Add(fmt.Errorf("%s is on %s, not on the base %s", dir, task.DescribeHead(on), base), "run git switch %s there, then land again", base)
	}
	changes, err := receiver.TrackedChanges(ctx)
	if err != nil || len(changes) == 0 {
		return err
	}
	return task.HintAtChanges(fmt.Errorf("%s is dirty: it has %s", dir, task.DescribeChanges(changes)), dir, changes, "commit or stash them, then land again")
}
