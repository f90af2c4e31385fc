package camp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"marchas/internal/git"
	"marchas/internal/git/checkout"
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

func loadPool(p *task.Project, voice Voice) (pool, error) {
	slots, err := poolFile(p).Update(func(*pool) error { return nil })
	if damaged, ok := errors.AsType[*store.DamagedError](err); ok && damaged.KeptAs != "" {
		voice.Warn("%v; new camps get new folders", err)
		return pool{}, nil
	}
	return slots, err
}

// pitch checks the task's branch out in an idle slot, else in a new one, and saves the task.
// The caller holds the project's checkouts.
func pitch(ctx context.Context, h *task.Held, voice Voice) error {
	slots, err := loadPool(h.Project, voice)
	if err != nil {
		return err
	}
	claim := func(at int) error {
		s := &slots.Slots[at]
		s.Task, h.Slot, h.Path = h.ID, s.Number, s.Path
		if err := poolFile(h.Project).Save(slots); err != nil {
			return err
		}
		return h.Save()
	}
	crowd := newCrowd(ctx)
	for at, s := range slots.Slots {
		if s.taken(h) || crowd.holds(s.Path) || !paths.Missing(s.Path) && !s.idle(ctx, h.Project) {
			continue
		}
		if err := claim(at); err != nil {
			return err
		}
		if paths.Missing(s.Path) {
			return addWorktree(ctx, h, voice)
		}
		if reuse(ctx, h) {
			return nil
		}
	}
	fresh, err := slots.next(h.Project)
	if err != nil {
		return err
	}
	slots.Slots = append(slots.Slots, fresh)
	if err := claim(len(slots.Slots) - 1); err != nil {
		return err
	}
	return addWorktree(ctx, h, voice)
}

// taken reports whether a task other than h has the slot, or may have it for all that can be read.
func (s slot) taken(h *task.Held) bool {
	owner, err := h.Project.Load(s.Task)
	if err != nil {
		return !errors.Is(err, task.ErrNoTask)
	}
	return owner.ID != h.ID && owner.Path == s.Path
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
	dirt, err := camp.AllChanges(ctx)
	if err != nil || len(dirt) > 0 {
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
func reuse(ctx context.Context, h *task.Held) bool {
	camp := git.Client{Dir: h.Path}.Uninterruptible()
	_, _ = camp.Run(ctx, "switch", "--quiet", "--no-guess", "--no-overwrite-ignore", "--", h.Branch) // a hook's failure fails it too
	if on, _ := camp.CurrentBranch(ctx); on != h.Branch {
		return false
	}
	if dirt, err := camp.Changes(ctx); err == nil && len(dirt) == 0 {
		return true
	}
	return detach(ctx, h.Path, "HEAD") != nil // if it can't be left, it will have to do
}

func addWorktree(ctx context.Context, h *task.Held, voice Voice) error {
	main := h.Git().Uninterruptible()
	_, _ = main.Run(ctx, "worktree", "remove", "--", h.Path) // git may still list a folder that was deleted
	_, err := main.Run(ctx, "worktree", "add", "--quiet", "--", h.Path, h.Branch)
	if err == nil {
		return nil
	}
	if h.CampIsGone() {
		return fmt.Errorf("cannot make a camp in %s: %w", h.Path, err)
	}
	voice.Warn("the camp is checked out, but a git hook failed: %v", err)
	return nil
}

// detach takes a worktree off its branch, to commit. It overwrites nothing and runs no hook.
func detach(ctx context.Context, path, commit string) error {
	_, err := git.Client{Dir: path}.Uninterruptible().Run(ctx, "-c", "core.hooksPath="+os.DevNull,
		"checkout", "--quiet", "--no-overwrite-ignore", "--detach", commit, "--")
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
