package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/originals"
	"marchas/internal/sys/text"
)

const untrackedBefore = "your untracked files before the run"

// keepOriginals returns the person's files that have changed or gone, and has the report say where
// they are kept as they were. They are not put back, since the change may be the person's own.
func (t *tree) keepOriginals(ctx context.Context) ([]*originals.File, error) {
	if err := t.saveOriginalsTree(ctx); err != nil {
		return nil, err
	}
	set, err := originals.Load(t.run.ID)
	if err != nil {
		return nil, err
	}
	if err := t.forgetReproducible(ctx, set); err != nil {
		return nil, err
	}
	changed := set.Changed()
	if err := t.saveUntracked(ctx, set, changed); err != nil {
		return nil, err
	}
	var copied, rebuilt, lost []string
	for _, f := range changed {
		switch {
		case f.Ref != "":
		case f.Copied && f.Kind == originals.Output:
			rebuilt = append(rebuilt, f.Path)
		case f.Copied:
			copied = append(copied, f.Path)
		case f.Kind != originals.Output && f.Kind != originals.Converted:
			lost = append(lost, f.Path)
		}
	}
	var lines []string
	if copied = append(copied, rebuilt...); len(copied) > 0 {
		lines = append(lines, listed(copied)+": kept as before the run in "+set.Folder())
	}
	if len(lost) > 0 {
		lines = append(lines, listed(lost)+": no copy was kept (too large, too many or unreadable)")
	}
	if slices.Equal(lines, t.run.Altered) {
		return changed, nil
	}
	return changed, t.record(func(run *auto.Run, _ time.Time) { run.Altered = lines })
}

// listed names the first few files, and counts the rest.
func listed(names []string) string {
	const most = 10
	list := text.Cut(strings.Join(names[:min(len(names), most)], ", "), 500)
	if len(names) > most {
		list += fmt.Sprintf(" and %d more", len(names)-most)
	}
	return list
}

// forgetReproducible drops the copies of the tracked files that changed, if a checkout gives back what they held.
func (t *tree) forgetReproducible(ctx context.Context, set *originals.Set) error {
	reproducible := map[string]bool{}
	for _, f := range set.Changed() {
		if f.Kind != originals.Converted {
			continue
		}
		if was, err := set.Read(f); err == nil && t.git.ChecksOutAs(ctx, t.run.Base, f.Path, was) {
			reproducible[f.Path] = true
		}
	}
	if len(reproducible) == 0 {
		return nil
	}
	set.Forget(func(f *originals.File) bool { return reproducible[f.Path] })
	return set.Save()
}

// saveUntracked puts the untracked files that have newly changed on a ref, as they were. A ref
// can be pushed, so an ignored file or a secret stays among the copies alone.
func (t *tree) saveUntracked(ctx context.Context, set *originals.Set, changed []*originals.File) error {
	files := slices.DeleteFunc(slices.Clone(changed), func(f *originals.File) bool {
		return f.Kind != originals.Untracked || !f.Copied || f.Ref != "" || isSecret(set.Folder(), f.Path)
	})
	if len(files) == 0 {
		return nil
	}
	hash, err := t.git.TreeWith(ctx, set.Folder(), pathsOf(files))
	if err != nil {
		return err
	}
	ref, err := t.backUp(ctx, hash, untrackedBefore)
	if err != nil {
		return err
	}
	for _, f := range files {
		f.Ref = ref
	}
	saved := auto.Saved{Ref: ref, What: untrackedBefore + "; changed since: " + listed(pathsOf(files))}
	return errors.Join(t.record(func(run *auto.Run, _ time.Time) { run.Saved = append(run.Saved, saved) }), set.Save())
}

// saveOriginalsTree serves a run that version 0.1.0 started, which has its copies in a tree that no ref holds.
func (t *tree) saveOriginalsTree(ctx context.Context) error {
	if t.run.Originals == "" {
		return nil
	}
	ref, err := t.backUp(ctx, t.run.Originals, untrackedBefore)
	if err != nil {
		return err
	}
	return t.record(func(run *auto.Run, _ time.Time) {
		run.Saved, run.Originals = append(run.Saved, auto.Saved{Ref: ref, What: untrackedBefore}), ""
	})
}

func pathsOf(files []*originals.File, kinds ...originals.Kind) []string {
	var names []string
	for _, f := range files {
		if len(kinds) == 0 || slices.Contains(kinds, f.Kind) {
			names = append(names, f.Path)
		}
	}
	return names
}

// overlookedUnchanged refuses a change to a file that holds the person's overlooked edits. A commit
// with the file would publish those, and one without it would lack what the verifier saw.
func overlookedUnchanged(changed []*originals.File) error {
	changed = slices.DeleteFunc(slices.Clone(changed), func(f *originals.File) bool { return !f.Copied }) // nothing could put it back
	names := pathsOf(changed, originals.Overlooked)
	if len(names) == 0 {
		return nil
	}
	return fmt.Errorf("%s has changed, but it holds the person's own edits (it is marked assume-unchanged or skip-worktree), so no commit can take it. "+
		"Undo the change, or give the unit up with hwip_unit's set_aside, which puts the file back. No attempt was spent", listed(names))
}

// putBackOverlooked is a revert's work on the tracked files that hold the person's overlooked edits.
func (t *tree) putBackOverlooked() error {
	set, err := originals.Load(t.run.ID)
	if err != nil {
		return err
	}
	for _, f := range set.Changed() {
		if f.Kind != originals.Overlooked || !f.Copied {
			continue
		}
		replaced, err := set.PutBack(f)
		if err == nil && replaced != "" {
			err = t.record(func(run *auto.Run, _ time.Time) {
				run.NotePutBack(f.Path + ": put back as before the run; the changed version is " + replaced)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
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
