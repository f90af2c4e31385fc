package camp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"marchas/internal/git"
	"marchas/internal/shell"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/vx/task"
)

// Adopt records t as the task of an existing branch or worktree; an empty target is the current
// worktree. A branch that is checked out nowhere gets a slot, and must then be prepared. So does a
// task whose camp was deleted, which keeps its record. The caller releases the task.
func Adopt(ctx context.Context, p *task.Project, t *task.Task, target string, out console.Console) (*task.Locked, error) {
	tree, err := findWork(ctx, p, cmp.Or(target, p.Here.Root))
	if err != nil {
		return nil, err
	}
	if old := owner(p, tree); old != nil && old.Branch == tree.Branch && old.CampIsGone() {
		return replaceCamp(ctx, p, old.ID, tree, out)
	}
	if old := owner(p, tree); old != nil && old.Branch == tree.Branch && old.Preparing != nil {
		return resume(ctx, p, old.ID, t, out)
	}
	if _, err := chooseBase(ctx, p, t); err != nil {
		return nil, err
	}
	if tree.Branch == t.Base {
		return nil, hint.Add(fmt.Errorf("%s is the base, which can't be a task", t.Base), "adopt another branch, or name another base with --base")
	}
	t.Branch, t.ID = tree.Branch, cmp.Or(t.ID, nameFor(tree.Branch))
	if err := checkName(t.ID); err != nil {
		return nil, err
	}
	return reserve(p, t, func(locked *task.Locked) error {
		if old := owner(p, tree); old != nil {
			return hint.Add(fmt.Errorf("%s belongs to task %s already", tree.Branch, old.ID), "its camp is %s", old.Path)
		}
		err := moveIn(ctx, locked, tree, out)
		if err != nil {
			_ = locked.Forget() // the error that matters is the first
		}
		return err
	})
}

// findWork returns the worktree that target names. It has no path if target is a branch that is checked out nowhere.
func findWork(ctx context.Context, p *task.Project, target string) (git.Worktree, error) {
	main := git.Client{Dir: p.Root}
	trees, err := main.Worktrees(ctx)
	if err != nil {
		return git.Worktree{}, err
	}
	var found git.Worktree
	path := task.RealPath(target)
	for _, branch := range []string{task.BranchPrefix + target, strings.TrimPrefix(target, git.Heads)} {
		if tip, _ := main.BranchTip(ctx, branch); tip != "" { // a path is no valid name
			found.Branch = branch
		}
	}
	isTarget := func(tree git.Worktree) bool {
		if found.Branch != "" {
			return tree.Branch == found.Branch
		}
		return task.RealPath(tree.Path) == path
	}
	if at := slices.IndexFunc(trees, isTarget); at >= 0 {
		found = trees[at]
		found.Path = task.RealPath(found.Path)
	}
	switch {
	case found.Path == p.Root:
		return found, hint.Add(fmt.Errorf("%s is the main checkout, on %s, which can't be a camp", p.Root, task.DescribeHead(found.Branch)),
			"name a branch that is not checked out there, or a linked worktree")
	case found.Path == "" && found.Branch == "":
		return found, hint.Add(fmt.Errorf("%q is neither a local branch nor a worktree of this project", target), "git branch and git worktree list show them")
	case found.Branch == "":
		return found, hint.Add(fmt.Errorf("%s is on a detached HEAD", found.Path), "give it a branch with git switch -c NAME")
	}
	return found, nil
}

func owner(p *task.Project, tree git.Worktree) *task.Task {
	tasks, _ := p.List() // a damaged record is what adopting replaces
	for _, t := range tasks {
		if t.Branch == tree.Branch || t.Path == tree.Path {
			return t
		}
	}
	return nil
}

func replaceCamp(ctx context.Context, p *task.Project, id string, tree git.Worktree, out console.Console) (*task.Locked, error) {
	locked, err := p.Lock(id, "camp", task.LockWait)
	if err != nil {
		return nil, err
	}
	if err := withCheckouts(locked, func() error { return moveIn(ctx, locked, tree, out) }); err != nil {
		locked.Release()
		return nil, err
	}
	return locked, nil
}

// moveIn makes tree the task's camp, or a slot if tree has no folder.
func moveIn(ctx context.Context, locked *task.Locked, tree git.Worktree, out console.Console) error {
	slots, err := loadPool(locked.Project, out)
	if err != nil {
		return err
	}
	if tree.Prunable {
		if !slots.has(tree.Path) { // it may be on a disk that is not mounted, and git keeps its index
			return hint.Add(fmt.Errorf("%s is checked out in %s, which is not there", tree.Branch, tree.Path),
				"bring it back, and run git worktree repair in it if it has moved; if it is gone for good, run git worktree remove %s", shell.Quote(tree.Path))
		}
		if _, err := locked.Git().Run(ctx, "worktree", "remove", "--", tree.Path); err != nil {
			return hint.Add(err, "if the camp was moved, run git worktree repair in it; else delete what is left of %s", tree.Path)
		}
	}
	if tree.Path == "" || tree.Prunable {
		return assignSlot(ctx, locked, "", out)
	}
	locked.Slot, locked.Path = 0, tree.Path
	if at := slices.IndexFunc(slots.Slots, func(s slot) bool { return s.Path == tree.Path }); at >= 0 {
		locked.Slot, slots.Slots[at].Task = slots.Slots[at].Number, locked.ID
		if err := poolFile(locked.Project).Save(slots); err != nil {
			return err
		}
	}
	return locked.Save()
}

// nameFor turns a branch's name into an id: feat/login becomes feat-login.
func nameFor(branch string) string {
	words := strings.FieldsFunc(withoutAccents(strings.TrimPrefix(branch, task.BranchPrefix)), func(r rune) bool {
		return checkName("a"+string(r)+"a") != nil
	})
	if name := strings.Join(words, "-"); checkName(name) == nil {
		return name
	}
	return task.RandomID()
}

func withoutAccents(s string) string {
	plain, _, _ := transform.String(transform.Chain(norm.NFD, runes.Remove(runes.In(unicode.Mn))), s) // neither step can fail
	return plain
}
