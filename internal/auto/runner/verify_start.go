package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/phone"
	"marchas/internal/verify"
)

// findVerifier fixes the checks of a run whose session started in cwd.
func findVerifier(run *auto.Run, _ string) error {
	plan, err := verify.Find(verify.Folder(run.Root), ".")
	run.Verifier, run.Limit = plan.Commands(), cmp.Or(plan.Timeout, defaultLimit)
	return err
}

// addProposedChecks adds the commands that the model proposes to the terms of the opening question.
func addProposedChecks(terms *auto.Run, proposed []string) error {
	for _, command := range proposed {
		if err := harmless(terms, command); err != nil {
			return err
		}
		if !slices.Contains(terms.Verifier, command) {
			terms.Verifier = append(slices.Clip(terms.Verifier), command)
		}
	}
	if len(strings.Join(proposed, "; ")) > 500 {
		return errors.New(`"verify" is too long for the opening question to show; keep it under 500 bytes`)
	}
	return nil
}

// askOpening asks the opening question, which compose words from the terms.
func (t *tree) askOpening(ctx context.Context, _ *auto.Run, compose func() auto.Question) (auto.Question, phone.Answer, error) {
	q := compose()
	answer, err := t.ask(ctx, auto.DefaultWait, asWork, q)
	return q, answer, err
}

// addStartNotes tells the model what the verifier found at the start.
func (t *tree) addStartNotes(Result) {}
