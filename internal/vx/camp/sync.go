package camp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/git"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
	"marchas/internal/vx/task"
)

// SyncOptions are a person's choices for one sync.
type SyncOptions struct {
	// Merge merges the base into the branch. Otherwise the branch is rebased.
	Merge bool
	// Fix, if set, has a fixer edit the camp's files as an instruction says.
	Fix func(ctx context.Context, instruction string) error
}

// A syncer brings one camp up to date. What it has begun is in the task's Syncing.
type syncer struct {
	*task.Locked
	SyncOptions
	camp git.Client
	out  console.Console
}

// Sync brings the task's branch up to date with its local base. If that fails, the camp is as it was.
func Sync(ctx context.Context, t *task.Locked, options SyncOptions, out console.Console) error {
	camp := git.Client{Dir: t.Path}.Uninterruptible().With("GIT_EDITOR=true")
	s := &syncer{Locked: t, SyncOptions: options, camp: camp, out: out}
	if err := s.checkNobodyWorks(); err != nil {
		return err
	}
	if err := s.recover(ctx); err != nil {
		return err
	}
	if s.isMerged(ctx) { // replaying commits onto their own squash would conflict
		out.Printf("%s is left as it is: %s has its work already, so vx strike %[1]s clears the camp\n", t.ID, text.Line(t.Base))
		return nil
	}
	plan, err := s.plan(ctx)
	if err != nil {
		return err
	}
	defer s.noteUpstream(ctx)
	if plan == nil {
		out.Printf("%s is up to date with %s\n", t.ID, text.Line(t.Base))
		if t.Status == task.Shipped { // its pull request may be behind all the same
			out.Progress("that is the local %s, and sync never fetches; git pull on it brings what GitHub has", t.Base)
		}
		return nil
	}
	t.Syncing = plan
	if err := t.SaveQuietly(); err != nil {
		return err
	}
	if err := s.combine(ctx); err != nil {
		return s.giveUp(ctx, err)
	}
	return s.finish(ctx)
}

// checkNobodyWorks refuses to move the files under an agent, unless it is that agent who asks.
func (s *syncer) checkNobodyWorks() error {
	if paths.Within(task.RealPath("."), s.Path) {
		return nil
	}
	for _, session := range task.Present() {
		// Without its process, a session that was killed would seem to work for a day.
		if session.Path == s.Path && session.PID > 0 && session.Activity == task.Working {
			return hint.Add(fmt.Errorf("the agent of %s is at work in its camp", s.ID), "sync when vx status shows it idle, or run vx sync inside the camp to go ahead now")
		}
	}
	return nil
}

// isMerged recognises a shipped task whose pull request has come back with a git pull.
func (s *syncer) isMerged(ctx context.Context) bool {
	if s.Status != task.Shipped {
		return false
	}
	has, _ := s.Git().HasContent(ctx, git.Heads+s.Base, git.Heads+s.Branch) // in doubt, the sync goes ahead
	return has
}

// plan makes every refusal. It returns nil if the branch has all of the base.
func (s *syncer) plan(ctx context.Context) (*task.Syncing, error) {
	if err := s.CheckOnBranch(ctx); err != nil {
		return nil, err
	}
	from, err := s.Tip(ctx, s.Branch)
	if err != nil {
		return nil, err
	}
	onto, err := s.Tip(ctx, s.Base)
	if err != nil {
		return nil, err
	}
	fork, err := s.camp.MergeBase(ctx, from, onto)
	if err != nil || fork == onto {
		return nil, err
	}
	if fork == "" {
		return nil, hintIfShallow(ctx, s.Locked, fmt.Errorf("%s shares no history with %s", s.Branch, s.Base))
	}
	changes, err := s.camp.AllChanges(ctx)
	if err != nil {
		return nil, err
	}
	plan := &task.Syncing{From: from, Onto: onto}
	var edits []git.Change
	for _, change := range changes {
		if change.Code == untrackedCode {
			plan.Untracked = append(plan.Untracked, change.Path)
		} else {
			edits = append(edits, change)
		}
	}
	if len(edits) > 0 {
		return nil, s.Dirty(edits)
	}
	return plan, s.checkNothingInTheWay(ctx, plan, fork)
}

