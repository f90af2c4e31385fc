package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"marchas/internal/git"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/vx/ship/headless"
	"marchas/internal/vx/ship/review"
	"marchas/internal/vx/task"
)

const (
	// fixingRef, which belongs to the camp's worktree, holds the commit on which
	// a fixer is at work. It outlives a ship that is killed then.
	fixingRef = "refs/worktree/vx/fixing"
	// unfinishedRefs keep the edits of fixers that did not finish.
	unfinishedRefs = "refs/vx/unfinished"

	// The subjects of a fixer's commits.
	findingsSubject = "fix: address the review's findings"
	checksSubject   = "fix: mend a failing check"
	feedbackSubject = "fix: address the pull request's checks and comments"
)

var errUnchanged = errors.New("the fixer changed nothing")

// Resolve has a fixer follow an instruction in the task's camp, such as to resolve a conflict. It commits nothing.
func Resolve(ctx context.Context, out console.Console, locked *task.Locked, instruction string, timeout time.Duration) (err error) {
	s := newShipment(out, locked, Options{Timeout: timeout})
	if s.fixer, err = headless.Find(ctx, locked.Host, locked.Model, locked.Effort); err != nil {
		return err
	}
	s.fixer.Warn = out.Warn
	return s.panel("fix", s.fixer).Resolve(ctx, s.change(), instruction)
}

func byFixer(commit git.Commit) bool {
	subject, _, _ := strings.Cut(commit.Subject, " (round ")
	return subject == findingsSubject || subject == checksSubject || subject == feedbackSubject
}

// fixRound is a fix that counts against [Options.FixRounds].
func (s *shipment) fixRound(ctx context.Context, on string, work review.Work, subject string, about []string) error {
	s.fixRounds++
	s.out.Progress("fix: round %d of %d, on %s", s.fixRounds, s.FixRounds, on)
	return s.fix(ctx, work, fmt.Sprintf("%s (round %d)", subject, s.fixRounds), about)
}

// fix runs one fixer, commits its edits with a message that lists what they are about, and aims at that commit.
func (s *shipment) fix(ctx context.Context, work review.Work, subject string, about []string) error {
	before, err := s.observe(ctx)
	if err != nil {
		return err
	}
	if _, err := s.camp.Uninterruptible().Run(ctx, "update-ref", fixingRef, s.target); err != nil {
		return err
	}
	var tip string
	if err = s.panel("fix", s.fixer).Fix(ctx, s.change(), work); err == nil {
		// The message is pushed, so it is sanitised like the pull request's text.
		tip, err = s.commitFix(ctx, strings.TrimSpace(subject+"\n\n"+s.sanitiser.List(about))+"\n", before.untracked())
	}
	tidy := context.WithoutCancel(ctx)
	if err != nil && !errors.Is(err, errUnchanged) {
		if stuck := s.setAside(tidy); stuck != nil {
			return errors.Join(err, stuck) // with the ref in place, the next ship tries again
		}
	}
	if _, unmarked := s.camp.Uninterruptible().Run(tidy, "update-ref", "-d", fixingRef); err != nil || unmarked != nil {
		return cmp.Or(err, unmarked)
	}

	reviewed := s.commits
	if err := s.aim(ctx, tip); err != nil {
		return err
	}
	for _, commit := range s.commits {
		if !slices.Contains(reviewed, commit) {
			s.fixes = append(s.fixes, commit.Hash)
			s.out.Progress("fix: committed %s", commit)
		}
	}
	return nil
}

// commitFix commits what the fixer left, on top of any commits of its own.
// untracked are the untracked files that were there before, and are not the fixer's.
func (s *shipment) commitFix(ctx context.Context, message string, untracked []string) (tip string, err error) {
	state, err := s.observe(ctx)
	if err != nil {
		return "", err
	}
	onTop, err := s.camp.IsAncestor(ctx, s.target, state.head)
	if err != nil {
		return "", err
	}
	if !onTop || state.branch != git.Heads+s.task.Branch {
		return "", hint.Add(errors.New("the fixer left the branch or rewrote its commits"), "the reviewed commit was %s; look at the camp in %s", s.target, s.task.Path)
	}
	if slices.ContainsFunc(state.changes, func(d git.Change) bool { return !slices.Contains(untracked, d.Path) }) {
		pathspecs := []string{":/"}
		for _, path := range untracked {
			pathspecs = append(pathspecs, ":(exclude,literal)"+path)
		}
		if _, err := s.camp.Uninterruptible().Feed(ctx, strings.Join(pathspecs, "\x00"), "add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
			return "", err
		}
		if _, err := s.camp.Feed(ctx, message, "-c", "i18n.commitEncoding=UTF-8", "commit", "--quiet", "--file=-"); err != nil {
			return "", err
		}
		return s.camp.CommitOf(ctx, "HEAD")
	}
	if state.head == s.target {
		return "", hint.Add(fmt.Errorf("%w, so what it was given stands", errUnchanged), "mend the change in %s, commit, and ship again", s.task.Path)
	}
	return state.head, nil
}

// recoverFromFixer clears away the edits of a fixer whose ship was killed.
func (s *shipment) recoverFromFixer(ctx context.Context) error {
	if s.task.CampIsGone() {
		return nil
	}
	began, err := s.camp.CommitOf(ctx, fixingRef)
	if err != nil || began == "" {
		return err
	}
	// Once the task has moved on, what is uncommitted is somebody else's.
	state, err := s.observe(ctx)
	if err == nil && s.task.Status != task.Running && state.head == began && state.branch == git.Heads+s.task.Branch {
		err = s.setAside(ctx)
	}
	if err == nil {
		_, err = s.camp.Uninterruptible().Run(ctx, "update-ref", "-d", fixingRef)
	}
	return err
}

// setAside moves the camp's uncommitted changes to a ref that it names.
func (s *shipment) setAside(ctx context.Context) error {
	if changes, err := s.camp.Changes(ctx); err != nil || len(changes) == 0 {
		return err
	}
	ref, err := s.camp.Backup(ctx, unfinishedRefs, s.task.ID, "edits of a fixer that did not finish")
	if err != nil {
		return err
	}
	s.out.Warn("a fixer did not finish, so the camp's uncommitted changes are moved to %s; git stash apply %s brings them back", ref, ref)
	return s.camp.DiscardChanges(ctx)
}
