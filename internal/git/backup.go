package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/git/checkout"
	"marchas/internal/sys/clock"
)

// asVX signs commits that are no one's work, and needs no identity from the user.
func (c Client) asVX() Client {
	return c.With("GIT_AUTHOR_NAME=vx", "GIT_AUTHOR_EMAIL=vx@localhost", "GIT_COMMITTER_NAME=vx", "GIT_COMMITTER_EMAIL=vx@localhost")
}

func (c Client) commitTree(ctx context.Context, tree, message string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, tree}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return c.asVX().Run(ctx, args...)
}

const (
	backupTime = "20060102-150405.000"
	// A backup is deleted once it is old and there are many newer ones; a wrong clock alone deletes none.
	backupDays  = 90
	keptBackups = 100
)

// Backup saves a checkout to the new ref prefix/name/TIME, and expires the oldest refs under prefix. The
// commit has the shape of a stash: its tree is the working tree with the untracked files, its first
// parent is HEAD, and its second holds the index. Ignored files and nested repositories, which
// DiscardChanges spares, are left out.
func (c Client) Backup(ctx context.Context, prefix, name, message string) (ref string, err error) {
	ref = prefix + "/" + name + "/" + clock.Now().UTC().Format(backupTime)
	if err := c.stashAt(ctx, ref, message); err != nil {
		return "", err
	}
	c.ExpireBackups(ctx, prefix, path.Base)
	return ref, nil
}

// ExpireBackups deletes the refs under prefix that are 90 days old and have 100 newer ones. dateOf finds the part
// of a ref's name that starts with its date, as 20060102. It does what it can; the next backup tries again.
func (c Client) ExpireBackups(ctx context.Context, prefix string, dateOf func(ref string) string) {
	out, _ := c.Run(ctx, "for-each-ref", "--format=%(refname)", prefix)
	refs := strings.Fields(out)
	slices.SortFunc(refs, func(a, b string) int { return strings.Compare(dateOf(a), dateOf(b)) })
	oldest := clock.Now().UTC().AddDate(0, 0, -backupDays).Format(backupTime)
	for _, ref := range refs[:max(0, len(refs)-keptBackups)] {
		if dateOf(ref) < oldest {
			_, _ = c.Run(ctx, "update-ref", "-d", ref)
		}
	}
}

func (c Client) stashAt(ctx context.Context, ref, message string) error {
	head, err := c.CommitOf(ctx, "HEAD")
	if err != nil {
		return err
	}
	return c.onIndexCopy(ctx, func(scratch Client) error {
		var staged string
		if tree, err := scratch.Run(ctx, "write-tree"); err == nil { // an index with conflicts has no tree
			if staged, err = c.commitTree(ctx, tree, "index of "+message, head); err != nil {
				return err
			}
		}
		if err := scratch.stageEverything(ctx); err != nil {
			return err
		}
		tree, err := scratch.Run(ctx, "write-tree")
		if err != nil {
			return err
		}
		commit, err := c.commitTree(ctx, tree, message, head, staged)
		if err == nil {
			_, err = c.Run(ctx, "update-ref", ref, commit, "") // the empty old value: never over another
		}
		return err
	})
}

func (c Client) stageEverything(ctx context.Context) error {
	if err := c.unmask(ctx, c.onDisk); err != nil {
		return err
	}
	changes, err := c.Changes(ctx)
	if err != nil {
		return err
	}
	var present, absent []string
	for _, change := range changes {
		if info, err := os.Lstat(filepath.Join(c.Dir, change.Path)); err == nil && !info.IsDir() {
			present = append(present, change.Path)
		} else if err != nil || strings.Contains(change.Code, "D") {
			absent = append(absent, change.Path)
		}
	}
	if err := c.updateIndex(ctx, absent, "--force-remove"); err != nil {
		return err
	}
	return c.stageWithLineEndings(ctx, present)
}

// TreeWith returns HEAD's tree with these files added, which it reads from another folder.
func (c Client) TreeWith(ctx context.Context, folder string, paths []string) (tree string, err error) {
	gitDir, err := c.Run(ctx, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return "", err
	}
	err = c.onIndexCopy(ctx, func(scratch Client) error {
		if _, err := scratch.Run(ctx, "read-tree", "--reset", "HEAD"); err != nil {
			return err
		}
		there := scratch.With("GIT_DIR="+gitDir, "GIT_WORK_TREE="+folder).Setting("core.fsmonitor=false")
		there.Dir = folder
		if err := there.stageWithLineEndings(ctx, paths); err != nil {
			return err
		}
		tree, err = scratch.Run(ctx, "write-tree")
		return err
	})
	return tree, err
}

// DiscardChanges ends any paused operation and drops every uncommitted change. It spares ignored files and
// nested repositories. Call Backup first.
func (c Client) DiscardChanges(ctx context.Context) error {
	c = c.Uninterruptible()
	if err := c.unmask(ctx, c.onDisk); err != nil {
		return err
	}
	// Cleaning comes first: after the reset, files that only an uncommitted rule ignored would go unsaved.
	steps := [][]string{{"clean", "-fdq"}, {"reset", "--hard", "--quiet", "--no-recurse-submodules"}}
	if checkout, ok := checkout.Find(c.Dir); ok {
		switch paused := Paused(checkout.GitDir); paused {
		case "":
		case "bisect":
			steps = append(steps, []string{"bisect", "reset", "HEAD"})
		default:
			steps = append(steps, []string{paused, "--quit"})
		}
	}
	for _, step := range steps {
		if _, err := c.Run(ctx, step...); err != nil {
			return err
		}
	}
	return nil
}
