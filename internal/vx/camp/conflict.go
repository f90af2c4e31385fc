package camp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/git"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/task"
)

// untrackedCode is how git status marks an untracked file.
const untrackedCode = "??"

// conflicts lists the files at which a paused rebase or merge has stopped.
func (s *syncer) conflicts(ctx context.Context) ([]git.Change, error) {
	changes, err := s.camp.TrackedChanges(ctx)
	return slices.DeleteFunc(changes, func(change git.Change) bool {
		return !slices.Contains([]string{"UU", "AA", "DD", "AU", "UA", "DU", "UD"}, change.Code)
	}), err
}

func listPaths(changes []git.Change) string {
	var list strings.Builder
	for _, change := range changes {
		list.WriteString("\n  " + text.Line(change.Path))
	}
	return list.String()
}

func (s *syncer) conflictError(ctx context.Context, conflicts []git.Change) error {
	err := fmt.Errorf("%s conflicts with %s in %s:%s", s.ID, s.Base, text.Count(len(conflicts), "file"), listPaths(conflicts))
	if landed, _ := s.camp.HasContent(ctx, s.Syncing.Onto, s.Syncing.From); landed {
		return hint.Add(err, "%s has this work already, so vx strike %s clears the camp", s.Base, s.ID)
	}
	return hint.Add(err, "vx sync %s --fix hands the conflict to the fixer, or %s", s.ID, s.byHand())
}

func (s *syncer) byHand() string {
	verb := "rebase"
	if s.Merge {
		verb = "merge"
	}
	return fmt.Sprintf("resolve it yourself with git %s %s in %s", verb, s.Base, s.Path)
}

// resolve has the fixer resolve one stop of a rebase, or the merge, and commits the result.
func (s *syncer) resolve(ctx context.Context, conflicts []git.Change) error {
	s.Syncing.Fixed = true
	if err := s.SaveQuietly(); err != nil {
		return err
	}
	before := map[string][]byte{}
	for _, conflict := range conflicts {
		before[conflict.Path] = s.read(conflict.Path)
	}
	s.out.Progress("fix: resolving the conflict in %s", text.Count(len(conflicts), "file"))
	if err := s.Fix(ctx, s.instruction(ctx, conflicts)); err != nil {
		return err
	}
	unresolved := slices.DeleteFunc(slices.Clone(conflicts), func(conflict git.Change) bool {
		return s.resolved(ctx, conflict, before[conflict.Path])
	})
	if len(unresolved) > 0 {
		return hint.Add(fmt.Errorf("the fixer left the conflict in:%s", listPaths(unresolved)), "%s", s.byHand())
	}
	if s.paused() != "" {
		return s.commitResolution(ctx)
	}
	// It was told to leave git alone. What counts is whether the result is on the branch, on top of the base.
	on, _ := s.camp.CurrentBranch(ctx)
	ahead, _ := s.camp.Commits(ctx, s.Syncing.Onto, "HEAD")
	if hasBase, _ := s.camp.IsAncestor(ctx, s.Syncing.Onto, "HEAD"); !hasBase || on != s.Branch || len(ahead) == 0 {
		return hint.Add(errors.New("the fixer abandoned the sync"), "%s", s.byHand())
	}
	return nil
}

func (s *syncer) instruction(ctx context.Context, conflicts []git.Change) string {
	sides := fmt.Sprintf("A merge of %s into the task's branch has stopped. In the conflict markers, HEAD is the task's side.", s.Base)
	if !s.Merge {
		commit, _ := s.camp.CommitOf(ctx, "REBASE_HEAD") // the files say enough without it
		sides = fmt.Sprintf("A rebase of the task's branch onto %s has stopped at the task's commit %s. In the conflict markers, HEAD is the side of %[1]s.",
			s.Base, git.Short(commit))
	}
	var files strings.Builder
	for _, conflict := range conflicts {
		files.WriteString("\n" + task.DescribeChange(conflict))
	}
	return sides + " Resolve the conflict in these files, listed as git status shows them:\n" + files.String() +
		"\n\nKeep what both sides meant, and remove every conflict marker. Where one side deleted a file, keep or delete it. " +
		"Only edit files: do not stage, commit, continue or abort."
}

// read returns a file of the camp, or nothing if it is absent or a submodule.
func (s *syncer) read(name string) []byte {
	data, _ := os.ReadFile(filepath.Join(s.Path, name))
	return data
}

// resolved judges a file after the fixer. Leaving it alone is a choice only where one side lacks it.
func (s *syncer) resolved(ctx context.Context, conflict git.Change, before []byte) bool {
	now := s.read(conflict.Path)
	if bothChanged := conflict.Code == "UU" || conflict.Code == "AA"; bothChanged && bytes.Equal(now, before) {
		return false
	}
	// A file may have such lines of its own, as a manual for git does.
	sides, _ := s.camp.Blobs(ctx, s.Syncing.From+":"+conflict.Path, s.Syncing.Onto+":"+conflict.Path)
	own := 0
	for _, side := range sides {
		own = max(own, countMarkers(side))
	}
	return countMarkers(now) <= own
}

func countMarkers(file []byte) (n int) {
	for line := range bytes.Lines(file) {
		if bytes.HasPrefix(line, []byte("<<<<<<<")) || bytes.HasPrefix(line, []byte(">>>>>>>")) {
			n++
		}
	}
	return n
}

// madeSincePlan lists the camp's changes, without the untracked files that were there before the sync.
// Submodules are left out: they lag while git works, and staging one would undo the base's update of it.
func (s *syncer) madeSincePlan(ctx context.Context) ([]git.Change, error) {
	changes, err := s.camp.Changes(ctx)
	older := setOf(s.Syncing.Untracked)
	return slices.DeleteFunc(changes, func(change git.Change) bool {
		return older[change.Path] || isCheckout(filepath.Join(s.Path, change.Path))
	}), err
}

func (s *syncer) commitResolution(ctx context.Context) error {
	changes, err := s.madeSincePlan(ctx)
	if err != nil {
		return err
	}
	var names strings.Builder
	for _, change := range changes {
		names.WriteString(change.Path + "\x00")
	}
	if _, err := s.camp.Feed(ctx, names.String(), "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return err
	}
	if s.Merge {
		return s.step(ctx, "commit", "--quiet", "--no-edit", "--cleanup=strip")
	}
	if nothingLeft, err := s.camp.Ask(ctx, "diff-index", "--cached", "--quiet", "HEAD"); err != nil || nothingLeft {
		return err
	}
	// git rebase --continue would drop the message's lines that start with #.
	return s.step(ctx, "commit", "--quiet", "--no-verify", "--cleanup=verbatim", "--reuse-message=REBASE_HEAD")
}
