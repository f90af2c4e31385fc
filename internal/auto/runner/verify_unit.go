package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/git"
	"marchas/internal/phone"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
)

const (
	// defaultLimit bounds one run of the verifier; two of them and a question fit in Claude Code's 20 minutes.
	defaultLimit  = 8 * time.Minute
	maxByproducts = 1000
)

// verifyUnit checks the open unit and returns the tree that passed. If it is not
// green, red is the result for the model.
func (t *tree) verifyUnit(ctx context.Context, message string) (hash string, red Result, err error) {
	hash, failure, err := t.verified(ctx, message)
	if err != nil {
		return "", nil, err
	}
	var verdict auto.Verdict
	err = t.record(func(run *auto.Run, _ time.Time) {
		if u := run.OpenUnit(); u != nil {
			verdict = u.Judge(hash, failure == nil)
		}
	})
	if err != nil {
		return "", nil, err
	}
	if verdict != auto.Green {
		red, err = t.notGreen(ctx, verdict, failure)
	}

	return hash, red, err
}

func (t *tree) notGreen(ctx context.Context, verdict auto.Verdict, failure *verify.Failure) (Result, error) {
	u := t.run.OpenUnit()
	if u == nil {
		return nil, errors.New("the unit is no longer open")
	}
	result := Result{"ok": false, "status": verdict, "attempts": len(u.Reds)}
	if failure != nil {
		result["failed"], result["output"] = failure.Error(), failure.Output
	}
	if verdict == auto.Red {
		result["attemptsLeft"] = auto.MaxReds - len(u.Reds)
		return result, nil
	}
	why := "flaky: the verifier both passed and failed on the same tree"
	if verdict == auto.ThirdRed {
		why = "red three times: " + failure.Error()
	}
	ref, err := t.revert(ctx, why)
	if err != nil {
		return nil, err
	}
	result["skipped"], result["ref"] = why, ref
	if verdict == auto.Flaky {
		body := fmt.Sprintf("The verifier both passed and failed on the same tree. The unit %q is set aside at %s.", u.Title, ref)
		_ = t.blocker(ctx, phone.Notice{Title: "Flaky verifier", Body: body, Priority: phone.High}) // an outage is in the ledger
	}
	return result, nil
}

// verified runs the checks and returns the tree that they saw. If they passed
// but changed it, as a formatter does, they run again on what they left.
func (t *tree) verified(ctx context.Context, message string) (hash string, failure *verify.Failure, err error) {
	head, err := t.git.Run(ctx, "rev-parse", "HEAD^{tree}")
	if err != nil {
		return "", nil, err
	}
	var moved []string
	for range 2 {
		err = t.onSnapshot(ctx, t.notWork, func(s git.Snapshot) error {
			if hash = s.Tree; hash == head {
				return errNothing
			}
			if err := t.runCommitHooks(ctx, s, message); err != nil {
				return err
			}
			job := verify.Job{Dir: t.run.Root, Commands: t.run.Verifier, Limit: t.run.Limit}
			job.Starting = func(command string) { t.Progress("running " + command) }
			return verify.Run(ctx, job)
		})
		var red bool
		if failure, red = errors.AsType[*verify.Failure](err); err != nil && !red {
			return "", nil, err
		}
		if moved, err = t.afterCheck(ctx, hash); err != nil || red || len(moved) == 0 {
			return hash, failure, err
		}
	}
	return "", nil, fmt.Errorf("%s kept changing while the verifier ran, so nothing was committed and no attempt was spent; stop whatever writes there",
		text.Cut(strings.Join(moved, ", "), 300))
}

// afterCheck notes the new files that the checks wrote, and returns the files of the tree that changed under them.
func (t *tree) afterCheck(ctx context.Context, before string) ([]string, error) {
	after, err := t.work(ctx)
	if err != nil || after == before {
		return nil, err
	}
	written, err := t.git.Differing(ctx, before, after, "A")
	if err != nil {
		return nil, err
	}
	if len(written)+len(t.run.Byproducts) > maxByproducts {
		return nil, fmt.Errorf("the verifier wrote %d files that git does not ignore, such as %s; add them to .gitignore and commit again", len(written), written[0])
	}
	err = t.record(func(run *auto.Run, _ time.Time) {
		if run.Byproducts == nil {
			run.Byproducts = map[string]string{}
		}
		for _, name := range written {
			run.Byproducts[name] = t.stamp(name)
		}
	})
	if err != nil {
		return nil, err
	}
	return t.git.Differing(ctx, before, after, "a")
}

// addVerifierNotes tells the model what it should know of the checks behind a commit.
func (t *tree) addVerifierNotes(result Result) {
	if len(t.run.Verifier) == 0 {
		result["note"] = "No verifier ran: make sure yourself that it builds or runs."
	}
	if left := slices.Sorted(maps.Keys(t.run.Byproducts)); len(left) > 0 {
		result["leftOut"] = "The verifier wrote these, so they are not committed; git add any that belong in the next unit: " + text.Cut(strings.Join(left, ", "), 500)
	}
}

// verifierChanges names what a commit would change in the definition of the checks.
func (t *tree) verifierChanges(ctx context.Context, parent, hash string) (found []string, err error) {
	before, after := verify.ReadCommit(ctx, t.git, parent), verify.ReadCommit(ctx, t.git, hash)
	for _, what := range verify.Changed(t.run.Verifier, before, after) {
		found = append(found, "changes the verifier: "+what)
	}
	return found, errors.Join(before.Err, after.Err)
}
