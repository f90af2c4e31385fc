// Package camp gives a task a worktree and takes it back. Start with [Make], [Adopt], [Sync], [Land] and [Strike].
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
	"os"
	"slices"
	"strings"

	"marchas/internal/git"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
	"marchas/internal/vx/task"
)

// Make records t as a new task, on a new branch in a slot of the pool. It fills in an id and a
// base if t has none. A task of that name whose set-up never finished is taken up again.
// The caller prepares the camp and releases the task.
func Make(ctx context.Context, p *task.Project, t *task.Task, out console.Console) (*task.Locked, error) {
	t.ID = cmp.Or(t.ID, task.RandomID())
	if err := checkName(t.ID); err != nil {
		return nil, err
	}
	if old, err := p.Load(t.ID); err == nil && old.Preparing != nil {
		return resume(ctx, p, t.ID, t, out)
	}
	if p.Bare && t.Base == "" && p.Here.Linked() && p.Current() == nil {
		t.Base = p.Here.Branch() // each worktree of a bare repository is as main as another
	}
	start, err := chooseBase(ctx, p, t)
	if err != nil {
		return nil, err
	}
	return reserve(p, t, func(locked *task.Locked) error {
		if err := chooseBranch(ctx, locked, start, out); err != nil {
			return err
		}
		err := assignSlot(ctx, locked, start, out)
		if err != nil {
			_ = locked.Git().DeleteBranch(ctx, t.Branch, start) // it may not have been made
			err = errors.Join(err, locked.Forget())
		}
		return err
	})
}

// chooseBranch names the task's branch, minding what an earlier task of the same name has left.
func chooseBranch(ctx context.Context, t *task.Locked, start string, out console.Console) error {
	main := t.Git()
	t.Branch = task.BranchPrefix + t.ID
	kept, err := main.BranchTip(ctx, t.Branch)
	if err != nil {
		return err
	}
	if kept != "" {
		// A strike keeps a branch that was squashed into the base.
		merged, _ := main.IsAncestor(ctx, kept, start)
		if squashed, _ := main.HasContent(ctx, start, kept); merged || !squashed {
			return hint.Add(fmt.Errorf("the branch %s exists already", t.Branch),
				"take it over with vx camp --adopt %s, or choose another name", t.Branch)
		}
	}
	for number := 2; kept != "" || pushedAndUnlanded(ctx, main, t.Branch, start); number++ {
		t.Branch = fmt.Sprintf("%s%s-%d", task.BranchPrefix, t.ID, number)
		if kept, err = main.BranchTip(ctx, t.Branch); err != nil {
			return err
		}
	}
	if t.Branch != task.BranchPrefix+t.ID {
		out.Progress("%s%s is the branch of an earlier task, and is left as it is", task.BranchPrefix, t.ID)
	}
	return nil
}

// pushedAndUnlanded reports whether a remote, as last fetched, has other work under the branch's name.
func pushedAndUnlanded(ctx context.Context, main git.Client, branch, start string) bool {
	tips, _ := main.Run(ctx, "for-each-ref", "--format=%(objectname)", "refs/remotes/*/"+branch) // in doubt, a ship refuses to overwrite it
	return slices.ContainsFunc(strings.Fields(tips), func(tip string) bool {
		landed, err := main.HasContent(ctx, start, tip)
		return err == nil && !landed
	})
}

// resume takes up a task whose set-up failed or was killed, wherever that happened.
func resume(ctx context.Context, p *task.Project, id string, asked *task.Task, out console.Console) (*task.Locked, error) {
	t, err := p.Lock(id, "camp", task.LockWait)
	if err != nil {
		return nil, err
	}
	err = withCheckouts(t, func() error {
		if t.Preparing == nil { // the command that held the lock has finished it
			return t.Exists()
		}
		out.Progress("the set-up of %s did not finish, and is taken up again", id)
		t.Prompt = cmp.Or(asked.Prompt, t.Prompt)
		if asked.ID == id { // else the caller could not know which task it would be
			t.Host, t.Model, t.Effort = asked.Host, asked.Model, asked.Effort
		}
		t.Preparing.PID, t.Preparing.Failure = os.Getpid(), ""
		if err := t.Save(); err != nil {
			return err
		}
		return completeCheckout(ctx, t, out)
	})
	if err != nil {
		t.Release()
		return nil, err
	}
	return t, nil
}

func completeCheckout(ctx context.Context, t *task.Locked, out console.Console) error {
	tip, err := t.Git().BranchTip(ctx, t.Branch)
	if err != nil {
		return err
	}
	if tip == "" {
		start, err := t.Tip(ctx, t.Base)
		if err != nil {
			return err
		}
		return assignSlot(ctx, t, start, out)
	}
	if on, _ := (git.Client{Dir: t.Path}).CurrentBranch(ctx); t.CampIsGone() || on != t.Branch {
		return assignSlot(ctx, t, "", out)
	}
	if !unfilled(t.Path) {
		return nil
	}
	if _, err := unlockIndex(ctx, t.Path); err != nil {
		return err
	}
	_, _ = t.Git().Run(ctx, "worktree", "unlock", "--", t.Path) // git locks one while it adds it
	return fillWorktree(ctx, t)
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
	if plain := withoutAccents(id); plain != id && store.CheckID(plain) == nil {
		return hint.Add(err, "choose a name without accents, such as %s", plain)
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
