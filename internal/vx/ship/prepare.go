package ship

import (
	"context"
	"errors"
	"fmt"

	"marchas/internal/git"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
	"marchas/internal/vx/github"
	"marchas/internal/vx/ship/headless"
)

// prepare makes every refusal that needs no step, the cheapest first.
func (s *shipment) prepare(ctx context.Context) error {
	if err := s.sanitiser.CheckTitle(s.Title); err != nil && s.Title != "" {
		return hint.Add(fmt.Errorf("--title is unsafe to publish: it %w", err), "reword it, or leave the title to the reviewer")
	}
	if err := s.recoverFromFixer(ctx); err != nil {
		return err
	}
	if err := s.task.Finish(ctx); err != nil {
		return err
	}
	tip, err := s.task.Inspect(ctx)
	if err != nil {
		return err
	}
	localBase, err := s.task.Tip(ctx, s.task.Base)
	if err != nil {
		return err
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	if err := s.findBase(ctx, localBase, tip); err != nil {
		return err
	}
	if err := s.aim(ctx, tip); err != nil {
		return err
	}
	if err := s.readChecks(ctx, localBase); err != nil {
		return err
	}
	if s.agent, err = headless.Find(s.task.Host, s.task.Model, s.task.Effort); err != nil {
		return err
	}
	s.agent.Warn = s.out.Warn
	s.out.Progress("shipping %s to %s of %s: %s, %s", s.task.ID, s.task.Base, s.hub.Repo, text.Count(len(s.commits), "commit"), text.Count(len(s.files), "file"))
	return nil
}

// connect also proves that gh is there and logged in, before any long step.
func (s *shipment) connect(ctx context.Context) error {
	urls, err := s.camp.OriginURLs(ctx)
	if err != nil {
		return err
	}
	if len(urls) == 0 {
		return hint.Add(errors.New("the project has no remote named origin"), "add one with git remote add origin URL, or land locally with vx land %s", s.task.ID)
	}
	if s.hub, err = github.New(ctx, urls...); err != nil {
		return err
	}
	_, err = s.openPullRequest(ctx)
	return err
}

// openPullRequest returns the branch's pull request or nil, and refuses one
// that is over: gh would gladly open a second.
func (s *shipment) openPullRequest(ctx context.Context) (*github.PullRequest, error) {
	pr, err := s.hub.Find(ctx, s.task.Branch)
	switch {
	case err != nil || pr == nil || pr.State == github.Open:
		return pr, err
	case s.mergedBeforeThisTask(ctx, pr):
		s.earlierHead = pr.Head
		return nil, nil
	case pr.State == github.Merged:
		return nil, hint.Add(fmt.Errorf("the pull request of %s is already merged: %s", s.task.Branch, pr.URL),
			"run git pull on %s and vx strike %s; further work needs a camp with a new name", s.task.Base, s.task.ID)
	}
	return nil, hint.Add(fmt.Errorf("the pull request of %s is closed: %s", s.task.Branch, pr.URL),
		"reopen it with gh pr reopen %d, or move the work to a camp with a new name", pr.Number)
}

// mergedBeforeThisTask recognises the pull request of an earlier task that had the same name.
func (s *shipment) mergedBeforeThisTask(ctx context.Context, pr *github.PullRequest) bool {
	own := s.task.PR != nil && s.task.PR.Number == pr.Number
	if own || pr.State != github.Merged || !git.IsHash(pr.MergeCommit) {
		return false
	}
	builtOnIt, _ := s.camp.IsAncestor(ctx, pr.MergeCommit, "HEAD") // a commit that was never fetched is an error, and means no
	return builtOnIt
}

// findBase decides what the pull request will show, which depends on the base
// as origin has it now, not as it was last fetched.
func (s *shipment) findBase(ctx context.Context, localBase, tip string) error {
	name := s.task.Base
	tips, err := s.camp.OriginTips(ctx, name, s.task.Branch)
	if err != nil {
		return hint.Add(fmt.Errorf("cannot reach origin: %w", err), "check the network and your git credentials")
	}
	s.originTip = tips[s.task.Branch]
	if tips[name] == "" {
		return hint.Add(fmt.Errorf("the base %s is unpushed: origin has no such branch", name), "push it first with git push origin %s", name)
	}
	if err := s.camp.FetchCommit(ctx, name, tips[name]); err != nil {
		return err
	}
	if s.base, err = s.camp.MergeBase(ctx, tips[name], tip); err != nil {
		return err
	}
	if s.base == "" && s.camp.IsShallow(ctx) {
		return hint.Add(fmt.Errorf("the clone is shallow, and lacks the commit at which %s left origin's %s", s.task.Branch, name), "run git fetch --unshallow, then ship again")
	}
	if s.base == "" {
		return hint.Add(fmt.Errorf("%s shares no history with origin's %s", s.task.Branch, name), "check that origin is this project's repository")
	}
	fork, err := s.camp.MergeBase(ctx, localBase, tip)
	if err != nil || fork == "" || fork == s.base {
		return err
	}
	riders, err := s.camp.Commits(ctx, tips[name], fork)
	if err != nil || len(riders) == 0 {
		return err
	}
	return hint.Add(fmt.Errorf("%s of %s would ride along in the pull request:%s", text.Count(len(riders), "unpushed commit"), name, text.Listed(riders, git.Commit.String)),
		"push them first with git push origin %s, or leave them out with git rebase --onto %s %s in the camp", name, git.Short(tips[name]), git.Short(fork))
}

// readChecks reads [verify] from the base, so that a change cannot choose its own checks.
func (s *shipment) readChecks(ctx context.Context, localBase string) (err error) {
	s.checks, err = verify.FindAtBase(ctx, s.task.Path, verify.Base{Name: s.task.Base, Commit: localBase})
	for _, problem := range s.checks.Problems {
		s.out.Warn("%s", problem)
	}
	return err
}
