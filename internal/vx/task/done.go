package task

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"marchas/internal/git"
	"marchas/internal/git/checkout"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
)

// Inspect returns the tip of the task's branch, provided that the camp is there, is on that
// branch and holds nothing uncommitted.
func (t *Task) Inspect(ctx context.Context) (tip string, err error) {
	if err := t.CheckOnBranch(ctx); err != nil {
		return "", err
	}
	if err := t.CheckClean(ctx); err != nil {
		return "", err
	}
	tip, err = git.Client{Dir: t.Path}.Run(ctx, "rev-parse", "--verify", "HEAD")
	if err == nil && t.Syncing != nil && t.Syncing.Result == tip {
		return "", hint.Add(fmt.Errorf("a sync of %s was cut off before the fixer's work had passed the checks", t.ID), "run vx sync %s again", t.ID)
	}
	return tip, err
}

// CheckOnBranch refuses a camp that is gone, off its branch, or in the middle of a rebase or the like.
func (t *Task) CheckOnBranch(ctx context.Context) error {
	checkout, ok := checkout.Find(t.Path)
	if t.CampIsGone() || !ok {
		return t.Gone()
	}
	if paused := git.Paused(checkout.GitDir); paused != "" && t.Syncing != nil {
		return hint.Add(fmt.Errorf("the camp of %s is in the middle of a git %s, which a sync began", t.ID, paused), "run vx sync %s again", t.ID)
	} else if paused != "" {
		return hint.Add(fmt.Errorf("the camp of %s is in the middle of a git %s", t.ID, paused), "finish or abort it in %s", t.Path)
	}
	camp := git.Client{Dir: t.Path}
	on, err := camp.CurrentBranch(ctx)
	if err != nil {
		return err
	}
	if on != t.Branch {
		return hint.Add(fmt.Errorf("the camp of %s is on %s, not on its branch %s", t.ID, DescribeHead(on), t.Branch),
			"keep any commits made there, then run git switch %s in %s", t.Branch, t.Path)
	}
	return nil
}

// Gone is the refusal of a task whose camp has been deleted.
func (t *Task) Gone() error {
	return hint.Add(fmt.Errorf("the camp of %s is gone: %s is no longer a worktree", t.ID, t.Path),
		"its commits are safe on %s; vx camp --adopt %s gives the task a new camp", t.Branch, t.Branch)
}

// CheckClean refuses a camp with uncommitted changes, even those that git status overlooks.
func (t *Task) CheckClean(ctx context.Context) error {
	changes, err := git.Client{Dir: t.Path}.AllChanges(ctx)
	if err != nil || len(changes) == 0 {
		return err
	}
	return t.Dirty(changes)
}

// Dirty is the refusal of a camp that has these changes.
func (t *Task) Dirty(changes []git.Change) error {
	return HintAtChanges(fmt.Errorf("the camp of %s is dirty: it has %s", t.ID, DescribeChanges(changes)), t.Path, changes, "commit or remove them in "+t.Path)
}

// HintAtChanges adds advice to the refusal of a checkout. A submodule that was left behind shows as a
// change too, and committing that would undo its update.
func HintAtChanges(err error, dir string, changes []git.Change, advice string) error {
	for _, change := range changes {
		if _, missing := os.Lstat(filepath.Join(dir, change.Path, ".git")); missing == nil && change.Code == " M" {
			return hint.Add(err, "%s is a submodule: if it only lags behind, run git submodule update in %s; keep or undo any other change, then try again", change.Path, dir)
		}
	}
	return hint.Add(err, "%s", advice)
}

// FinalTip is Inspect for a command that can do without the camp: a deleted one has nothing uncommitted.
func (l *Locked) FinalTip(ctx context.Context) (string, error) {
	if l.CampIsGone() {
		return l.Tip(ctx, l.Branch)
	}
	return l.Inspect(ctx)
}

// MarkDone makes the task done, given a clean camp with commits that the base lacks, and leaves
// word for the sessions in the main checkout. A shipped task stays shipped.
func (l *Locked) MarkDone(ctx context.Context) error {
	tip, err := l.FinalTip(ctx)
	alreadyDone := l.Status == Done && l.DoneSHA == tip
	if err != nil || alreadyDone || l.Status == Shipped {
		return err
	}
	base, err := l.Tip(ctx, l.Base)
	if err != nil {
		return err
	}
	commits, err := l.Git().Commits(ctx, base, tip)
	if err != nil {
		return err
	}
	if len(commits) == 0 {
		return hint.Add(fmt.Errorf("%s has no new commits: %s has all that is on %s", l.ID, l.Base, l.Branch),
			"commit the work in %s, or clear the camp with vx strike %s", l.Path, l.ID)
	}
	l.Status, l.DoneSHA = Done, tip
	l.Preparing = nil // if the set-up failed, the work was done without it
	if err := l.Save(); err != nil {
		return err
	}
	return l.announce(commits)
}

// Finish is how land and ship begin. It refuses a running task whose agent still has its pane,
// and marks one done that has none. A task that is done or shipped is left as it is.
func (l *Locked) Finish(ctx context.Context) error {
	if l.Status != Running {
		return nil
	}
	if l.Pane.Alive(ctx) {
		return hint.Add(fmt.Errorf("task %s is still running, in tmux pane %s", l.ID, l.Pane.ID),
			"wait for its agent to stop, or mark it done with vx done %s", l.ID)
	}
	return l.MarkDone(ctx)
}

// Git runs git in the project's main checkout.
func (l *Locked) Git() git.Client { return git.Client{Dir: l.Project.Root} }

// Tip returns the commit of the task's branch or base, and an error if that branch is gone.
func (l *Locked) Tip(ctx context.Context, branch string) (string, error) {
	tip, err := l.Git().BranchTip(ctx, branch)
	if err == nil && tip == "" {
		err = hint.Add(fmt.Errorf("the branch %s, which task %s needs, no longer exists", branch, l.ID),
			"bring it back with git branch %s COMMIT, or give the task up with vx strike %s --discard", branch, l.ID)
	}
	return tip, err
}

// DescribeHead words what a checkout is on, given its branch or "".
func DescribeHead(branch string) string {
	if branch == "" {
		return "a detached HEAD"
	}
	return branch
}

// DescribeChanges counts changes and names the first few, a line each.
func DescribeChanges(changes []git.Change) string {
	return text.Count(len(changes), "uncommitted change") + text.Listed(changes, DescribeChange)
}

// DescribeChange is a change on one line, with an odd name in quotes.
func DescribeChange(change git.Change) string {
	if quoted := strconv.Quote(change.Path); quoted != `"`+change.Path+`"` {
		return change.Code + " " + quoted
	}
	return change.Code + " " + change.Path
}
