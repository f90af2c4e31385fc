package camp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"marchas/internal/git"
	"marchas/internal/git/checkout"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
	"marchas/internal/vx/task"
)

// A pool is a project's numbered worktrees. They outlive their tasks, and keep their ignored
// files, so that dependencies and build caches are there for the next.
type pool struct {
	Slots []slot `json:"slots"`
}

// A slot is taken for as long as the record of its last task names it. Deleting that record is
// thus the one step that frees it, and no crash can leave the two in disagreement.
type slot struct {
	Number int    `json:"number"`
	Path   string `json:"path"`
	Task   string `json:"task"`
}

func poolFile(p *task.Project) store.File[pool] {
	return store.File[pool]{Path: p.State("pool.json"), Version: 1}
}

func loadPool(p *task.Project, out console.Console) (pool, error) {
	slots, err := poolFile(p).Update(func(*pool) error { return nil })
	if damaged, ok := errors.AsType[*store.DamagedError](err); ok && damaged.KeptAs != "" {
		out.Warn("%v; new camps get new folders", err)
		return pool{}, nil
	}
	return slots, err
}

// assignSlot checks the task's branch out in an idle slot, else in a new one, and saves the task.
// If start is not empty, the branch is made there. The caller holds the project's checkouts.
func assignSlot(ctx context.Context, t *task.Locked, start string, out console.Console) error {
	slots, err := loadPool(t.Project, out)
	if err != nil {
		return err
	}
	claim := func(at int) error {
		s := &slots.Slots[at]
		s.Task, t.Slot, t.Path = t.ID, s.Number, s.Path
		if err := poolFile(t.Project).Save(slots); err != nil {
			return task.Unwritable(err)
		}
		// The record comes before the branch, so that a vx camp that is killed can be run again.
		t.Preparing = &task.Preparing{PID: os.Getpid()}
		if err := t.Save(); err != nil || start == "" {
			return err
		}
		_, err := t.Git().Run(ctx, "branch", "--no-track", t.Branch, start)
		start = ""
		return err
	}
	busy := findBusyFolders(ctx)
	for at, s := range slots.Slots {
		if s.taken(t) || busy.include(s.Path) {
			continue
		}
		if !paths.Missing(s.Path) && !s.idle(ctx, t.Project) {
			continue
		}
		if err := claim(at); err != nil {
			return err
		}
		if paths.Missing(s.Path) {
			return addWorktree(ctx, t, out)
		}
		if reuse(ctx, t) {
			return nil
		}
	}
	fresh, err := slots.next(t.Project)
	if err != nil {
		return err
	}
	slots.Slots = append(slots.Slots, fresh)
	if err := claim(len(slots.Slots) - 1); err != nil {
		return err
	}
	return addWorktree(ctx, t, out)
}

// has reports whether a worktree is one of the pool's, and so vx's own.
func (pl pool) has(path string) bool {
	return slices.ContainsFunc(pl.Slots, func(s slot) bool { return s.Path == path })
}

// taken reports whether a task other than t has the slot, or may have it for all that can be read.
func (s slot) taken(t *task.Locked) bool {
	owner, err := t.Project.Load(s.Task)
	if err != nil {
		return !errors.Is(err, task.ErrNoTask)
	}
	return owner.ID != t.ID && owner.Path == s.Path
}

// idle reports whether the slot is as a strike left it: someone may have worked there since.
func (s slot) idle(ctx context.Context, p *task.Project) bool {
	checkout, ok := worktreeOf(p, s.Path)
	if !ok || git.Paused(checkout.GitDir) != "" {
		return false
	}
	camp := git.Client{Dir: s.Path}
	if on, err := camp.CurrentBranch(ctx); err != nil || on != "" {
		return false
	}
	changes, err := camp.AllChanges(ctx)
	if err != nil || len(changes) > 0 {
		return false
	}
	loose, err := camp.LooseCommits(ctx)
	return err == nil && len(loose) == 0
}

