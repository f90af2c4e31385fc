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
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
)

const maxByproducts = 1000

var errUndone = errors.New("the checks undid the whole change, as a linter that fixes files does, so nothing was committed; no attempt was spent")

// check is how the hooks and the verifier ended on one tree.
type check struct {
	auto.Attempt
	verify.Comparison
	results verify.Results
	byHook  bool // the failure is a commit hook's
}

// verifyUnit checks the open unit and returns the tree that passed. If it is not
// green, red is the result for the model.
func (t *tree) verifyUnit(ctx context.Context, message string) (hash string, red Result, err error) {
	known, err := t.loadResults(ctx)
	if err != nil {
		return "", nil, err
	}
	c, err := t.verified(ctx, message, known.Committed)
	if errors.Is(err, errNothing) && !t.run.WrappingUp(clock.Now()) {
		red, err = t.measureAgain(ctx, known.Committed)
		return "", red, err
	}
	if err == nil {
		c.Passed, err = t.passes(ctx, c)
	}
	if err != nil {
		return "", nil, err
	}
	// A hook may judge the message, and a shell says 126 or 127 for a program that is yet to be installed.
	if lacksProgram := c.Failure != nil && (c.Failure.Code == 126 || c.Failure.Code == 127); c.byHook || lacksProgram {
		c.Before, c.After = "", ""
	}
	var verdict auto.Verdict
	err = t.record(func(run *auto.Run, _ time.Time) {
		if u := run.OpenUnit(); u != nil {
			verdict = u.Judge(c.Attempt)
		}
	})
	if err != nil {
		return "", nil, err
	}
	if verdict != auto.Green {
		red, err = t.notGreen(ctx, verdict, c)
		return c.Tree, red, err
	}
	known.Passed = &passedTree{Tree: c.Tree, Results: c.results, Vanished: c.Vanished}
	return c.Tree, nil, t.saveResults(known)
}

// passes lets tests vanish only where the change openly removes or skips some, for which it needs a tap.
func (t *tree) passes(ctx context.Context, c check) (bool, error) {
	if c.Failure != nil || len(c.Vanished) == 0 {
		return c.Failure == nil, nil
	}
	parent, err := t.git.CommitOf(ctx, "HEAD")
	if err != nil {
		return false, err
	}
	found, err := t.weakenings(ctx, parent, c.Tree)
	return len(found) > 0, err
}

// why words a red check in a line.
func (c check) why() string {
	switch {
	case c.Failure == nil:
		return "tests that ran before no longer run: " + auto.Few(c.Vanished)
	case len(c.New) > 0 && len(c.Known)+len(c.Mended) > 0:
		return c.Failure.Error() + ", newly: " + auto.Few(c.New)
	}
	return c.Failure.Error()
}

func (c check) describe(result Result) {
	result["failed"] = c.why()
	switch {
	case c.Failure == nil:
		result["vanished"] = forModel(c.Vanished)
		result["note"] = "A test that no longer runs is not mended. Make these run again, under their names."
		return
	case c.Unnamed:
		result["note"] = blockedAdvice
	case len(c.New) > 0:
		result["newFailures"] = forModel(c.New)
		result["note"] = "Only newFailures hold the commit back; the output also shows older ones."
	}
	result["output"] = c.Failure.Output
}

