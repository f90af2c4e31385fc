package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

// proposeVerifier asks the person for another list of checks. Only a tap changes them,
// and the question is in the binary's own words, so that the model's can't disguise it.
func (r *Runner) proposeVerifier(ctx context.Context, wait time.Duration, in askInput) (result Result, err error) {
	err = r.withTree(ctx, 0, func(t *tree) error {
		result, err = t.askForChecks(ctx, wait, missingFrom(nil, in.Verify), strings.TrimSpace(in.Title+"\n"+in.Body))
		return err
	})
	return result, err
}

func (t *tree) askForChecks(ctx context.Context, wait time.Duration, checks []string, why string) (Result, error) {
	if t.run.Stage != auto.Working {
		return nil, errors.New(t.run.Next(clock.Now()))
	}
	if err := checkProposed(t.run, checks); err != nil {
		return nil, err
	}
	dropped, added := missingFrom(checks, t.run.Verifier), missingFrom(t.run.Verifier, checks)
	if len(dropped)+len(added) == 0 {
		return nil, errors.New(`"verify" is what the verifier runs already; give the whole list as it should be`)
	}
	body := []string{"Approve changes the checks for the rest of this run."}
	for _, command := range dropped {
		body = append(body, "Left out: "+command)
	}
	for _, command := range added {
		body = append(body, "Added: "+command)
	}
	answer, err := t.ask(ctx, wait, asApproval, auto.Question{
		Title:    titled(t.run, "change the verifier?"),
		Body:     strings.Join(body, "\n"),
		Note:     "The agent says: " + text.CutBytes(text.Line(why), 500),
		Choices:  []phone.Action{{ID: auto.ActApprove, Label: "Approve", Style: "danger"}, {ID: auto.ActSkip, Label: "Skip"}},
		Fallback: auto.ActSkip,
	})
	if err != nil {
		return nil, err
	}
	result, granted := resultOf(answer, auto.ActSkip), answer.Chose(auto.ActApprove)
	if result["granted"] = granted; !granted {
		return result, t.record(func(run *auto.Run, _ time.Time) { run.Skip(auto.VerifierChange(checks), whyNot(answer)) })
	}
	known, err := t.loadResults(ctx)
	if err == nil {
		err = t.record(func(run *auto.Run, _ time.Time) { run.CorrectVerifier(checks) })
	}
	if err != nil {
		return nil, err
	}
	result["verifier"] = t.run.Gate()
	if len(added) > 0 {
		result["note"] = "An added check must pass. If it was red before your work, call hwip_commit while no file is changed, which measures it."
	}
	return result, t.adoptResults(known.Committed.Only(checks))
}
