package verify

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"marchas/internal/config"
	"marchas/internal/git"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/scratch"
)

const (
	// awayRef, which belongs to one worktree, names the branch that it has left for the base.
	// It outlives a process that is killed there, and so does baseRef, which holds that base.
	awayRef = "refs/worktree/verify/away"
	baseRef = "refs/worktree/verify/base"
	// editedRefs keep what was edited while a checkout was at the base.
	editedRefs = "refs/vx/edited-at-base"
)

// Base is the commit that a change builds on.
type Base struct {
	Name   string // as messages call it
	Commit string
}

// FindAtBase returns the checks of the change in the checkout dir. They are those
// of its base, so that a change cannot choose its own. Only a step that the base
// has nothing for is detected in the change.
func FindAtBase(ctx context.Context, dir string, base Base) (Plan, error) {
	files := ReadCommit(ctx, git.Client{Dir: dir}, base.Commit)
	source, _ := files.Read(config.ProjectFile)
	project, problems := config.ParseProject(base.Name+":"+config.ProjectFile, []byte(source))
	found, err := plan(project.Verify, problems, place{withVenv{files, Folder(dir)}, "."}, place{Folder(dir), "."})
	switch {
	case files.Err != nil:
		return Plan{}, files.Err
	case err != nil:
		return Plan{}, hint.Add(err, "the checks are read from %s, so mend the file there and commit it", base.Name)
	}
	return found, nil
}

// withVenv adds to a commit the virtual environment of the checkout, which no commit has.
type withVenv struct {
	Files
	checkout Folder
}

func (w withVenv) Read(name string) (string, bool) {
	if folder, _, _ := strings.Cut(name, "/"); slices.Contains(venvFolders(), folder) {
		return w.checkout.Read(name)
	}
	return w.Files.Read(name)
}

// AgainstBase runs a job on the change in a clean checkout, and returns the named
// failures that the base has too. Any other failure is returned as a [*Failure].
//
// The base is measured only if needed, and in the same folder: elsewhere it would
// lack the installed dependencies, or find the change's code through them. The
// checkout is detached for that time. After a kill, [Recover] brings it back.
func AgainstBase(ctx context.Context, job Job, base Base) (known []string, err error) {
	isUnnamed := func(r Result) bool { return r.Failure != nil && !r.Named }
	after, err := measure(ctx, job, everyCommand, isUnnamed)
	red := after.Red()
	if err != nil || red == nil {
		return nil, err
	}
	if last := after[len(after)-1]; isUnnamed(last) {
		return nil, last.Failure
	}
	job.Commands = red
	before, err := measureBase(ctx, job, base)
	if why, ok := errors.AsType[notMeasured](err); ok {
		return nil, hint.Add(after.Of(red[0]).Failure, "%s may fail too, but was not tried: %s", base.Name, why)
	} else if err != nil {
		return nil, err
	}
	// Tests that have gone are no failure here: a change may remove them, and is reviewed.
	c := Compare(before, after)
	if c.Failure != nil {
		return c.Known, c.Failure
	}
	return c.Known, nil
}

// notMeasured says why the base's results would mean nothing, or can't be had safely.
type notMeasured string

func (why notMeasured) Error() string { return string(why) }

func measureBase(ctx context.Context, job Job, base Base) (results Results, err error) {
	client := git.Client{Dir: job.Dir}
	branch, err := mayLeave(ctx, client, base)
	if err != nil {
		return nil, err
	}
	// Python knows a source by its size and the second of its last change, which two checkouts can share.
	bytecode, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer bytecode.Remove()
	job.Env = append(slices.Clip(job.Env), "PYTHONPYCACHEPREFIX="+bytecode.Path)
	if starting := job.Starting; starting != nil {
		job.Starting = func(command string) { starting(command + " (on " + base.Name + ", to compare)") }
	}

	defer func() {
		if stuck := Recover(context.WithoutCancel(ctx), job.Dir); stuck != nil {
			results, err = nil, stuck
		}
	}()
	for _, args := range [][]string{{"update-ref", baseRef, base.Commit}, {"symbolic-ref", awayRef, git.Heads + branch}} {
		if _, err := client.Run(ctx, args...); err != nil {
			return nil, err
		}
	}
	if err := switchTo(ctx, client, "--detach", base.Commit); err != nil {
		return nil, notMeasured(err.Error())
	}
	return Measure(ctx, job)
}

