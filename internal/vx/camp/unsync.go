package camp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"marchas/internal/git"
	"marchas/internal/sys/hint"
)

// unsyncedRefs keep what was in a camp when its sync was undone.
const unsyncedRefs = "refs/vx/unfinished"

// giveUp puts the camp back, and returns the cause with a word on how it now stands.
func (s *syncer) giveUp(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		cause = errors.New("interrupted")
	}
	if err := s.undo(context.WithoutCancel(ctx), s.Syncing.Fixed); err != nil {
		return errors.Join(cause, err)
	}
	return hint.Add(cause, "the camp of %s is as it was", s.ID)
}

// recover deals with a sync that was killed. One that the person has since taken over is forgotten.
func (s *syncer) recover(ctx context.Context) error {
	plan := s.Syncing
	if plan == nil {
		return nil
	}
	torn, err := unlockIndex(ctx, s.Path)
	if err != nil {
		return err
	}
	head, _ := s.camp.CommitOf(ctx, "HEAD")
	onBranch := s.CheckOnBranch(ctx) == nil
	if s.pausedByThisSync(ctx) || (torn && onBranch && head == plan.From) {
		s.out.Progress("an earlier sync of %s was cut off, and is undone first", s.ID)
		return s.undo(ctx, true) // the person may have begun to resolve it
	}
	if onBranch && head != plan.From {
		if edits, err := s.madeSincePlan(ctx); plan.Fixed && head == plan.Result && err == nil && len(edits) == 0 {
			s.out.Progress("an earlier sync of %s was cut off before its checks had passed", s.ID)
			return s.finish(ctx)
		}
		s.moveSubmodules(ctx, plan.From)
	}
	s.Syncing = nil
	return s.SaveQuietly()
}

func (s *syncer) pausedByThisSync(ctx context.Context) bool {
	commit := func(name string) string {
		hash, _ := s.camp.CommitOf(ctx, name)
		return hash
	}
	switch s.paused() {
	case "merge":
		return commit("HEAD") == s.Syncing.From && commit("MERGE_HEAD") == s.Syncing.Onto
	case "rebase": // a rebase moves its branch last
		worktree, _ := worktreeOf(s.Project, s.Path)
		onto, _ := os.ReadFile(filepath.Join(worktree.GitDir, "rebase-merge", "onto"))
		return commit(git.Heads+s.Branch) == s.Syncing.From && strings.TrimSpace(string(onto)) == s.Syncing.Onto
	}
	return false
}

// undo returns the camp and its branch to where the sync found them. With save, what it holds goes to a ref first.
func (s *syncer) undo(ctx context.Context, save bool) error {
	if err := s.putBack(ctx, save); err != nil {
		return hint.Add(fmt.Errorf("the camp of %s is not back as it was: %w", s.ID, err),
			"its commits are safe at %s; mend the cause and run vx sync %s again", git.Short(s.Syncing.From), s.ID)
	}
	s.Syncing = nil
	return s.SaveQuietly()
}

func (s *syncer) putBack(ctx context.Context, save bool) error {
	left, err := s.camp.CommitOf(ctx, "HEAD")
	if err != nil {
		return err
	}
	changes, err := s.madeSincePlan(ctx)
	if err != nil {
		return err
	}
	if untouched := s.paused() == "" && left == s.Syncing.From && len(changes) == 0; untouched && s.CheckOnBranch(ctx) == nil {
		return nil
	}
	if save {
		ref, err := s.camp.Backup(ctx, unsyncedRefs, s.ID, "a sync that did not finish")
		if err != nil {
			return err
		}
		s.out.Progress("what the camp held is saved to %s; git diff %s %[1]s shows it", ref, git.Short(s.Syncing.Onto))
		for _, change := range changes {
			if change.Code == untrackedCode {
				removeFile(s.Path, change.Path)
			}
		}
	}
	// The reset below would delete an older untracked file that the fixer has staged.
	if len(s.Syncing.Untracked) > 0 {
		if _, err := s.camp.Feed(ctx, strings.Join(s.Syncing.Untracked, "\x00")+"\x00", "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return err
		}
	}
	if paused := s.paused(); paused == "rebase" {
		if err := s.step(ctx, withoutHooks("rebase", "--abort")...); err != nil {
			return err
		}
	}
	if err := s.step(ctx, withoutHooks("checkout", "--quiet", "--force", "--no-recurse-submodules", "-B", s.Branch, s.Syncing.From, "--")...); err != nil {
		return err
	}
	s.moveSubmodules(ctx, left)
	return nil
}
