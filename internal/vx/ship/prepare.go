package ship

import (
	"context"
	"fmt"
	"strings"
	"time"

	"marchas/internal/config"
	"marchas/internal/git"
	"marchas/internal/host"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
	"marchas/internal/vx/github"
	"marchas/internal/vx/ship/headless"
	"marchas/internal/vx/task"
)

// foreseeLimit bounds [Foresee], which holds up the start of a run.
const foreseeLimit = 20 * time.Second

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
	if err := s.findAgents(ctx); err != nil {
		return err
	}
	s.readRequests(ctx)
	return nil
}

func (s *shipment) announce(context.Context) error {
	s.out.Progress("shipping %s to %s of %s: %s, %s", s.task.ID, s.task.Base, s.hub.Repo, text.Count(len(s.commits), "commit"), text.Count(len(s.files), "file"))
	return nil
}

// findAgents reads the user's config, and finds the task's host.
func (s *shipment) findAgents(ctx context.Context) (err error) {
	user, problems := config.LoadUser()
	for _, problem := range problems {
		s.out.Warn("%s", problem)
	}
	s.settings = user.Ship
	if s.fixer, err = headless.Find(ctx, s.task.Host, s.task.Model, s.task.Effort); err != nil {
		return err
	}
	s.fixer.Warn = s.out.Warn
	chosen := s.settings.ReviewerIn(host.Named(s.task.Host))
	s.reviewer = s.fixer.With(chosen.Model, chosen.Effort)
	return nil
}

// connect also proves that gh is there and logged in, before any long step.
func (s *shipment) connect(ctx context.Context) (err error) {
	if s.remote, err = s.camp.RemoteOf(ctx, s.task.Base); err != nil {
		return err
	}
	if s.remote == "" {
		return hint.Add(fmt.Errorf("the project has no remote named origin, and %s follows no other", s.task.Base),
			"choose one with git branch --set-upstream-to REMOTE/%[1]s %[1]s, add one with git remote add origin URL, or land locally with vx land %[2]s", s.task.Base, s.task.ID)
	}
	urls, err := s.camp.RemoteURLs(ctx, s.remote)
	if err != nil {
		return err
	}
	if s.hub, err = github.New(ctx, s.remote, urls...); err != nil {
		return err
	}
	pr, err := s.openPullRequest(ctx)
	if pr != nil {
		s.open = pr.Number
	}
	return err
}

// openPullRequest returns the branch's pull request or nil, and refuses one
// that is over: gh would gladly open a second.
func (s *shipment) openPullRequest(ctx context.Context) (*github.PullRequest, error) {
	pr, err := s.hub.Find(ctx, s.task.Branch)
	switch {
	case err != nil || pr == nil || pr.State == github.Open:
		return pr, err
	case s.ofEarlierTask(ctx, pr):
		if pr.State == github.Merged {
			s.earlierHead = pr.Head
		}
		return nil, nil
	case pr.State == github.Merged:
		return nil, hint.Add(fmt.Errorf("the pull request of %s is already merged: %s", s.task.Branch, pr.URL),
			"run git pull on %s and vx strike %s; further work needs a camp with a new name", s.task.Base, s.task.ID)
	}
	return nil, hint.Add(fmt.Errorf("the pull request of %s is closed: %s", s.task.Branch, pr.URL),
		"reopen it with gh pr reopen %d, or move the work to a camp with a new name", pr.Number)
}

// ofEarlierTask recognises a pull request that is over, and was that of an earlier task with the same name.
func (s *shipment) ofEarlierTask(ctx context.Context, pr *github.PullRequest) bool {
	has := func(commit string) bool {
		found, _ := s.camp.IsAncestor(ctx, commit, "HEAD") // a commit that was never fetched is an error, and means no
		return git.IsHash(commit) && found
	}
	if s.task.PR != nil && s.task.PR.Number == pr.Number {
		return false
	}
	endedBefore := !pr.ClosedAt.IsZero() && pr.ClosedAt.Before(s.task.CreatedAt)
	return has(pr.MergeCommit) || (endedBefore && !has(pr.Head))
}

// findBase decides what the pull request will show, which depends on the base
// as the remote has it now, not as it was last fetched.
func (s *shipment) findBase(ctx context.Context, localBase, tip string) error {
	name, remote := s.task.Base, s.remote
	tips, err := s.camp.RemoteTips(ctx, remote, name, s.task.Branch)
	if err != nil {
		return hint.Add(fmt.Errorf("cannot reach %s: %w", remote, err), "check the network and your git credentials")
	}
	s.baseTip, s.remoteTip = tips[name], tips[s.task.Branch]
	if s.baseTip == "" {
		return hint.Add(fmt.Errorf("the base %s is unpushed: %s has no such branch", name, remote), "push it first with git push %s %s", remote, name)
	}
	if err := s.camp.FetchCommit(ctx, remote, name, s.baseTip); err != nil {
		return err
	}
	if s.base, err = s.camp.MergeBase(ctx, s.baseTip, tip); err != nil {
		return err
	}
	if s.base == "" && s.camp.IsShallow(ctx) {
		return hint.Add(fmt.Errorf("the clone is shallow, and lacks the commit at which %s left %s's %s", s.task.Branch, remote, name), "run git fetch --unshallow, then ship again")
	}
	if s.base == "" {
		return hint.Add(fmt.Errorf("%s shares no history with %s's %s", s.task.Branch, remote, name), "check that %s is this project's repository", remote)
	}
	fork, err := s.camp.MergeBase(ctx, localBase, tip)
	if err != nil || fork == "" || fork == s.base {
		return err
	}
	riders, err := s.camp.Commits(ctx, s.baseTip, fork)
	if err != nil || len(riders) == 0 {
		return err
	}
	return hint.Add(fmt.Errorf("%s of %s would ride along in the pull request:%s", text.Count(len(riders), "unpushed commit"), name, text.Listed(riders, git.Commit.String)),
		"push them first with git push %s %s, or leave them out with git rebase --onto %s %s in the camp", remote, name, git.Short(s.baseTip), git.Short(fork))
}

// readChecks reads [verify] from the base, so that a change cannot choose its own checks.
func (s *shipment) readChecks(ctx context.Context, localBase string) (err error) {
	s.checks, err = verify.FindAtBase(ctx, s.task.Path, verify.Base{Name: s.task.Base, Commit: localBase})
	for _, problem := range s.checks.Problems {
		s.out.Warn("%s", problem)
	}
	return err
}

// Foresee warns of what would keep a task that has yet to be worked on from being shipped.
func Foresee(ctx context.Context, out console.Console, locked *task.Locked) {
	ctx, cancel := context.WithTimeout(ctx, foreseeLimit)
	defer cancel()
	s := newShipment(out, locked, Options{})
	if err := s.foresee(ctx); err != nil {
		out.Warn("as things stand, the ship would fail: %s", strings.Join(append([]string{text.Line(err.Error())}, hint.All(err)...), "; "))
	}
}

func (s *shipment) foresee(ctx context.Context) error {
	localBase, err := s.task.Tip(ctx, s.task.Base)
	if err != nil {
		return err
	}
	tip, err := s.task.Tip(ctx, s.task.Branch)
	if err != nil {
		return err
	}
	if err := s.readChecks(ctx, localBase); err != nil {
		return err
	}
	if len(s.checks.Commands()) == 0 {
		s.out.Warn("no checks were found, and a run without any is not shipped; answer its opening question with verify: COMMAND")
	}
	if err := s.connect(ctx); err != nil {
		return err
	}
	return s.findBase(ctx, localBase, tip)
}
