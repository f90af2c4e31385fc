// Package ship takes a task through lint, tests, a review and a docs check to
// a pull request. Start with [Run]; [Fix] first acts on what came back from GitHub.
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

	"marchas/internal/config"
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

// DefaultTimeout is the usual [Options.Timeout].
const DefaultTimeout = 20 * time.Minute

// Options are a person's choices for one ship.
type Options struct {
	// FixRounds is how often a fixer may try; 0 means never.
	FixRounds int
	// Timeout bounds each reviewer and fixer.
	Timeout time.Duration
	// Title and Body, if set, replace the reviewer's title and What.
	Title, Body string
	// Draft makes the pull request a draft, and Ready lifts that. With neither, it stays as it is.
	Draft, Ready bool
}

// shipment is one run of the pipeline.
type shipment struct {
	Options
	out       console.Console
	task      *task.Locked
	camp      git.Client
	sanitiser *prtext.Sanitiser

	// Found before the first step.
	settings        config.Ship
	hub             *github.Client
	reviewer, fixer headless.Agent
	checks          verify.Plan
	remote          string
	baseTip         string // of the base on the remote
	base            string // where the branch leaves that
	remoteTip       string // of the task's branch, if the remote has it
	open            int    // the number of the branch's open pull request, or 0
	requests        []review.Comment
	// earlierHead is where the merged pull request of an earlier task of this name left the branch.
	earlierHead string

	// The commit under review, which each fix round moves on.
	target  string
	commits []git.Commit
	files   []git.FileDiff
	fixes   []string

	// What the steps found.
	lint, tests, docs  string
	known              []string // failures that the base has too
	reviews, fixRounds int
	verdict            review.Verdict
	pushBegun          bool
}

// Run ships a task. Findings and the pull request's URL go to stdout.
func Run(ctx context.Context, out console.Console, locked *task.Locked, options Options) error {
	s := newShipment(out, locked, options)
	return s.run(ctx, s.prepare, s.announce, s.verifyAndReview, s.checkDocs, s.publish)
}

func newShipment(out console.Console, locked *task.Locked, options Options) *shipment {
	s := &shipment{Options: options, out: out, task: locked, camp: git.Client{Dir: locked.Path}}
	s.sanitiser = prtext.NewSanitiser(paths.Home(), append(s.amendments(), locked.Prompt)...)
	return s
}

func (s *shipment) run(ctx context.Context, stages ...func(context.Context) error) error {
	for _, stage := range stages {
		err := stage(ctx)
		switch {
		case err == nil:
		case ctx.Err() != nil && s.pushBegun:
			return hint.Add(errors.New("interrupted while publishing"), "%s completes it", s.again())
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
	return hint.Add(fmt.Errorf("there is nothing to ship: %s changes no file of %s's %s", s.task.Branch, s.remote, s.task.Base),
		"commit the work in %s, or clear the camp with vx strike %s", s.task.Path, s.task.ID)
}
