package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"marchas/internal/git"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/github"
	"marchas/internal/vx/ship/review"
	"marchas/internal/vx/task"
)

// What one session is given of a pull request, in bytes. Others wrote all of it.
const (
	logLimit      = 12 << 10
	mostLogs      = 6
	commentLimit  = 4 << 10
	commentsLimit = 40 << 10
)

// errNothingToFix ends a [Fix] that has found nothing wrong.
var errNothingToFix = errors.New("nothing to fix")

// Fix takes the failing checks and the open review comments of a task's pull request to a
// fixer, and then ships through every step. It writes nothing to GitHub that a ship would not.
func Fix(ctx context.Context, out console.Console, locked *task.Locked, options Options) error {
	if locked.PR == nil {
		return hint.Add(fmt.Errorf("task %s has no pull request, so there are no checks or comments to act on", locked.ID),
			"vx ship %s --fix opens one, and takes what fails here to a fixer", locked.ID)
	}
	s := newShipment(out, locked, options)
	err := s.run(ctx, s.prepare, s.fixFeedback, s.announce, s.verifyAndReview, s.checkDocs, s.publish)
	if errors.Is(err, errNothingToFix) {
		return nil
	}
	return err
}

// fixFeedback has a fixer mend what GitHub holds against the pull request.
func (s *shipment) fixFeedback(ctx context.Context) error {
	pr, err := s.hub.ViewWithReports(ctx, cmp.Or(s.open, s.task.PR.Number))
	if err != nil {
		return err
	}
	if err := s.checkNobodyPushed(ctx, pr); err != nil {
		return err
	}
	work := review.Work{PushedAt: pr.Head}
	if work.Comments, err = s.openComments(ctx, pr); err != nil {
		return err
	}
	if work.Failures, err = s.failingChecks(ctx, pr); err != nil {
		return err
	}
	// An earlier vx fix may have been cut off after its commit, or after its push.
	unshipped := s.target != pr.Head || s.task.Pushing != ""
	if len(work.Comments)+len(work.Failures) == 0 {
		s.out.Printf("nothing to fix: %s has no failing check and no open comment to act on\n", text.Line(pr.URL))
		if pending := pr.Pending(); len(pending) > 0 {
			s.out.Progress("still waiting for %s; vx land %s --wait stops at the first that fails", text.Count(len(pending), "check"), s.task.ID)
		}
		if unshipped {
			s.out.Progress("the camp has work that the pull request lacks; vx ship %s publishes it", s.task.ID)
		}
		return errNothingToFix
	}

	var about []string
	for _, failure := range work.Failures {
		about = append(about, "the check "+failure.Check)
	}
	for _, comment := range work.Comments {
		about = append(about, "a comment on "+cmp.Or(comment.Place, "the change"))
	}
	s.out.Progress("fix: %s and %s of pull request #%d", text.Count(len(work.Failures), "failing check"), text.Count(len(work.Comments), "comment"), pr.Number)
	err = s.fix(ctx, work, feedbackSubject, slices.Compact(about))
	if errors.Is(err, errUnchanged) && unshipped {
		s.out.Progress("fix: the fixer changed nothing more, so the camp is shipped as it is")
		return nil
	}
	if errors.Is(err, errUnchanged) && len(work.Failures) > 0 {
		err = hint.Add(err, "if the check failed by chance, run it again at %s/checks", pr.URL)
	}
	if err != nil {
		return failed("the fix", err)
	}
	return nil
}

// checkNobodyPushed refuses early what the push would refuse after the fixer and the review.
func (s *shipment) checkNobodyPushed(ctx context.Context, pr github.PullRequest) error {
	if pr.Head == s.task.LastPushedSHA || pr.Head == s.task.Pushing {
		return nil
	}
	if has, _ := s.camp.IsAncestor(ctx, pr.Head, s.target); has { // a commit that was never fetched is an error, and means no
		return nil
	}
	return hint.Add(fmt.Errorf("pull request #%d is at %s, which vx did not push and the camp does not have", pr.Number, git.Short(pr.Head)),
		"look at those commits, bring them in with git pull %s %s in %s, and run vx fix again", s.remote, s.task.Branch, s.task.Path)
}

