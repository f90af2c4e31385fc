package runner

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/auto/originals"
	"marchas/internal/git"
)

// backupRefs holds the trees that runs have set aside.
const backupRefs = "refs/hwip-auto"

// tree is the working tree of a run.
type tree struct {
	*Runner
	run         *auto.Run // as last read or written
	git         git.Client
	caches      []string        // ignored files that the verifier wrote before the work began
	preExisting map[string]bool // the untracked and ignored files, and folders ending in a slash
	overlooked  []string        // the tracked files that hold edits of the person's which git overlooks
	message     string          // the commit message as the repository's hooks last left it
}

func (r *Runner) tree() (*tree, error) {
	run, err := r.load()
	if err != nil {
		return nil, err
	}
	paths, err := ledger.PreExisting(r.Session)
	guarded, unread := ledger.LoadGuarded(r.Session)
	if err = errors.Join(err, unread); err != nil {
		return nil, fmt.Errorf("the list of files that predate the run is lost, so the tree is left alone: %w", err)
	}
	t := &tree{Runner: r, run: run, git: git.Client{Dir: run.Root}, preExisting: map[string]bool{}, overlooked: guarded.Overlooked}
	for _, name := range paths {
		t.preExisting[name] = true
	}
	return t, nil
}

func (t *tree) record(do func(run *auto.Run, now time.Time)) error {
	run, err := t.change(do)
	if err == nil {
		t.run = run
	}
	return err
}

// isPreExisting reports whether a file holds what the person had before the run, and no commit does.
func (t *tree) isPreExisting(name string, state git.FileState) bool {
	if state == git.Tracked {
		return slices.Contains(t.overlooked, name)
	}
	if t.preExisting[name] {
		return true
	}
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if t.preExisting[dir+"/"] {
			return true
		}
	}
	return false
}

// notWork also leaves out what the verifier wrote, unless it was since edited or staged.
func (t *tree) notWork(name string, state git.FileState) bool {
	left, byproduct := t.run.Byproducts[name]
	return t.isPreExisting(name, state) || (byproduct && state == git.Untracked && left == t.stamp(name))
}

func (t *tree) stamp(name string) string { return originals.Stamp(filepath.Join(t.run.Root, name)) }

// work returns the tree that a commit would have now.
func (t *tree) work(ctx context.Context) (hash string, err error) {
	err = t.onSnapshot(ctx, t.notWork, func(s git.Snapshot) error {
		hash = s.Tree
		return nil
	})
	return hash, err
}

// changed reports whether there is work to commit.
func (t *tree) changed(ctx context.Context) (bool, error) {
	work, err := t.work(ctx)
	if err != nil {
		return false, err
	}
	head, err := t.git.TreeOf(ctx, "HEAD")
	return work != head, err
}

// save keeps a snapshot on a ref of its own, which it returns, or "" if HEAD has it all.
func (t *tree) save(ctx context.Context, s git.Snapshot) (string, error) {
	head, err := t.git.TreeOf(ctx, "HEAD")
	if err != nil || head == s.Tree {
		return "", err
	}
	what := "changes outside any unit"
	if u := t.run.OpenUnit(); u != nil {
		what = u.Title
	}
	return t.backUp(ctx, s.Tree, what)
}

