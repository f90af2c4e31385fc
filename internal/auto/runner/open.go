package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

const maxCandidates = 3

type startInput struct {
	Plan       lines    `json:"plan"`
	Task       string   `json:"task"`
	Candidates []action `json:"candidates"`
	Verify     lines    `json:"verify"`
}

func (r *Runner) start(ctx context.Context, in startInput) (result Result, err error) {
	err = r.withTree(ctx, 0, func(t *tree) error {
		result, err = t.open(ctx, in)
		return err
	})
	return result, err
}

// open asks the opening question and, unless it is cancelled, starts the work.
func (t *tree) open(ctx context.Context, in startInput) (Result, error) {
	if now := clock.Now(); t.run.Stage != auto.Opening {
		return nil, errors.New("the run has started already. " + t.run.Next(now))
	} else if t.run.WrappingUp(now) {
		return nil, errors.New(t.run.Next(now))
	}
	terms, err := t.terms(in)
	if err != nil {
		return nil, err
	}
	current, err := t.git.CurrentBranch(ctx)
	if err != nil {
		return nil, err
	}
	if terms.Branch, err = t.branchFor(ctx, current, terms.Task); err != nil {
		return nil, err
	}
	checks, err := t.beginOpening(ctx, &terms)
	if err != nil {
		return nil, err
	}
	defer checks.end(ctx)
	quotaWarning := auto.QuotaWarning(t.messagesLeft(ctx, len(onThePhone(t.run))), t.run.Left(clock.Now()))
	q, answer, err := checks.askOpening(ctx, func() auto.Question {
		q := openingQuestion(&terms, in.Candidates, terms.Branch != current)
		q.Body = phone.Paragraphs(quotaWarning, q.Body)
		return q
	})
	if err != nil {
		return nil, err
	}
	result := resultOf(answer, q.Fallback)
	switch {
	case q.Stops(answer) || answer.Outcome == phone.Dismissed:
		delete(result, "fallback")
		result["ok"], result["status"], result["next"] = false, "cancelled", "The run is cancelled. Change nothing, and end your turn."
		checks.end(ctx)
		t.disarm(ctx)
		return result, ledger.Cancel(t.run)
	case answer.Outcome == phone.Outage:
		delete(result, "fallback")
		result["ok"], result["status"], result["note"] = false, "not_started", "The opening question reached nobody, so the run has not started."
		return result, nil
	case answer.Outcome == phone.Typed && auto.ConsentOf(answer.Text) == auto.Waits:
		result["ok"], result["status"] = false, "not_started"
		result["note"] = "The person held the run back, with the words in value. Change the plan if they ask for that, and call hwip_start again. Silence then cancels the run."
		return result, t.record(func(run *auto.Run, _ time.Time) { run.Held = true })
	}

	if i := slices.IndexFunc(q.Choices, func(c phone.Action) bool { return c.ID == q.Taken(answer) }); i > 0 {
		terms.Task = in.Candidates[i].label()
		if terms.Branch, err = t.branchFor(ctx, current, terms.Task); err != nil {
			return nil, err
		}
	}
	if err := checks.settle(ctx, answer, result); err != nil {
		return nil, err
	}
	if err := t.takeStock(ctx, &terms); err != nil {
		return nil, err
	}
	if terms.Branch != current {
		if _, err := t.git.Uninterruptible().Run(ctx, "checkout", "--quiet", "--no-track", "-b", terms.Branch); err != nil {
			return nil, err
		}
	}
	err = t.record(func(run *auto.Run, _ time.Time) {
		run.Stage, run.Task, run.Plan, run.Branch = auto.Working, terms.Task, terms.Plan, terms.Branch
		run.AdoptVerifier(&terms)
		run.Untracked = terms.Untracked
		if answer.Text != "" {
			run.Amend(answer.Text)
			result["note"] = "The person amended the plan: follow their words in value."
		}
	})
	if err != nil {
		return nil, err
	}
	t.arm(ctx)
	result["ok"], result["status"], result["task"], result["branch"], result["verifier"] = true, "started", terms.Task, terms.Branch, terms.Gate()
	return result, nil
}

