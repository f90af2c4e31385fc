package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/git"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
)

const (
	// guardedUntracked is how many of the person's untracked files the hook keeps
	// the model away from. Commits and reverts spare all of them.
	guardedUntracked = 100
	// Copies are kept of this many, of up to this size.
	copiedUntracked = 2000
	copiedSize      = 4 << 20
)

// noteUntracked refuses a tree whose tracked files have changes, and lists its untracked files for the guard.
func noteUntracked(ctx context.Context, run *auto.Run) error {
	dirt, err := git.Client{Dir: run.Root}.Changes(ctx)
	if err != nil {
		return err
	}
	run.Untracked = nil
	for _, d := range dirt[:min(len(dirt), guardedUntracked)] {
		run.Untracked = append(run.Untracked, strings.TrimSuffix(d.Path, "/"))
	}
	if dirt = slices.DeleteFunc(dirt, func(d git.Change) bool { return d.Code == "??" }); len(dirt) == 0 {
		return nil
	}
	which := dirt[0].Path
	if len(dirt) > 1 {
		which += fmt.Sprintf(" and %d more", len(dirt)-1)
	}
	return hint.Add(fmt.Errorf("tracked files have uncommitted changes: %s", which), "commit or stash them first")
}

// takeStock looks at the tree again as the work begins. The model could not write until now,
// so whatever changed while the opening question was out is the person's.
func (t *tree) takeStock(ctx context.Context, terms *auto.Run) error {
	if err := noteUntracked(ctx, terms); err != nil {
		return fmt.Errorf("the run can't start, since %w. Tell the person, who must commit or stash them", err)
	}
	strays, err := t.git.UntrackedOrIgnored(ctx)
	if err == nil {
		err = ledger.SetPreExisting(t.Session, strays)
	}
	if err != nil || len(terms.Untracked) == 0 {
		return err
	}
	for _, name := range strays {
		t.preExisting[name] = true
	}
	terms.Originals, err = t.withPreExisting(ctx)
	return err
}

// withPreExisting returns a tree that has the person's untracked files as they are now.
func (t *tree) withPreExisting(ctx context.Context) (hash string, err error) {
	copied := 0
	leave := func(name string, staged bool) bool {
		info, err := os.Lstat(filepath.Join(t.run.Root, name))
		if !t.isPreExisting(name, staged) || err != nil || info.Size() > copiedSize || copied >= copiedUntracked {
			return true
		}
		copied++
		return false
	}
	err = t.git.OnSnapshot(ctx, leave, func(s git.Snapshot) error {
		hash = s.Tree
		return nil
	})
	return hash, err
}

// keepOriginals returns the person's untracked files that have changed or gone, and then saves them as they were.
// They are not put back, since the change may be the person's own.
func (t *tree) keepOriginals(ctx context.Context) ([]string, error) {
	if t.run.Originals == "" {
		return nil, nil
	}
	now, err := t.withPreExisting(ctx)
	if err != nil {
		return nil, err
	}
	changed, err := t.git.Differing(ctx, t.run.Originals, now, "DMT")
	changed = slices.DeleteFunc(changed, func(name string) bool { return !t.preExisting[name] })
	const what = "your untracked files before the run"
	if err != nil || len(changed) == 0 || slices.ContainsFunc(t.run.Saved, func(s auto.Saved) bool { return strings.HasPrefix(s.What, what) }) {
		return changed, err
	}
	ref, err := t.backUp(ctx, t.run.Originals, what)
	if err != nil {
		return nil, err
	}
	saved := auto.Saved{Ref: ref, What: what + "; changed since: " + text.Cut(strings.Join(changed, ", "), 200)}
	return changed, t.record(func(run *auto.Run, _ time.Time) { run.Saved = append(run.Saved, saved) })
}

// submodulesClean refuses edits inside a submodule: the verifier would see them, and the commit would lack them.
func (t *tree) submodulesClean(ctx context.Context) error {
	edited, err := t.git.EditedSubmodules(ctx)
	if err != nil || len(edited) == 0 {
		return err
	}
	return errors.New("the submodule " + edited[0] + " has edits, which a commit here would not hold; undo them. No attempt was spent")
}

// handsOff reports whether the tree may be the person's again: they paused the run, or left its branch.
func (t *tree) handsOff(ctx context.Context) bool {
	return t.run.HandsOff() || t.onBranch(ctx) != nil
}
