package camp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/git"
	"marchas/internal/git/checkout"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
	"marchas/internal/vx/task"
)

// A landing is a fast-forward of a checkout. It is on record while git works, because git leaves
// half a checkout when the disk fills up, and only this tells those files from the person's changes.
type landing struct {
	Dir  string `json:"dir"`
	From string `json:"from"`
	To   string `json:"to"`
	Camp string `json:"camp"`
	// Existing are the files that To adds and that were there already. They are never the landing's.
	Existing []string `json:"existing,omitempty"`
}

func landingFile(p *task.Project) store.File[landing] {
	return store.File[landing]{Path: p.State("landing.json"), Version: 1}
}

// run moves the checkout, which must have no tracked changes, or else leaves it as it was.
// The caller holds the project's checkouts.
func (l landing) run(ctx context.Context, t *task.Locked, out console.Console) error {
	receiver := git.Client{Dir: l.Dir}
	added, err := receiver.Differing(ctx, l.From, l.To, "A")
	if err != nil {
		return err
	}
	l.Existing = slices.DeleteFunc(added, func(name string) bool { return paths.Missing(filepath.Join(l.Dir, name)) })
	if err := landingFile(t.Project).Save(l); err != nil {
		return task.Unwritable(err)
	}
	worktree, _ := checkout.Find(l.Dir)
	indexLock := filepath.Join(worktree.GitDir, "index.lock")
	wasUnlocked := paths.Missing(indexLock)
	_, err = receiver.Uninterruptible().Run(ctx, "merge", "--quiet", "--ff-only", "--no-squash", "--no-overwrite-ignore", "--no-autostash", l.To)
	if failure, ok := errors.AsType[*git.Error](err); ok && strings.Contains(failure.Stderr, "untracked") { // git has touched nothing
		_ = landingFile(t.Project).Remove() // a record that stays finds nothing to put back
		return l.inTheWay(ctx, t, failure.Stderr)
	}
	if killed := git.ExitCode(err) < 0; killed && wasUnlocked { // as by a limit on the size of files, or for want of memory
		_ = os.Remove(indexLock)
	}
	if stuck := finishLanding(context.WithoutCancel(ctx), t.Project, out); stuck != nil {
		return errors.Join(err, stuck)
	}
	if err != nil {
		return hint.Add(fmt.Errorf("%s did not land, and %s is as it was: %w", t.ID, l.Dir, err),
			"if git could not write, the disk may be full: free some space; then land again")
	}
	return nil
}

// inTheWay words git's refusal to overwrite files, which calls ignored ones untracked too.
func (l landing) inTheWay(ctx context.Context, t *task.Locked, complaint string) error {
	var files []string
	for line := range strings.SplitSeq(complaint, "\n") {
		if name, ok := strings.CutPrefix(line, "\t"); ok {
			files = append(files, name)
		}
	}
	kind, list := "untracked", " "+complaint
	if len(files) > 0 {
		list = "\n  " + strings.Join(files, "\n  ")
		if ignored, _ := (git.Client{Dir: l.Dir}).Ask(ctx, "check-ignore", "--quiet", "--", files[0]); ignored {
			kind = "ignored"
		}
	}
	return hint.Add(fmt.Errorf("landing %s would overwrite %s files in %s:%s", t.ID, kind, l.Dir, list),
		"move them away, or stop tracking them on %s", t.Branch)
}

// recoverLanding deals with a landing that was killed, perhaps together with its git.
func recoverLanding(ctx context.Context, p *task.Project, out console.Console) error {
	if l, none := landingFile(p).Load(); none == nil {
		if _, err := unlockIndex(ctx, l.Dir); err != nil {
			return err
		}
	}
	return finishLanding(ctx, p, out)
}

// finishLanding tidies up after the landing on record, if there is one. If that moved the
// checkout, its submodules follow. If it did not, the files that it wrote are put back.
func finishLanding(ctx context.Context, p *task.Project, out console.Console) error {
	l, err := landingFile(p).Load()
	if err != nil {
		return nil // without a record, any file that git left counts as the person's
	}
	switch head, _ := (git.Client{Dir: l.Dir}).CommitOf(ctx, "HEAD"); head {
	case l.To:
		if err := (submoduleUpdate{dir: l.Dir, from: l.From, donor: l.Camp}).run(ctx); err != nil {
			out.Warn("%v; run git submodule update --init --recursive in %s", err, l.Dir)
		}
	case l.From:
		if err := l.putBack(ctx); err != nil {
			return hint.Add(fmt.Errorf("%s holds half of a land, and can't be put back yet: %w", l.Dir, err),
				"do not commit its changes, since files may be cut short; free some space and land again, which first puts them back")
		}
	}
	return landingFile(p).Remove()
}

// putBack restores the files that git had begun to change. It leaves any that hold something else.
func (l landing) putBack(ctx context.Context) error {
	receiver := git.Client{Dir: l.Dir}.Uninterruptible()
	files, err := receiver.Names(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules", l.From, l.To, "--")
	if err != nil {
		return err
	}
	added, err := receiver.Differing(ctx, l.From, l.To, "A")
	if err != nil {
		return err
	}
	changes, err := receiver.TrackedChanges(ctx)
	if err != nil {
		return err
	}
	isNew, changed := setOf(added), map[string]bool{}
	for _, change := range changes {
		changed[change.Path] = true
	}
	var unstage, restore []string
	for _, name := range files {
		touched := isNew[name] || changed[name]
		if !touched || slices.Contains(l.Existing, name) || !l.wrote(ctx, name) {
			continue
		}
		removeFile(l.Dir, name) // first, since it makes the room that the rest needs
		if !isNew[name] {
			restore = append(restore, name)
		} else if changed[name] {
			unstage = append(unstage, name)
		}
	}
	if err := onPaths(ctx, receiver, unstage, "restore", "--staged"); err != nil {
		return err
	}
	return onPaths(ctx, receiver, restore, "restore", "--source=HEAD", "--staged", "--worktree")
}

// wrote reports whether all that is at name is the landing's: nothing, or the start of the new version.
func (l landing) wrote(ctx context.Context, name string) bool {
	path := filepath.Join(l.Dir, name)
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() { // a folder is only ever removed when it is empty
		return true
	}
	var content string
	if info.Mode().IsRegular() {
		var data []byte
		data, err = os.ReadFile(path)
		content = string(data)
	} else {
		content, err = os.Readlink(path)
	}
	landed, missing := git.Client{Dir: l.Dir}.Feed(ctx, "", "cat-file", "--filters", l.To+":"+name)
	return err == nil && missing == nil && strings.HasPrefix(landed, content)
}

// removeFile removes a file of a checkout, and the folders that this leaves empty.
func removeFile(dir, name string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer func() { _ = root.Close() }()
	for name != "." && root.Remove(name) == nil {
		name = filepath.Dir(name)
	}
}

// onPaths runs a git command, without hooks, on exactly these paths. With none it does nothing.
func onPaths(ctx context.Context, c git.Client, names []string, command ...string) error {
	if len(names) == 0 {
		return nil
	}
	args := slices.Concat(withoutHooks("--literal-pathspecs"), command, []string{"--pathspec-from-file=-", "--pathspec-file-nul"})
	_, err := c.Feed(ctx, strings.Join(names, "\x00"), args...)
	return err
}

func withoutHooks(args ...string) []string {
	return append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)
}

func setOf(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		set[name] = true
	}
	return set
}
