// Package camp gives a task a worktree and takes it back. Start with [Make], [Adopt], [Land] and [Strike].
//
// # Promises
//
// Every check comes before the first change, so a refusal leaves everything as it was. Nothing is
// forced, and only a discard resets anything, after it has saved it. Each step can be repeated and
// a task's record is deleted last, so running a command again completes one that was killed.
package camp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"marchas/internal/git"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
	"marchas/internal/vx/task"
)

// Make records t as a new task, on a new branch in a slot of the pool. It fills in an id and a
// base if t has none. The caller releases the task.
func Make(ctx context.Context, p *task.Project, t *task.Task, out console.Console) (*task.Locked, error) {
	t.ID = cmp.Or(t.ID, task.RandomID())
	t.Branch = task.BranchPrefix + t.ID
	if err := checkName(t.ID); err != nil {
		return nil, err
	}
	start, err := chooseBase(ctx, p, t)
	if err != nil {
		return nil, err
	}
	return reserve(p, t, func(locked *task.Locked) error {
		if tip, err := locked.Git().BranchTip(ctx, t.Branch); err != nil {
			return err
		} else if tip != "" {
			return hint.Add(fmt.Errorf("the branch %s exists already", t.Branch),
				"take it over with vx camp --adopt %s, or choose another name", t.Branch)
		}
		if _, err := locked.Git().Run(ctx, "branch", "--no-track", t.Branch, start); err != nil {
			return err
		}
		err := assignSlot(ctx, locked, out)
		if err != nil {
			err = errors.Join(err, locked.Git().DeleteBranch(ctx, t.Branch, start), locked.Forget())
		}
		return err
	})
}

// reserve holds a new task and, while start runs, the project's checkouts.
func reserve(p *task.Project, t *task.Task, start func(*task.Locked) error) (*task.Locked, error) {
	if err := p.Register(); err != nil {
		return nil, err
	}
	t.Status = task.Running
	locked, err := p.Reserve(t)
	if err != nil {
		return nil, err
	}
	if err := withCheckouts(locked, func() error { return start(locked) }); err != nil {
		locked.Release()
		return nil, err
	}
	return locked, nil
}

func withCheckouts(locked *task.Locked, do func() error) error {
	unlock, err := locked.Project.LockCheckouts()
	if err != nil {
		return err
	}
	defer unlock()
	return do()
}

// checkName accepts what can be both a file's name and part of a branch's.
func checkName(id string) error {
	err := store.CheckID(id)
	if err == nil && (id[0] == '-' || strings.Contains(id, "..") || strings.HasSuffix(id, ".") || strings.HasSuffix(id, ".lock")) {
		err = fmt.Errorf("%q can't be part of a branch's name", id)
	}
	return hint.Add(err, "choose a name such as fix-login")
}

// chooseBase defaults t's base to the main checkout's branch, and returns the commit to start from.
// Given origin/main, that is the remote's tip, and the base is the local main, on which work can land.
func chooseBase(ctx context.Context, p *task.Project, t *task.Task) (tip string, err error) {
	main := git.Client{Dir: p.Root}
	if t.Base == "" {
		if t.Base, err = main.CurrentBranch(ctx); err != nil {
			return "", err
		}
	}
	if t.Base == "" {
		return "", hint.Add(fmt.Errorf("%s is on a detached HEAD, so there is no base to land on", p.Root), "name a branch with --base")
	}
	t.Base = strings.TrimPrefix(t.Base, git.Heads)
	if tip, err = main.BranchTip(ctx, t.Base); err != nil || tip != "" {
		return tip, err
	}
	if _, local, ok := strings.Cut(t.Base, "/"); ok {
		if tip, _ := main.Run(ctx, "show-ref", "--verify", "--hash", "refs/remotes/"+t.Base); tip != "" { // it fails if there is none
			remote := t.Base
			t.Base = local
			if localTip, err := main.BranchTip(ctx, local); err != nil || localTip != "" {
				return tip, err
			}
			return "", hint.Add(fmt.Errorf("the base %s has no local branch to land on", remote), "make one with git branch %s %s", local, remote)
		}
	}
	branches, _ := main.Run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", git.Heads) // only for the hint
	if branches == "" {
		return "", hint.Add(errors.New("the repository has no commits yet"), "make a first commit")
	}
	return "", hint.Add(fmt.Errorf("the base %q is not a local branch", t.Base), "the nearest is %q", text.Nearest(t.Base, strings.Fields(branches)))
}
