package runner

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/verify"
)

const (
	// patience is how long the opening question waits for the first run of the verifier.
	patience = time.Minute
	// maxProposed is how many bytes of proposed commands a question can show whole.
	maxProposed = 500
)

// findVerifier fixes the checks of a run whose session started in cwd.
func findVerifier(run *auto.Run, cwd string) error {
	dir := "."
	if resolved, err := filepath.EvalSymlinks(cwd); err == nil {
		if inside, err := filepath.Rel(run.Root, resolved); err == nil && filepath.IsLocal(inside) {
			dir = filepath.ToSlash(inside)
		}
	}
	plan, err := verify.Find(verify.Folder(run.Root), dir)
	run.Verifier, run.Timeout, run.Limit = plan.Commands(), plan.Timeout, plan.Limit(0)
	return err
}

// addProposedChecks adds the commands that the model proposes to the terms of the opening question.
func addProposedChecks(terms *auto.Run, proposed []string) error {
	if err := checkProposed(terms, proposed); err != nil {
		return err
	}
	added := missingFrom(terms.Verifier, proposed)
	if len(added) > 0 {
		terms.Verifier = slices.Concat(terms.Verifier, added)
		terms.VerifierNotes = []string{"Added by the agent, and not run before you answer: " + strings.Join(added, "; ")}
	}
	return nil
}

// checkProposed refuses new checks that would need a tap, or that a question can't show.
func checkProposed(run *auto.Run, proposed []string) error {
	added := missingFrom(run.Verifier, proposed)
	for _, command := range added {
		if err := harmless(run, command); err != nil {
			return err
		}
	}
	if len(strings.Join(added, "; ")) > maxProposed {
		return fmt.Errorf(`"verify" is too long for a question to show; keep it under %d bytes`, maxProposed)
	}
	return nil
}

// missingFrom returns the commands that list lacks, each once.
func missingFrom(list, commands []string) (missing []string) {
	for _, command := range commands {
		if !slices.Contains(list, command) && !slices.Contains(missing, command) {
			missing = append(missing, command)
		}
	}
	return missing
}

// opening is the verifier's part of the opening question. It runs the project's
// checks first, and while the question is out if they are slow.
type opening struct {
	*tree
	terms *auto.Run
	first *measurement
	// askBy is when the question goes out even if the checks still run.
	askBy time.Time
	// shown are the results that the question had; nil if they were late.
	shown    verify.Results
	leaveOut bool // the person tapped the button that leaves out what can't pass
}

// beginOpening starts the first run of the verifier. Call end when done.
func (t *tree) beginOpening(ctx context.Context, terms *auto.Run) (*opening, error) {
	askBy := clock.Now().Add(patience)
	first, err := t.beginMeasuring(ctx, t.run.Verifier)
	return &opening{tree: t, terms: terms, first: first, askBy: askBy}, err
}

func (o *opening) end(ctx context.Context) {
	o.first.handsOff = true
	o.first.cutOff(ctx)
}

// askOpening asks the question, which compose words from the terms. The button that
// it may add is not in the question that it returns, and comes back as Start.
func (o *opening) askOpening(ctx context.Context, compose func() auto.Question) (q auto.Question, answer phone.Answer, err error) {
	if o.first.await(ctx, func() bool { return clock.Now().After(o.askBy) }) {
		if o.shown, err = o.first.results(ctx); err != nil {
			return q, answer, err
		}
		o.terms.AtStart = standing(o.shown)
		if len(o.shown.Red()) > 0 {
			o.terms.VerifierNotes = append(o.terms.VerifierNotes, `If a check is wrong, answer "without WORD" or "verify: COMMAND".`)
		}
		if o.first.note != "" {
			o.terms.VerifierNotes = append(o.terms.VerifierNotes, o.first.note)
		}
	} else {
		o.terms.VerifierNotes = append(o.terms.VerifierNotes, "It is slow: still running after a minute. The work begins when it ends, and you are told if it is red.")
	}

	q = compose()
	asked := q
	if blocked := o.shown.Unnamed(); len(blocked) > 0 {
		without := phone.Action{ID: auto.ActStartWithout, Label: "Start without it"}
		asked.Choices = slices.Insert(slices.Clone(q.Choices), len(q.Choices)-1, without)
	}
	answer, err = o.ask(ctx, auto.DefaultWait, asWork, asked)
	if o.leaveOut = answer.Chose(auto.ActStartWithout); o.leaveOut {
		answer.ActionID = auto.ActStart
	}
	return q, answer, err
}