// checkNothingInTheWay protects the files that the camp does not track. Git overwrites an ignored
// one without a word, even for a commit that a rebase only passes through.
func (s *syncer) checkNothingInTheWay(ctx context.Context, plan *task.Syncing, fork string) error {
	written, err := s.camp.Differing(ctx, plan.From, plan.Onto, "A")
	if s.Merge {
		written, err = s.camp.Names(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=d", fork, plan.Onto)
	} else if err == nil {
		var replayed []string
		replayed, err = s.camp.Names(ctx, "log", "-z", "--format=", "--name-only", "--no-renames", "--no-show-signature", plan.Onto+".."+plan.From, "--")
		written = append(written, replayed...)
	}
	if err != nil {
		return err
	}
	own, err := s.camp.UntrackedOrIgnored(ctx)
	if err != nil {
		return err
	}
	blocked := collisions(s.Path, own, written)
	if len(blocked) == 0 {
		return nil
	}
	return hint.Add(fmt.Errorf("syncing %s would overwrite untracked or ignored files in %s:%s", s.ID, s.Path, text.Listed(blocked, text.Line)),
		"move them away, sync, and move them back")
}

// collisions returns those of a checkout's own files, and folders ending in a slash, that writing these files destroys.
func collisions(dir string, own, written []string) []string {
	files, folders := setOf(written), map[string]bool{}
	for _, name := range written {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	var blocked []string
	for _, entry := range own {
		name, isFolder := strings.CutSuffix(entry, "/")
		for above := name; above != "."; above = path.Dir(above) {
			if files[above] { // it, or a folder that holds it, becomes a file
				blocked = append(blocked, entry)
			}
		}
		if folders[name] && !isFolder {
			blocked = append(blocked, entry)
		} else if folders[name] {
			for file := range files {
				if strings.HasPrefix(file, entry) && !paths.Missing(filepath.Join(dir, file)) {
					blocked = append(blocked, file)
				}
			}
		}
	}
	slices.Sort(blocked)
	return slices.Compact(blocked)
}

// combine rebases or merges, and hands each conflict to the fixer if there is one.
func (s *syncer) combine(ctx context.Context) error {
	args := []string{"rebase", "--quiet", "--merge", "--no-autostash", "--no-autosquash", "--no-update-refs", "--no-fork-point", s.Syncing.Onto}
	if s.Merge {
		message := fmt.Sprintf("Merge branch '%s' into %s", s.Base, s.Branch)
		args = []string{"merge", "--quiet", "--ff", "--commit", "--no-squash", "--no-edit", "--no-autostash", "-m", message, s.Syncing.Onto}
	}
	stopped := s.step(ctx, args...)
	for s.paused() != "" {
		conflicts, err := s.conflicts(ctx)
		switch {
		case err != nil:
			return err
		case len(conflicts) == 0: // a hook or a signature failed
			return cmp.Or(stopped, errors.New("git stopped halfway"))
		case s.Fix == nil:
			return s.conflictError(ctx, conflicts)
		}
		if err := s.resolve(ctx, conflicts); err != nil {
			return err
		}
		if stopped = nil; s.paused() == "rebase" {
			stopped = s.step(ctx, "rebase", "--continue")
		}
	}
	return stopped
}

// step runs git without rerere, which would remember a resolution that the checks then refuse.
func (s *syncer) step(ctx context.Context, args ...string) error {
	_, err := s.camp.Run(ctx, append([]string{"-c", "rerere.enabled=false"}, args...)...)
	return err
}

func (s *syncer) paused() string {
	worktree, _ := worktreeOf(s.Project, s.Path)
	if worktree.GitDir == "" {
		return ""
	}
	return git.Paused(worktree.GitDir)
}

// finish checks a fixer's work, and records the branch's new tip.
func (s *syncer) finish(ctx context.Context) error {
	plan := s.Syncing
	tip, err := s.camp.CommitOf(ctx, "HEAD")
	if err != nil {
		return err
	}
	s.moveSubmodules(ctx, plan.From)
	if plan.Fixed {
		plan.Result = tip
		if err := s.SaveQuietly(); err != nil {
			return s.giveUp(ctx, err)
		}
		if err := runChecks(ctx, s.Locked, plan.Onto, s.out); err != nil {
			return s.giveUp(ctx, hint.Add(fmt.Errorf("the fixer's resolution does not pass: %w", err), "%s", s.byHand()))
		}
	}
	if s.Status == task.Done && s.DoneSHA == plan.From {
		s.DoneSHA = tip
	}
	s.Syncing = nil
	if err := s.Save(); err != nil {
		return err
	}
	s.out.Printf("synced %s with %s: %s is at %s (was %s)\n", s.ID, text.Line(s.Base), text.Line(s.Branch), git.Short(tip), git.Short(plan.From))
	if s.Status == task.Shipped {
		s.out.Progress("vx ship %s brings its pull request up to date", s.ID)
	}
	return nil
}

func (s *syncer) moveSubmodules(ctx context.Context, from string) {
	if err := (submoduleUpdate{dir: s.Path, from: from, donor: s.Project.Root}).run(ctx); err != nil {
		s.out.Warn("%v; run git submodule update --init --recursive in %s", err, s.Path)
	}
}

// noteUpstream keeps "up to date" from misleading someone who has fetched but not pulled.
func (s *syncer) noteUpstream(ctx context.Context) {
	upstream, _ := s.camp.Run(ctx, "for-each-ref", "--format=%(upstream)", git.Heads+s.Base)
	if upstream == "" {
		return
	}
	if newer, _ := s.camp.Commits(ctx, git.Heads+s.Base, upstream); len(newer) > 0 { // it fails if the upstream is gone
		s.out.Progress("%s lacks %s of %s; to get them too, run git pull on it and sync again",
			s.Base, text.Count(len(newer), "commit"), strings.TrimPrefix(upstream, "refs/remotes/"))
	}
}
