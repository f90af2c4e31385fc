package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"marchas/internal/git"
	"marchas/internal/shell"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/github"
	"marchas/internal/vx/ship/prtext"
	"marchas/internal/vx/ship/review"
	"marchas/internal/vx/task"
)

// publish pushes, then opens or refreshes the pull request.
func (s *shipment) publish(ctx context.Context) error {
	// The review took a while, in which a person may have edited or merged it.
	pr, err := s.openPullRequest(ctx)
	if err != nil {
		return err
	}
	written := s.sanitiser.Compose(s.draft())
	for _, notice := range written.Notices {
		s.out.Warn("%s", notice)
	}
	body, err := s.description(ctx, pr, written.Block)
	if err != nil {
		return err
	}
	if pr != nil && s.Draft { // before the push, which would call the reviewers of one that is ready
		if err := s.hub.SetDraft(ctx, *pr, true); err != nil {
			return failed("making it a draft", err)
		}
		pr.Draft = true
	}
	if err := s.push(ctx); err != nil {
		return err
	}

	did := "refreshed"
	if pr == nil {
		did, pr = "opened", new(github.PullRequest)
		*pr, err = s.hub.Create(ctx, s.task.Branch, s.task.Base, written.Title, body, s.Draft)
	} else if err = s.hub.Edit(ctx, *pr, written.Title, body); err == nil && s.Ready {
		err = s.hub.SetDraft(ctx, *pr, false)
		pr.Draft = false
	}
	if err != nil {
		return hint.Add(err, "the branch is pushed, but its pull request was not %s; %s completes it", did, s.again())
	}
	s.task.Status, s.task.PR = task.Shipped, &task.PullRequest{Repo: s.hub.Repo, Number: pr.Number, URL: pr.URL}
	if err := s.task.Save(); err != nil {
		return hint.Add(err, "%s is %s; vx ship %s records that", pr.URL, did, s.task.ID)
	}
	s.out.Progress("%s pull request #%d: %s", did, pr.Number, written.Title)
	s.out.Printf("%s\n", text.Line(pr.URL))
	if pr.Draft {
		s.out.Progress("%[1]s is shipped as a draft; vx ship %[1]s --ready asks for its review", s.task.ID)
	} else {
		s.out.Progress("%[1]s is shipped; vx land %[1]s --wait merges it once its checks are green", s.task.ID)
	}
	return nil
}

// again is the command that completes this ship. Without its --draft, it would open a pull request that is ready.
func (s *shipment) again() string {
	switch {
	case s.Draft:
		return "vx ship " + s.task.ID + " --draft"
	case s.Ready:
		return "vx ship " + s.task.ID + " --ready"
	}
	return "vx ship " + s.task.ID
}

// description puts block into the description of pr, or above the repository's template if there is no pr yet.
func (s *shipment) description(ctx context.Context, pr *github.PullRequest, block string) (string, error) {
	if pr != nil {
		body, err := prtext.Splice(pr.Body, block)
		return body, hint.Add(err, "shorten what was added to %s, and ship again", pr.URL)
	}
	template, err := s.template(ctx)
	if err != nil {
		return "", err
	}
	body, tooLong := prtext.WithTemplate(block, template)
	if tooLong != nil {
		s.out.Warn("the repository's pull request template is left out: %v", tooLong)
	}
	return cmp.Or(body, block), nil
}

// push notes the commit first, so that a ship killed after the push still
// knows the remote's tip for its own.
func (s *shipment) push(ctx context.Context) error {
	t := s.task
	if t.Pushing != "" && t.Pushing == s.remoteTip {
		t.LastPushedSHA = t.Pushing
	}
	t.Pushing = s.target
	if err := t.Save(); err != nil {
		return failed("recording the push", err)
	}
	s.pushBegun = true
	s.out.Progress("push: %s to %s on %s", git.Short(s.target), t.Branch, s.remote)
	err := s.camp.Push(ctx, s.remote, s.target, t.Branch, "")
	if errors.Is(err, git.ErrPushBehind) {
		err = s.rewrite(ctx)
	}
	if err != nil {
		return fmt.Errorf("the push failed: %w", err)
	}
	t.LastPushedSHA, t.Pushing = s.target, ""
	return t.Save()
}

// rewrite replaces the remote's branch only if it is at the commit that ship put there,
// or at one that is merged already.
func (s *shipment) rewrite(ctx context.Context) error {
	branch, record := s.task.Branch, cmp.Or(s.task.LastPushedSHA, s.earlierHead)
	tips, err := s.camp.RemoteTips(ctx, s.remote, branch)
	if err == nil && record != "" && tips[branch] == record {
		if err = s.camp.Push(ctx, s.remote, s.target, branch, record); err == nil {
			s.out.Printf("rewrote the PR branch %s on %s (force-with-lease) from %s to %s\n", branch, s.remote, record, s.target)
			return nil
		} else if errors.Is(err, git.ErrPushBehind) { // somebody pushed in that instant
			tips, err = s.camp.RemoteTips(ctx, s.remote, branch)
		}
	}
	if err != nil {
		return err
	}
	theirs, ours := tips[branch], "vx has no record of pushing it"
	if theirs == "" {
		return hint.Add(fmt.Errorf("%s was deleted on %s during the push", branch, s.remote), "ship again")
	}
	if record != "" {
		ours = "vx last pushed " + record
	}
	err = fmt.Errorf("%s holds %s on %s, and %s, so it will not force", s.remote, theirs, branch, ours)
	ref, spec := shell.Quote(git.Heads+branch), shell.Quote(s.target+":"+git.Heads+branch)
	err = hint.Add(err, "fetch and inspect it: git fetch %s %s && git log -p %s..%s", shell.Quote(s.remote), ref, git.Short(s.target), git.Short(theirs))
	err = hint.Add(err, "to keep those commits, merge them in the camp and ship again")
	return hint.Add(err, "to drop them: git push %s %s %s, then ship again", shell.Quote("--force-with-lease="+git.Heads+branch+":"+theirs), shell.Quote(s.remote), spec)
}

func (s *shipment) draft() prtext.Draft {
	rounds := fmt.Sprintf("review: passed, with %s risk (%s, %s)", s.verdict.Risk, text.Count(s.reviews, "review round"), text.Count(s.fixRounds, "fix round"))
	d := prtext.Draft{
		Task: s.task.ID, Title: s.Title, Body: s.Body, ProposedTitle: s.verdict.Title, ProposedWhat: s.verdict.What,
		Steps: []string{"lint: " + s.lint, "tests: " + s.tests, rounds, "docs: " + s.docs},
		Known: s.known,
		Notes: describeFindings(s.verdict.Findings), // only info is left by now
	}
	for _, commit := range s.commits {
		if !byFixer(commit) { // it would make a poor title
			d.Subjects = append(d.Subjects, commit.Subject)
		}
	}
	for _, f := range s.files {
		d.Paths, d.Insertions, d.Deletions = append(d.Paths, f.Path), d.Insertions+f.Insertions, d.Deletions+f.Deletions
	}
	return d
}

func describeFindings(findings []review.Finding) []string {
	var lines []string
	for _, f := range findings {
		if f.File == "" {
			lines = append(lines, f.Description)
		} else {
			lines = append(lines, f.Place()+": "+f.Description)
		}
	}
	return lines
}
