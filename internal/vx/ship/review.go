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
	"marchas/internal/vx/ship/headless"
	"marchas/internal/vx/ship/review"
)

// verifyAndReview checks and reviews until nothing blocks, or no further fix round may run.
func (s *shipment) verifyAndReview(ctx context.Context) error {
	for {
		if red := s.verify(ctx); red != nil {
			if err := s.fixFailure(ctx, red); err != nil {
				return err
			}
			continue
		}
		if err := s.review(ctx); err != nil {
			return failed("review", err)
		}
		if len(s.verdict.Blocking()) == 0 {
			s.out.Progress("review: passed, with %s risk", s.verdict.Risk)
			return nil
		}
		if err := s.whyNoFix(); err != nil {
			return failed("review", err)
		}
		findings := slices.DeleteFunc(slices.Clone(s.verdict.Findings), func(f review.Finding) bool { return f.Action != review.AutoFix })
		if err := s.fixRound(ctx, text.Count(len(findings), "finding"), review.Work{Findings: findings}, findingsSubject, describeFindings(findings)); err != nil {
			return failed("the fix", err)
		}
	}
}

// observeAfterChecks returns the state of the camp, provided that it still holds the target.
func (s *shipment) observeAfterChecks(ctx context.Context) (campState, error) {
	state, err := s.observe(ctx)
	if changes := state.departures(s.task.Branch, s.target); err == nil && len(changes) > 0 {
		err = hint.Add(fmt.Errorf("the camp changed during lint and tests, so they did not check %s:%s", git.Short(s.target), text.Listed(changes, text.Line)),
			"commit or undo that in %s, and ship again", s.task.Path)
	}
	return state, err
}

// review has the target judged.
func (s *shipment) review(ctx context.Context) error {
	before, err := s.observeAfterChecks(ctx)
	if err != nil {
		return err
	}
	if s.task.Prompt == "" && s.reviews == 0 {
		s.out.Progress("review: the task has no prompt, so the pass that checks the change's scope against it is skipped")
	}
	if left := before.untracked(); len(left) > 0 && s.reviews == 0 {
		s.out.Warn("lint or tests left files that are not shipped; ignore them, or the next ship will find the camp dirty:%s", text.Listed(left, text.Line))
	}

	s.reviews++
	s.out.Progress("review: round %d, by %s", s.reviews, s.reviewer)
	s.verdict, err = s.panel("review", s.reviewer).Review(ctx, s.change())
	for _, finding := range s.verdict.Findings {
		s.printFinding(finding)
	}
	after, unseen := s.observe(ctx)
	if changes := after.changesSince(before); unseen == nil && len(changes) > 0 {
		return hint.Add(fmt.Errorf("the camp changed while the reviewer ran:%s", text.Listed(changes, text.Line)),
			"nothing was undone: look at it in %s, and ship again", s.task.Path)
	}
	return cmp.Or(err, unseen)
}

// whyNoFix returns the refusal for blocking findings, unless a fixer may try.
func (s *shipment) whyNoFix() error {
	blocking := s.verdict.Blocking()
	has := func(action string) bool {
		return slices.ContainsFunc(blocking, func(f review.Finding) bool { return f.Action == action })
	}
	found := text.Count(len(blocking), "blocking finding")
	byHand := fmt.Sprintf("mend the change in %s, commit, and ship again", s.task.Path)
	switch {
	case has(review.AskUser):
		if s.FixRounds > 0 {
			found += "; there is no fix round while one is ask-user"
		}
		return hint.Add(errors.New(found), "an ask-user finding needs your decision: record it with vx decide %s ANSWER, or %s", s.task.ID, byHand)
	case !has(review.AutoFix):
		return hint.Add(errors.New(found+", none of them auto-fix"), "%s", byHand)
	case s.FixRounds == 0:
		return hint.Add(errors.New(found), "%s; or let a fixer try with vx ship %s --fix", byHand, s.task.ID)
	case s.fixRounds == s.FixRounds:
		return hint.Add(fmt.Errorf("%s left after %s, and the rounds have run out", found, text.Count(s.fixRounds, "fix round")),
			"the fixer's commits are on the branch; %s, or raise --max-rounds", byHand)
	}
	return nil
}

func (s *shipment) panel(step string, agent headless.Agent) review.Panel {
	return review.Panel{Ask: agent.Ask, Timeout: s.Timeout, Progress: func(format string, args ...any) {
		s.out.Progress(step+": "+format, args...)
	}}
}

func (s *shipment) change() review.Change {
	change := review.Change{
		Dir: s.task.Path, Branch: s.task.Branch, BaseBranch: s.task.Base, Base: s.base, Target: s.target,
		Prompt: s.task.Prompt, Amendments: s.amendments(), Requests: s.requests, Fixes: s.fixes,
	}
	for _, f := range s.files {
		change.Files = append(change.Files, review.File{Status: f.Status, Path: f.Path, OldPath: f.OldPath})
	}
	return change
}

// printFinding keeps each of the reviewer's texts to one line, so that none can
// pose as another finding or as a message of vx.
func (s *shipment) printFinding(f review.Finding) {
	style := console.Red
	switch f.Severity {
	case review.Warning:
		style = console.Yellow
	case review.Info:
		style = console.Cyan
	}
	s.out.Printf("%s %s (%s)\n  %s\n", console.Paint(s.out.Stdout, style, f.Severity), console.Paint(s.out.Stdout, console.Bold, text.Line(f.Place())), f.Action, text.Line(f.Description))
	if f.Scenario != "" {
		s.out.Printf("  scenario: %s\n", text.Line(f.Scenario))
	}
	if len(f.Siblings) > 0 {
		s.out.Printf("  also at: %s\n", text.Line(strings.Join(f.Siblings, ", ")))
	}
}
