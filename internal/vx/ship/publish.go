package ship

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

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
	body := written.Block
	if pr != nil {
		if body, err = prtext.Splice(pr.Body, written.Block); err != nil {
			return hint.Add(err, "shorten what was added to %s, and ship again", pr.URL)
		}
	}
	if err := s.push(ctx); err != nil {
		return err
	}

	did := "refreshed"
	if pr == nil {
		did, pr = "opened", new(github.PullRequest)
		*pr, err = s.hub.Create(ctx, s.task.Branch, s.task.Base, written.Title, body)
	} else {
		err = s.hub.Edit(ctx, pr.Number, written.Title, body)
	}
	if err != nil {
		return hint.Add(err, "the branch is pushed, but its pull request was not %s; vx ship %s completes it", did, s.task.ID)
	}
	s.task.Status, s.task.PR = task.Shipped, &task.PullRequest{Repo: s.hub.Repo, Number: pr.Number, URL: pr.URL}
	if err := s.task.Save(); err != nil {
		return hint.Add(err, "%s is %s; vx ship %s records that", pr.URL, did, s.task.ID)
	}
	s.out.Progress("%s pull request #%d: %s", did, pr.Number, written.Title)
	s.out.Printf("%s\n", text.Line(pr.URL))
	s.out.Progress("%s is shipped; once its checks are green, vx land %s merges it", s.task.ID, s.task.ID)
	return nil
}

// push notes the commit first, so that a ship killed after the push still
// knows origin's tip for its own.
func (s *shipment) push(ctx context.Context) error {
	t := s.task
	if t.Pushing != "" && t.Pushing == s.originTip {
		t.LastPushedSHA = t.Pushing
	}
	t.Pushing = s.target
	if err := t.Save(); err != nil {
		return failed("recording the push", err)
	}
	s.pushBegun = true
	s.out.Progress("push: %s to %s on origin", git.Short(s.target), t.Branch)
	err := s.camp.Push(ctx, s.target, t.Branch, "")
	if errors.Is(err, git.ErrPushBehind) {
		err = s.rewrite(ctx)
	}
	if err != nil {
		return fmt.Errorf("the push failed: %w", err)
	}
	t.LastPushedSHA, t.Pushing = s.target, ""
	return t.Save()
}

// rewrite replaces origin's branch only if it is at the commit that ship put there,
// or at one that is merged already.
func (s *shipment) rewrite(ctx context.Context) error {
	branch, record := s.task.Branch, cmp.Or(s.task.LastPushedSHA, s.earlierHead)
	tips, err := s.camp.OriginTips(ctx, branch)
	if err == nil && record != "" && tips[branch] == record {
		if err = s.camp.Push(ctx, s.target, branch, record); err == nil {
			s.out.Printf("rewrote the PR branch %s on origin (force-with-lease) from %s to %s\n", branch, record, s.target)
			return nil
		} else if errors.Is(err, git.ErrPushBehind) { // somebody pushed in that instant
			tips, err = s.camp.OriginTips(ctx, branch)
		}
	}
	if err != nil {
		return err
	}
	theirs, ours := tips[branch], "vx has no record of pushing it"
	if theirs == "" {
		return hint.Add(fmt.Errorf("%s was deleted on origin during the push", branch), "ship again")
	}
	if record != "" {
		ours = "vx last pushed " + record
	}
	err = fmt.Errorf("origin holds %s on %s, and %s, so it will not force", theirs, branch, ours)
	ref, spec := shell.Quote(git.Heads+branch), shell.Quote(s.target+":"+git.Heads+branch)
	err = hint.Add(err, "fetch and inspect it: git fetch origin %s && git log -p %s..%s", ref, git.Short(s.target), git.Short(theirs))
	err = hint.Add(err, "to keep those commits, merge them in the camp and ship again")
	return hint.Add(err, "to drop them: git push %s origin %s, then ship again", shell.Quote("--force-with-lease="+git.Heads+branch+":"+theirs), spec)
}

func (s *shipment) draft() prtext.Draft {
	rounds := fmt.Sprintf("review: passed, with %s risk (%s, %s)", s.verdict.Risk, text.Count(s.reviews, "review round"), text.Count(s.fixRounds, "fix round"))
	d := prtext.Draft{
		Task: s.task.ID, Title: s.Title, Body: s.Body, ProposedTitle: s.verdict.Title, ProposedWhat: s.verdict.What,
		Steps: []string{"lint: " + s.lint, "tests: " + s.tests, rounds, "docs: " + s.docs},
		Notes: describeFindings(s.verdict.Findings), // only info is left by now
	}
	for _, commit := range s.commits {
		if !strings.HasPrefix(commit.Subject, fixSubject) { // it would make a poor title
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