// next lays out a slot whose folder does not exist yet.
func (pl pool) next(p *task.Project) (slot, error) {
	// Camps lie beside marchas's state, which an autonomous run may not write to.
	parent := filepath.Join(paths.StateHome(), "marchas-camps", p.ID)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return slot{}, err
	}
	parent, err := filepath.EvalSymlinks(parent)
	if err != nil {
		return slot{}, err
	}
	for number := 1; ; number++ {
		folder := filepath.Join(parent, strconv.Itoa(number))
		if paths.Missing(folder) && !slices.ContainsFunc(pl.Slots, func(s slot) bool { return s.Number == number }) {
			return slot{Number: number, Path: filepath.Join(folder, filepath.Base(p.Root))}, nil
		}
	}
}

// reuse switches an idle slot to the task's branch, unless its ignored files get in the way.
func reuse(ctx context.Context, t *task.Locked) bool {
	camp := git.Client{Dir: t.Path}.Uninterruptible()
	parked, _ := camp.CommitOf(ctx, "HEAD")
	worktree, _ := checkout.Find(t.Path)
	forgetHooks(worktree)
	if shareKeys(t.Project, t.Path) != nil {
		return false
	}
	_, _ = camp.Run(ctx, "switch", "--quiet", "--no-guess", "--no-overwrite-ignore", "--", t.Branch) // a hook's failure fails it too
	if on, _ := camp.CurrentBranch(ctx); on != t.Branch {
		return false
	}
	_ = submoduleUpdate{dir: t.Path, from: parked, donor: t.Project.Root}.run(ctx) // one that lags shows as a change
	if changes, err := camp.Changes(ctx); err == nil && len(changes) == 0 {
		return true
	}
	return detach(ctx, t.Path, "HEAD") != nil // if it can't be left, it will have to do
}

func addWorktree(ctx context.Context, t *task.Locked, out console.Console) error {
	main := t.Git().Uninterruptible()
	_, _ = main.Run(ctx, "worktree", "remove", "--", t.Path) // git may still list a folder that was deleted
	add := []string{"worktree", "add", "--quiet"}
	encrypted := findKeys(t.Project) != ""
	if encrypted { // the key must be in place before the first file is written
		add = append(add, "--no-checkout")
	}
	_, err := main.Run(ctx, append(add, "--", t.Path, t.Branch)...)
	if err == nil && encrypted {
		err = fillWorktree(ctx, t)
	}
	switch {
	case err == nil:
	case t.CampIsGone():
		err = fmt.Errorf("cannot make a camp in %s: %w", t.Path, err)
		if strings.Contains(err.Error(), "filter") {
			return hint.Add(err, "a filter that .gitattributes names must also work in a linked worktree: check that its program is installed, and finds its key there")
		}
		return err
	default:
		out.Warn("the camp is checked out, but a git hook failed: %v", err)
	}
	return nil
}

// fillWorktree checks out the files of a worktree that was added without them, or else removes it.
func fillWorktree(ctx context.Context, t *task.Locked) error {
	err := shareKeys(t.Project, t.Path)
	if err == nil {
		_, err = git.Client{Dir: t.Path}.Uninterruptible().Run(ctx, "checkout", "--quiet", "--force", "--no-recurse-submodules")
	}
	if err != nil && unfilled(t.Path) {
		_, _ = t.Git().Uninterruptible().Run(ctx, "worktree", "remove", "--force", "--", t.Path) // it holds only what the checkout wrote
	}
	return err
}

// unfilled reports whether a worktree's files were never checked out.
func unfilled(path string) bool {
	worktree, _ := checkout.Find(path)
	return paths.Missing(filepath.Join(worktree.GitDir, "index"))
}

// detach takes a worktree off its branch, to commit. It overwrites nothing and runs no hook.
func detach(ctx context.Context, path, commit string) error {
	_, err := git.Client{Dir: path}.Uninterruptible().Run(ctx, withoutHooks("checkout", "--quiet", "--no-overwrite-ignore", "--detach", commit, "--")...)
	return err
}

// worktreeOf returns the checkout at path, if that is a linked worktree of the project.
func worktreeOf(p *task.Project, path string) (checkout.Checkout, bool) {
	checkout, ok := checkout.Find(path)
	if !ok || checkout.Root != path || !checkout.Linked() {
		return checkout, false
	}
	its, err := os.Stat(checkout.CommonDir)
	ours, _ := os.Stat(p.Here.CommonDir)
	return checkout, err == nil && os.SameFile(its, ours)
}