// mayLeave returns the branch of a checkout in which the base can be measured.
func mayLeave(ctx context.Context, client git.Client, base Base) (branch string, err error) {
	if branch, err = client.CurrentBranch(ctx); err != nil {
		return "", err
	}
	edited, err := editedFiles(ctx, client)
	switch {
	case err != nil:
		return "", err
	case branch == "":
		return "", notMeasured("the checkout is on no branch")
	case len(edited) > 0:
		return "", notMeasured(edited[0] + " has uncommitted changes")
	}
	raw, err := client.Feed(ctx, "", "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", base.Commit, "HEAD")
	fields := strings.Split(raw, "\x00")
	for i := 1; i < len(fields); i += 2 {
		if isSubmodule := strings.HasPrefix(fields[i-1], ":160000 "); isSubmodule || pinsInstalled(fields[i]) {
			return "", notMeasured(fields[i] + " has changed, so what is installed here is not what it uses")
		}
	}
	return branch, err
}

// pinsInstalled reports whether a file lists dependencies that are installed by hand.
// Go, Cargo and uv fetch those of whichever commit is checked out.
func pinsInstalled(name string) bool {
	locks := []string{"package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "poetry.lock", "pdm.lock", "Pipfile.lock"}
	isRequirements := strings.Contains(name, "requirements") && path.Ext(name) == ".txt"
	return isRequirements || slices.Contains(locks, path.Base(name))
}

// Recover puts a checkout back on its branch if [AgainstBase] was killed while it
// was at the base. Edits to tracked files since then are saved under refs/vx/edited-at-base.
func Recover(ctx context.Context, dir string) error {
	client := git.Client{Dir: dir}
	away, err := client.Run(ctx, "symbolic-ref", "--quiet", awayRef)
	if err != nil {
		return ctx.Err() // there is no such ref, or no checkout, which the caller will find out
	}
	branch := strings.TrimPrefix(away, git.Heads)
	if err := leaveBase(ctx, client, branch); err != nil {
		return hint.Add(fmt.Errorf("%s was checked out at its base to run the checks, and is still there: %w", dir, err), "run git switch %s in it", branch)
	}
	if _, err := client.Run(ctx, "symbolic-ref", "--delete", awayRef); err != nil {
		return err
	}
	_, err = client.Run(ctx, "update-ref", "-d", baseRef)
	return err
}

func leaveBase(ctx context.Context, client git.Client, branch string) error {
	state, err := client.Run(ctx, "rev-parse", baseRef, "HEAD", "--symbolic-full-name", "HEAD")
	if err != nil {
		return err
	}
	if lines := strings.Fields(state); lines[0] != lines[1] || lines[2] != "HEAD" {
		return nil // it never left, or somebody has moved it since
	}
	edited, err := editedFiles(ctx, client)
	if err != nil {
		return err
	}
	if len(edited) == 0 && switchTo(ctx, client, branch) == nil {
		return nil
	}
	// Most likely the checks wrote these, but it may have been a person.
	if _, err := client.Backup(ctx, editedRefs, branch, "edits made while the base was checked out"); err != nil {
		return err
	}
	return switchTo(ctx, client, "--force", branch)
}

// switchTo runs no hook, since a post-checkout hook may install things.
func switchTo(ctx context.Context, client git.Client, target ...string) error {
	command := []string{"-c", "core.hooksPath=/dev/null", "switch", "--quiet", "--no-guess", "--no-overwrite-ignore", "--no-recurse-submodules"}
	_, err := client.Uninterruptible().Run(ctx, append(command, target...)...)
	return err
}

func editedFiles(ctx context.Context, client git.Client) (names []string, err error) {
	changes, err := client.AllChanges(ctx)
	for _, change := range changes {
		if change.Code != "??" {
			names = append(names, change.Path)
		}
	}
	return names, err
}