func (t *tree) notGreen(ctx context.Context, verdict auto.Verdict, c check) (Result, error) {
	u := t.run.OpenUnit()
	if u == nil {
		return nil, errors.New("the unit is no longer open")
	}
	result := Result{"ok": false, "status": verdict, "attempts": len(u.Reds)}
	if !c.Passed {
		c.describe(result)
	}
	if c.Unnamed {
		t.tellBlocked(ctx, u.Title, c.Failure)
	}
	if verdict == auto.Red {
		result["attemptsLeft"] = auto.MaxReds - len(u.Reds)
		return result, nil
	}
	why := "flaky: the verifier both passed and failed on the same tree"
	if verdict == auto.ThirdRed {
		why = "red three times: " + c.why()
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

// tellBlocked tells the person, once for each check, that it keeps all work from being committed.
func (t *tree) tellBlocked(ctx context.Context, unit string, failure *verify.Failure) {
	if slices.Contains(t.run.ToldBlocked, failure.Command) {
		return
	}
	body := fmt.Sprintf("The unit %q can't be committed: %s. That check was red before the work too, and names no failures. "+
		"The agent can mend it, or ask you to leave it out.", unit, failure.Brief())
	if t.blocker(ctx, phone.Notice{Title: titled(t.run, "the verifier can't pass"), Body: body, Priority: phone.High}) == nil {
		_ = t.record(func(run *auto.Run, _ time.Time) { run.ToldBlocked = append(run.ToldBlocked, failure.Command) }) // or else it is said again
	}
}

// verified runs the hooks and the checks. If they passed but changed the tree,
// as a formatter does, they run again on what they left.
func (t *tree) verified(ctx context.Context, message string, before verify.Results) (c check, err error) {
	head, err := t.git.TreeOf(ctx, "HEAD")
	if err != nil {
		return c, err
	}
	var moved []string
	for range 2 {
		err = t.onSnapshot(ctx, t.notWork, func(s git.Snapshot) (err error) {
			switch {
			case s.Tree == head && moved != nil:
				return errUndone
			case s.Tree == head:
				return errNothing
			}
			c, err = t.checkOnce(ctx, s, message, before)
			return err
		})
		if err != nil {
			return c, err
		}
		if moved, err = t.afterCheck(ctx, c.Tree); err != nil {
			return c, err
		}
		if c.Failure != nil || len(moved) == 0 {
			c.After, err = t.fingerprint(ctx, c.Tree)
			return c, err
		}
	}
	return c, fmt.Errorf("%s kept changing while the verifier ran, so nothing was committed and no attempt was spent; stop whatever writes there",
		text.Cut(strings.Join(moved, ", "), 300))
}

func (t *tree) checkOnce(ctx context.Context, s git.Snapshot, message string, before verify.Results) (c check, err error) {
	c.Tree = s.Tree
	if u := t.run.OpenUnit(); u != nil && u.Undisturbed != "" {
		if c.Before, err = t.fingerprint(ctx, s.Tree); err != nil {
			return c, err
		}
	}
	err = t.runCommitHooks(ctx, s, message)
	if c.Failure, c.byHook = errors.AsType[*verify.Failure](err); c.byHook {
		return c, nil
	} else if err != nil {
		return c, err
	}
	c.results, c.Comparison, err = verify.Ratchet(ctx, t.job(t.run.Verifier), before)
	return c, err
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
	if err := t.noteByproducts(written); err != nil {
		return nil, err
	}
	return t.git.Differing(ctx, before, after, "a")
}

func (t *tree) noteByproducts(written []string) error {
	return t.record(func(run *auto.Run, _ time.Time) {
		if run.Byproducts == nil {
			run.Byproducts = map[string]string{}
		}
		for _, name := range written {
			run.Byproducts[name] = t.stamp(name)
		}
	})
}

// addVerifierNotes moves the ratchet on after a commit, and tells the model what it should know of the checks.
func (t *tree) addVerifierNotes(result Result) {
	// If this fails, the next attempt catches up.
	if known, err := t.resultsFile().Load(); err == nil && known.Passed != nil && t.adoptResults(known.Passed.Results) == nil {
		if mended := verify.Compare(known.Committed, known.Passed.Results).Mended; len(mended) > 0 {
			result["mended"] = len(mended)
		}
		if failures := known.Passed.Results.Failures(); len(failures) > 0 {
			result["stillFailing"], result["failing"] = forModel(failures), len(failures)
		}
	}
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
	if known, err := t.resultsFile().Load(); err == nil && known.Passed != nil && known.Passed.Tree == hash && len(known.Passed.Vanished) > 0 {
		found = append(found, "no longer runs "+auto.Few(known.Passed.Vanished))
	}
	return found, errors.Join(before.Err, after.Err)
}
