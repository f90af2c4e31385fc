// Package ship takes a task through lint, tests, a review and a docs check to
// a pull request. Start with [Run].
//
// # Promises
//
// Nothing is pushed until every step has passed, and then only the commit that
// was reviewed. A ship keeps no memory of its steps: running it again repeats
// them all, and completes one that was cut off at any point.
package ship

import (
	"context"
	"errors"
	"fmt"
	"time"

	"marchas/internal/git"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/verify"
	"marchas/internal/vx/github"
	"marchas/internal/vx/ship/headless"
	"marchas/internal/vx/ship/prtext"
	"marchas/internal/vx/ship/review"
	"marchas/internal/vx/task"
)

// Options are a person's choices for one ship.
type Options struct {
	// FixRounds is how often a fixer may try; 0 means never.
	FixRounds int
	// Timeout bounds each reviewer and fixer.
	Timeout time.Duration
	// Title and Body, if set, replace the reviewer's title and What.
	Title, Body string
}

// shipment is one run of the pipeline.
type shipment struct {
	Options
	out       console.Console
	task      *task.Locked
	camp      git.Client
	sanitiser *prtext.Sanitiser

	// Found before the first step.
	hub       *github.Client
	agent     headless.Agent
	checks    verify.Plan
	base      string // where the branch leaves origin's base
	originTip string // of the task's branch, if origin has it
	// earlierHead is where the merged pull request of an earlier task of this name left the branch.
	earlierHead string

	// The commit under review, which each fix round moves on.
	target  string
	commits []git.Commit
	files   []git.FileDiff
	fixes   []string

	// What the steps found.
	lint, tests, docs  string
	reviews, fixRounds int
	verdict            review.Verdict
	pushBegun          bool
}

// Run ships a task. Findings and the pull request's URL go to env's stdout.
func Run(ctx context.Context, out console.Console, locked *task.Locked, options Options) error {
	s := &shipment{Options: options, out: out, task: locked, camp: git.Client{Dir: locked.Path}}
	s.sanitiser = prtext.NewSanitiser(paths.Home(), append(s.amendments(), locked.Prompt)...)
	for _, stage := range []func(context.Context) error{s.prepare, s.verify, s.reviewAndFix, s.checkDocs, s.publish} {
		err := stage(ctx)
		switch {
		case err == nil:
		case ctx.Err() != nil && s.pushBegun:
			return hint.Add(errors.New("interrupted while publishing"), "vx ship %s completes it", locked.ID)
		case ctx.Err() != nil:
			return errors.New("interrupted; nothing was pushed")
		default:
			return err
		}
	}
	return nil
}

// failed words the failure of a step.
func failed(step string, err error) error {
	return fmt.Errorf("%s failed, so nothing was pushed: %w", step, err)
}

func (s *shipment) amendments() []string {
	var texts []string
	for _, amendment := range s.task.Amendments {
		texts = append(texts, amendment.Text)
	}
	return texts
}

// aim makes commit the one under review.
func (s *shipment) aim(ctx context.Context, commit string) (err error) {
	s.target = commit
	if s.commits, err = s.camp.Commits(ctx, s.base, commit); err != nil {
		return err
	}
	if s.files, err = s.camp.Diff(ctx, s.base, commit); err != nil || len(s.files) > 0 {
		return err
	}
	return hint.Add(fmt.Errorf("there is nothing to ship: %s changes no file of origin's %s", s.task.Branch, s.task.Base),
		"commit the work in %s, or clear the camp with vx strike %s", s.task.Path, s.task.ID)
}