// backUp puts a tree on a ref of its own, which it returns.
func (t *tree) backUp(ctx context.Context, hash, what string) (string, error) {
	// Saving must not depend on the user's identity or signing key.
	saver := t.git.With("GIT_AUTHOR_NAME=hwip-auto", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=hwip-auto", "GIT_COMMITTER_EMAIL=")
	commit, err := saver.Run(ctx, "commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", "Set aside: "+what, hash)
	if err != nil {
		return "", err
	}
	ref := fmt.Sprintf("%s/%s/%s-%s", backupRefs, t.run.Started.Format("20060102"), auto.Slug(what), commit[:7])
	_, err = t.git.Uninterruptible().Run(ctx, "update-ref", ref, commit)
	t.git.ExpireBackups(ctx, backupRefs, func(ref string) string { return strings.TrimPrefix(ref, backupRefs+"/") })
	return ref, err
}

// keep sets the open unit aside and saves the tree, which it leaves as it is.
func (t *tree) keep(ctx context.Context, why string) error {
	if _, err := t.keepOriginals(ctx); err != nil {
		return err
	}
	return t.onSnapshot(ctx, t.isPreExisting, func(s git.Snapshot) error {
		ref, err := t.save(ctx, s)
		if err != nil {
			return err
		}
		if ref != "" {
			why += "; its changes were left in the working tree"
		}
		return t.record(func(run *auto.Run, _ time.Time) { run.SetAside(why, ref) })
	})
}

// revert sets the open unit aside, saves the whole tree and only then makes it
// clean. It returns the ref, or "" if there was nothing to save.
func (t *tree) revert(ctx context.Context, why string) (first string, err error) {
	if _, err := t.keepOriginals(ctx); err != nil {
		return "", err
	}
	// Undoing a change to .gitignore can uncover more files, so it looks again.
	for round, ref := 0, "none yet"; ref != "" && round < 4; round++ {
		err := t.onSnapshot(ctx, t.isPreExisting, func(s git.Snapshot) (err error) {
			if ref, err = t.save(ctx, s); err != nil {
				return err
			}
			err = t.record(func(run *auto.Run, _ time.Time) {
				run.SetAside(why, ref)
				run.Reverting = true
			})
			if err != nil || ref == "" {
				return err
			}
			return s.Undo(ctx)
		})
		if err != nil {
			return first, err
		}
		if round == 0 {
			first = ref
		}
		if err := t.unstage(ctx); err != nil {
			return first, err
		}
	}
	if err := t.putBackOverlooked(); err != nil {
		return first, err
	}
	if _, err := t.keepOriginals(ctx); err != nil { // again, since some are as they were now
		return first, err
	}
	return first, t.record(func(run *auto.Run, _ time.Time) { run.Reverting, run.Byproducts = false, nil })
}

// unstage makes the user's index agree with HEAD. An editor's git may hold its lock for a moment.
func (t *tree) unstage(ctx context.Context) (err error) {
	for range 20 {
		if err = t.git.ResetIndex(ctx); err == nil || !strings.Contains(err.Error(), ".lock") {
			break
		}
		time.Sleep(tick)
	}
	return err
}

// land commits exactly that tree and closes the open unit.
func (t *tree) land(ctx context.Context, hash, parent, message string) error {
	commit, err := t.git.CommitTree(ctx, hash, parent, message)
	if err != nil {
		return err
	}
	subject, _, _ := strings.Cut(message, "\n")
	landing := &auto.Landing{Commit: commit, Parent: parent, Subject: subject}
	if err := t.record(func(run *auto.Run, _ time.Time) { run.Landing = landing }); err != nil {
		return err
	}
	if err := t.completeLanding(ctx); err != nil {
		return err
	}
	if t.run.OpenUnit() != nil {
		return fmt.Errorf("%s moved while the verifier ran, so nothing was committed; call hwip_commit again", t.run.Branch)
	}
	return nil
}

// completeLanding puts the verified commit that the ledger names on the branch.
// Every step may be repeated, so it also finishes for a process that was killed.
func (t *tree) completeLanding(ctx context.Context) error {
	landing := t.run.Landing
	if landing == nil {
		return nil
	}
	ctx, branch := context.WithoutCancel(ctx), git.Heads+t.run.Branch
	_, moveErr := t.git.Uninterruptible().Run(ctx, "update-ref", "-m", "hwip-auto: "+landing.Subject, branch, landing.Commit, landing.Parent)
	tip, err := t.git.BranchTip(ctx, t.run.Branch)
	if err != nil {
		return err
	}
	if tip == landing.Parent {
		return moveErr
	}
	if arrived, _ := t.git.IsAncestor(ctx, landing.Commit, branch); !arrived { // an error means that one of them is gone
		return t.record(func(run *auto.Run, _ time.Time) { run.Landing = nil })
	}
	if head, _ := t.git.CommitOf(ctx, "HEAD"); head == landing.Commit {
		if err := t.unstage(ctx); err != nil {
			return err
		}
	}
	return t.record(func(run *auto.Run, _ time.Time) { run.Land() })
}

// onBranch follows the model to another branch, but never commits on a protected one.
func (t *tree) onBranch(ctx context.Context) error {
	branch, err := t.git.CurrentBranch(ctx)
	switch {
	case err != nil || branch == t.run.Branch:
		return err
	case branch == "" || slices.Contains(t.run.Protected, branch):
		return fmt.Errorf("the checkout has left the run's branch; run git switch %s, then commit again", t.run.Branch)
	}
	return t.record(func(run *auto.Run, _ time.Time) { run.Branch = branch })
}