func (s *shipment) failingChecks(ctx context.Context, pr github.PullRequest) ([]review.Failure, error) {
	failing := pr.FailingChecks()
	if pr.ChecksHidden && (len(failing) > 0 || len(pr.Checks) == 0) {
		return nil, hint.Add(fmt.Errorf("the checks of pull request #%d are not known to be green, and gh's token may not read them", pr.Number), github.HiddenChecksHint)
	}
	// A matrix cancels its other jobs when one fails, and their logs say only that.
	cancelled := func(c github.Check) bool { return c.Outcome() == "cancelled" }
	if causes := slices.DeleteFunc(slices.Clone(failing), cancelled); len(causes) > 0 {
		failing = causes
	}
	if len(failing) > mostLogs {
		s.out.Warn("%d checks fail, and the fixer gets the first %d", len(failing), mostLogs)
		failing = failing[:mostLogs]
	}
	var failures []review.Failure
	for _, check := range failing {
		log, err := s.hub.Log(ctx, check, logLimit)
		if _, passing := errors.AsType[github.Unavailable](err); passing || ctx.Err() != nil {
			return nil, cmp.Or(err, ctx.Err())
		} else if err != nil {
			s.out.Warn("the log of %s can't be read, so the fixer gets only its name: %s", check.Title(), strings.Join(append([]string{err.Error()}, hint.All(err)...), "; "))
		}
		failures = append(failures, review.Failure{Check: check.Title(), Output: cmp.Or(log, "(it ended in "+check.Outcome()+", and there is no log)")})
	}
	return failures, nil
}

// openComments returns the unresolved comments that may be acted on, and says whose are not.
func (s *shipment) openComments(ctx context.Context, pr github.PullRequest) ([]review.Comment, error) {
	all, err := s.hub.Comments(ctx, pr.Number)
	if err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(all, func(c github.Comment) bool { return c.Resolved })
	var strangers []string
	for _, comment := range open {
		if !comment.Trusted(s.settings.TrustedAuthors) {
			strangers = append(strangers, comment.Author)
		}
	}
	if count := len(strangers); count > 0 {
		slices.Sort(strangers)
		s.out.Progress("fix: leaving out %s by %s; only people with write access count, and the trusted_authors under [ship] in your config",
			text.Count(count, "comment"), text.Cut(strings.Join(slices.Compact(strangers), ", "), 200))
	}
	comments, tooMany := s.trusted(open)
	if tooMany > 0 {
		s.out.Warn("the fixer has no room for %s more; resolve the threads that are dealt with, then run vx fix again", text.Count(tooMany, "comment"))
	}
	return comments, nil
}

// readRequests finds what the pull request's reviewers have asked for, resolved or not. Without it, ship's own
// reviewer would hold those changes against the task's prompt, and want them removed.
func (s *shipment) readRequests(ctx context.Context) {
	if s.open == 0 || s.task.Prompt == "" {
		return
	}
	all, err := s.hub.Comments(ctx, s.open)
	if err != nil {
		s.out.Warn("the reviewer does not get the pull request's comments: %v", err)
	}
	s.requests, _ = s.trusted(all)
}

// trusted returns the comments that may be acted on and fit the limits, and how many more there are.
func (s *shipment) trusted(all []github.Comment) (comments []review.Comment, tooMany int) {
	size := 0
	for _, c := range all {
		if !c.Trusted(s.settings.TrustedAuthors) {
			continue
		}
		comment := review.Comment{
			Author: c.Author, Place: review.Finding{File: text.Cut(c.Path, 300), Line: c.Line}.Place(), Outdated: c.Outdated,
			Body: text.CutBytes(text.Plain(text.Decode([]byte(c.Body))), commentLimit),
		}
		const heading = 100
		if size += heading + len(comment.Place) + len(comment.Body); size > commentsLimit {
			tooMany++
		} else {
			comments = append(comments, comment)
		}
	}
	return comments, tooMany
}
