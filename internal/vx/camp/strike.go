package camp

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"marchas/internal/git"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/task"
)

// A strike is one clearing of a camp.
type strike struct {
	*task.Locked
	out     console.Console
	present bool   // the camp is still a worktree of the project
	baseTip string // "" if the base is gone
	tip     string // "" if the branch is gone
	verdict verdict

	did   []string // for the one line of the report
	notes []string // what stays, and why
}

// Strike clears a camp whose work is in the local base, and forgets its task. With discard it
// clears any camp, after saving what is uncommitted. A branch goes only if its landing is proven.
func Strike(ctx context.Context, t *task.Locked, discard bool, out console.Console) error {
	s := &strike{Locked: t, out: out}
	_, s.present = worktreeOf(t.Project, t.Path)
	if err := s.examine(ctx, discard); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx) // from here on, finishing is tidier than stopping
	ownPane := t.Pane.HoldsCaller()
	if !ownPane {
		s.closePane(ctx)
	}
	if discard {
		if err := s.discard(ctx); err != nil {
			return err
		}
	}
	if err := withCheckouts(t, func() error { return s.clear(ctx) }); err != nil {
		return hint.Add(err, "nothing is lost; run vx strike %s again", t.ID)
	}
	out.Printf("struck %s: %s\n", t.ID, text.Line(strings.Join(s.did, "; ")))
	for _, note := range s.notes {
		out.Printf("%s\n", text.Line(note))
	}
	if ownPane { // last, since it ends this process too
		t.Release()
		s.closePane(ctx)
	}
	return nil
}

// examine finds out where the work is, and refuses unless it is safe or to be discarded.
func (s *strike) examine(ctx context.Context, discard bool) (err error) {
	if s.tip, err = s.Git().BranchTip(ctx, s.Branch); err != nil {
		return err
	}
	if s.baseTip, err = s.Tip(ctx, s.Base); err != nil && !discard {
		return err
	}
	if s.present && !discard {
		if err := s.checkCamp(ctx); err != nil {
			return hint.Add(err, "vx strike %s --discard saves them to a ref and strikes anyway", s.ID)
		}
	}
	switch {
	case s.baseTip == "":
		s.verdict.keep, err = "its base "+s.Base+" is gone", nil
	case s.tip != "":
		s.verdict, err = judge(ctx, s.Locked, s.baseTip, s.tip, s.out)
	}
	if err != nil || discard {
		return err
	}
	return s.verdict.refusal
}

// checkCamp accepts a clean camp that is on its branch, or where an interrupted strike left it.
func (s *strike) checkCamp(ctx context.Context) error {
	camp := git.Client{Dir: s.Path}
	checkout, _ := worktreeOf(s.Project, s.Path)
	if on, err := camp.CurrentBranch(ctx); err == nil && on == "" && git.Paused(checkout.GitDir) == "" {
		head, _ := camp.CommitOf(ctx, "HEAD")
		atTip := head != "" && head == s.tip
		if inBase, _ := camp.IsAncestor(ctx, "HEAD", s.baseTip); inBase || atTip {
			return s.CheckClean(ctx)
		}
	}
	_, err := s.Inspect(ctx)
	return err
}

func (s *strike) closePane(ctx context.Context) {
	closed, err := s.Pane.Close(ctx)
	if err != nil {
		s.out.Warn("pane %s stays open: %v", s.Pane.ID, err)
	}
	if closed {
		s.did = append(s.did, "closed pane "+s.Pane.ID)
		task.ForgetSessions(func(at task.Presence) bool { return at.Path == s.Path && at.Pane == s.Pane.ID })
	}
}

func (s *strike) clear(ctx context.Context) error {
	for _, step := range []func(context.Context) error{s.leaveCamp, s.prune, s.dropBranch} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return s.Forget()
}

// leaveCamp parks a slot on the base. Its folder stays, since removing one destroys ignored files.
func (s *strike) leaveCamp(ctx context.Context) error {
	switch {
	case !s.present:
		s.did = append(s.did, "its camp was gone already")
		return nil
	case s.Slot == 0:
		return s.leaveAdopted(ctx)
	}
	left, _ := git.Client{Dir: s.Path}.CommitOf(ctx, "HEAD")
	if detach(ctx, s.Path, cmp.Or(s.baseTip, "HEAD")) != nil { // an ignored file is in the way
		if err := detach(ctx, s.Path, "HEAD"); err != nil {
			return err
		}
	}
	_ = submoduleUpdate{dir: s.Path, from: left, donor: s.Project.Root}.run(ctx) // one that lags is named below
	s.did = append(s.did, fmt.Sprintf("returned camp %d to the pool", s.Slot))
	if changes, _ := (git.Client{Dir: s.Path}).Changes(ctx); len(changes) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("%s is not reused while it holds files that vx will not delete, such as %s", s.Path, task.DescribeChange(changes[0])))
	}
	return nil
}

// leaveAdopted removes the person's own worktree only if nothing at all goes with it.
func (s *strike) leaveAdopted(ctx context.Context) error {
	ignored, err := git.Client{Dir: s.Path}.Run(ctx, "ls-files", "--others", "--directory", "--no-empty-directory")
	if err != nil {
		return err
	}
	why := "it holds ignored files"
	if ignored == "" {
		why = "someone is working in it"
		if !findBusyFolders(ctx).include(s.Path) {
			if _, err = s.Git().Uninterruptible().Run(ctx, "worktree", "remove", "--", s.Path); err == nil {
				s.did = append(s.did, "removed the worktree "+s.Path)
				return nil
			}
			why = "it is locked or has submodules"
		}
	}
	s.notes = append(s.notes, fmt.Sprintf("the worktree %s stays, detached: %s; git worktree remove deletes it", s.Path, why))
	return detach(ctx, s.Path, "HEAD")
}

// prune makes git forget the slots whose folders were deleted. It never runs git worktree prune: another
// worktree whose folder is missing may be on a disk that is not mounted, and would lose its index.
func (s *strike) prune(ctx context.Context) error {
	trees, err := s.Git().Worktrees(ctx)
	if err != nil {
		return err
	}
	slots, _ := poolFile(s.Project).Load() // without it, no worktree is known to be vx's
	var pruned []string
	for _, tree := range trees {
		if !tree.Prunable || !slots.has(tree.Path) {
			continue
		}
		if _, err := s.Git().Uninterruptible().Run(ctx, "worktree", "remove", "--", tree.Path); err == nil {
			pruned = append(pruned, tree.Path)
		}
	}
	s.did = append(s.did, "pruned "+cmp.Or(strings.Join(pruned, ", "), "no worktree"))
	return nil
}

func (s *strike) dropBranch(ctx context.Context) error {
	if s.tip == "" {
		return nil
	}
	trees, err := s.Git().Worktrees(ctx)
	if err != nil {
		return err
	}
	keep := s.verdict.keep
	tasks, _ := s.Project.List()
	for _, other := range tasks {
		if other.Base == s.Branch {
			keep = "it is the base of task " + other.ID
		}
	}
	for _, tree := range trees {
		if tree.Branch == s.Branch {
			keep = "it is checked out in " + tree.Path
		}
	}
	if keep == "" {
		if err := s.Git().DeleteBranch(ctx, s.Branch, s.tip); err == nil {
			s.did = append(s.did, fmt.Sprintf("deleted branch %s (was %s)", s.Branch, git.Short(s.tip)))
			return nil
		}
		keep = "it moved, or was locked, during the strike"
	}
	s.notes = append(s.notes, fmt.Sprintf("branch %s stays: %s; to delete it, run git branch -D %s", s.Branch, keep, s.Branch))
	return nil
}