// terms returns a copy of the run with what the model proposes.
func (t *tree) terms(in startInput) (auto.Run, error) {
	terms := *t.run
	terms.Plan = text.Cut(strings.Join(in.Plan, "\n"), 4000)
	if terms.Plan == "" {
		return terms, errors.New(`"plan" is missing: give a few short lines on what you will do`)
	}
	if len(in.Candidates) > maxCandidates || slices.ContainsFunc(in.Candidates, func(c action) bool { return c.label() == "" }) {
		return terms, fmt.Errorf(`"candidates" takes at most %d tasks, each a line of text`, maxCandidates)
	}
	terms.Task = cmp.Or(terms.Task, text.Cut(text.Line(in.Task), 1000), text.Cut(text.Line(in.Plan[0]), 100))
	if len(in.Candidates) > 0 {
		terms.Task = in.Candidates[0].label()
	}
	return terms, addProposedChecks(&terms, in.Verify)
}

// openingQuestion ends with the plan, which is the part to lose if the phone cuts the text.
func openingQuestion(terms *auto.Run, candidates []action, newBranch bool) auto.Question {
	task, branch := "Task: "+text.Cut(terms.Task, 300), terms.Branch
	if newBranch {
		branch += " (new)"
	}
	choices := []phone.Action{{ID: auto.ActStart, Label: "Start", Style: "primary"}}
	if len(candidates) > 0 {
		task, choices = "Task, one of:", nil
		for i, c := range candidates {
			task += fmt.Sprintf("\n%d. %s", i+1, text.Cut(c.label(), 150))
			choice := phone.Action{ID: fmt.Sprint(auto.ActStart, "-", i+1), Label: text.Cut(c.label(), 60)}
			if slices.ContainsFunc(choices, func(other phone.Action) bool { return other.Label == choice.Label }) || strings.EqualFold(choice.Label, "Cancel") {
				choice.Label = fmt.Sprint(i+1, ". ", choice.Label)
			}
			choices = append(choices, choice)
		}
		choices[0].ID, choices[0].Style = auto.ActStart, "primary"
	}
	fallback := auto.ActStart
	if terms.Held {
		fallback = auto.ActStop
	}
	return auto.Question{
		Title: titled(terms, "start an autonomous run?"),
		Body: fmt.Sprintf("%s\nBudget: %s\nVerifier: %s\nBranch: %s\nPlan:\n%s",
			task, auto.Span(time.Duration(terms.Minutes)*time.Minute), terms.VerifierAtStart(), branch, terms.Plan),
		Choices:     append(choices, phone.Action{ID: auto.ActStop, Label: "Cancel"}),
		Placeholder: "amend the plan",
		Fallback:    fallback,
	}
}

type unitInput struct {
	Title    string `json:"title"`
	SetAside string `json:"set_aside"`
}

func (r *Runner) unit(ctx context.Context, in unitInput) (Result, error) {
	title := text.Cut(text.Line(in.Title), 200)
	if title == "" {
		return nil, errors.New(`"title" is missing: name the unit in a few words`)
	}
	result := Result{"ok": true, "unit": title}
	return result, r.withTree(ctx, 0, func(t *tree) error {
		if err := t.run.CanOpen(clock.Now()); err != nil {
			return err
		}
		var err error
		switch u := t.run.OpenUnit(); {
		case u != nil && in.SetAside != "":
			result["ref"], err = t.revert(ctx, "given up: "+text.Cut(text.Line(in.SetAside), 300))
		case u != nil:
			var changed bool
			if changed, err = t.changed(ctx); changed && err == nil {
				err = fmt.Errorf(`the unit %q is still open; commit it with hwip_commit, or give it up by passing "set_aside" with the reason`, u.Title)
			}
		case t.run.Reverting:
			result["ref"], err = t.revert(ctx, "")
		}
		if err != nil {
			return err
		}
		return t.record(func(run *auto.Run, _ time.Time) { run.Open(title) })
	})
}
