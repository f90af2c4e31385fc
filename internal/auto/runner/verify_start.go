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
	"marchas/internal/config"
	"marchas/internal/phone"
	"marchas/internal/sys/hint"
	"marchas/internal/verify"
)

// findVerifier fixes the checks of a run whose session started in cwd.
func findVerifier(run *auto.Run, _ string) error {
	project, problems := config.LoadProject(run.Root)
	configured := project.Verify
	// A fault elsewhere in the file is not this command's concern, unless it may hide the verifier.
	if source, _ := verify.Folder(run.Root)(config.ProjectFile); len(problems) > 0 && strings.Contains(strings.ToLower(source), "verify") &&
		(configured.Commands == nil && configured.Lint == nil && configured.Test == nil || slices.ContainsFunc(problems, aboutVerify)) {
		return hint.Add(fmt.Errorf("the verifier can't be read: %s", problems[max(0, slices.IndexFunc(problems, aboutVerify))]), "mend the file and commit it")
	}
	run.Verifier = verify.Find(configured, verify.Folder(run.Root))
	run.Limit = cmp.Or(time.Duration(min(max(configured.Timeout, 0), 3600))*time.Second, defaultLimit)
	return nil
}

func aboutVerify(p config.Problem) bool { return strings.Contains(p.Message, "verify") }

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