// settle applies the person's corrections to the terms, completes the first results,
// and tells the model of them in result.
func (o *opening) settle(ctx context.Context, answer phone.Answer, result Result) error {
	checks := auto.Corrected(o.terms.Verifier, answer.Text)
	if o.leaveOut {
		checks = missingFrom(o.shown.Unnamed(), checks)
	}
	if err := checkProposed(o.terms, checks); err != nil {
		return fmt.Errorf("the person answered %q, but %w. Call hwip_start again, and say so in the plan", answer.Text, err)
	}
	corrected := !slices.Equal(checks, o.terms.Verifier)
	o.terms.Verifier = checks

	results, err := o.firstResults(ctx)
	if err != nil {
		return err
	}
	results = results.Only(checks)
	o.terms.AtStart, o.terms.Latest, o.terms.Limit = standing(results), standing(results), limitAfter(o.run, results)
	if err := o.saveResults(checkResults{Committed: results}); err != nil {
		return err
	}
	if corrected {
		if err := o.record(func(run *auto.Run, _ time.Time) { run.CorrectVerifier(checks) }); err != nil {
			return err
		}
	}
	isNews := len(missingFrom(o.shown.Red(), results.Red())) > 0
	switch {
	case isNews:
		notice := phone.Notice{Title: titled(o.run, "the verifier is red at the start"), Body: o.terms.Gate() + "\n" + o.terms.Latest.Explain()}
		if len(results.Unnamed()) > 0 {
			notice.Priority = phone.High
		}
		_ = o.notify(ctx, notice) // an outage is in the ledger
	case corrected && !o.leaveOut: // or the person can't know that their words were understood
		_ = o.notify(ctx, phone.Notice{Title: titled(o.run, "the verifier is changed"), Body: o.terms.Gate(), Priority: phone.Low})
	}
	describeStart(results, result)
	return nil
}

// firstResults waits for the first run, and adds the checks that it lacked.
func (o *opening) firstResults(ctx context.Context) (results verify.Results, err error) {
	if isWanted := len(missingFrom(o.terms.Verifier, o.run.Verifier)) == 0; isWanted || o.shown != nil {
		if results, err = o.first.results(ctx); err != nil {
			return nil, err
		}
	}
	o.first.cutOff(ctx) // a slow check that the person has left out is not waited for
	if o.shown == nil && o.first.note != "" {
		_ = o.notify(ctx, phone.Notice{Title: titled(o.run, "the verifier changed files"), Body: o.first.note}) // an outage is in the ledger
	}
	if head, err := o.git.CommitOf(ctx, "HEAD"); err != nil {
		return nil, err
	} else if head != o.first.head { // they have committed since
		results = nil
	}
	outOfTime := slices.ContainsFunc(results.Only(o.terms.Verifier), verify.Result.TimedOut)
	unmeasured := slices.DeleteFunc(slices.Clone(o.terms.Verifier), func(command string) bool { return results.Of(command) != nil })
	if outOfTime || len(unmeasured) == 0 {
		return results, nil
	}
	more, err := o.measure(ctx, unmeasured)
	return append(results, more...), err
}

// describeStart tells the model what fails before it has changed anything.
func describeStart(results verify.Results, result Result) {
	if failures := results.Failures(); len(failures) > 0 {
		result["failingAtStart"], result["failing"] = forModel(failures), len(failures)
		result["ratchet"] = "A unit is committed if nothing fails that did not fail before it, so these can be mended a few at a time. Keep the names of failing tests."
	}
	if blocked := results.Unnamed(); len(blocked) > 0 {
		failure := results.Of(blocked[0]).Failure
		result["cannotPass"], result["output"] = failure.Error()+". "+blockedAdvice, failure.Output
	}
}

const blockedAdvice = `It was red before your work and names no failures, so nothing is committed until it passes. ` +
	`If something must be installed, do that and call hwip_commit while no file is changed, which measures it again. ` +
	`If it is the wrong check for this project, propose the right list in hwip_ask's "verify".`

var errOutOfTime = errors.New("the run was stopped or ran out of time while the verifier ran; call hwip_finish")
