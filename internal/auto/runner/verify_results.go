package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
)

// checkResults is what the ratchet knows. It lies beside the ledger, since it names every test.
type checkResults struct {
	// Committed are the results at the last commit, against which a unit is held.
	Committed verify.Results `json:"committed"`
	// Passed is the last tree that passed. Its results take over once it is committed.
	Passed *passedTree `json:"passed,omitempty"`
}

type passedTree struct {
	Tree     string         `json:"tree"`
	Results  verify.Results `json:"results"`
	Vanished []string       `json:"vanished,omitempty"`
}

func (t *tree) resultsFile() store.File[checkResults] {
	return store.File[checkResults]{Path: ledger.ChecksPath(t.Session), Version: 1}
}

func (t *tree) saveResults(known checkResults) error {
	err := t.resultsFile().Save(known)
	if store.IsDamaged(err) { // and now set aside
		err = t.resultsFile().Save(known)
	}
	return err
}

// loadResults also catches up with a commit, so that a kill after it can't loosen the ratchet.
// Without the file, as in a run that an earlier release began, only green is committed.
func (t *tree) loadResults(ctx context.Context) (checkResults, error) {
	known, err := t.resultsFile().Load()
	if errors.Is(err, fs.ErrNotExist) || store.IsDamaged(err) {
		return checkResults{}, nil
	} else if err != nil || known.Passed == nil {
		return known, err
	}
	head, err := t.git.TreeOf(ctx, "HEAD")
	if err != nil || head != known.Passed.Tree {
		return known, err
	}
	return checkResults{Committed: known.Passed.Results}, t.adoptResults(known.Passed.Results)
}

// adoptResults makes these the results that the next unit is held against.
func (t *tree) adoptResults(results verify.Results) error {
	err := t.record(func(run *auto.Run, _ time.Time) {
		// A red start is often quick, because its tests never ran.
		run.Latest, run.Limit = standing(results), max(run.Limit, limitAfter(run, results))
	})
	if err != nil {
		return err
	}
	return t.saveResults(checkResults{Committed: results})
}

func limitAfter(run *auto.Run, results verify.Results) time.Duration {
	return verify.Plan{Timeout: run.Timeout}.Limit(results.Took())
}

// standing sums up results, or is nil if there are none.
func standing(results verify.Results) *auto.Standing {
	if len(results) == 0 {
		return nil
	}
	var blocked []string
	for _, command := range results.Unnamed() {
		blocked = append(blocked, results.Of(command).Failure.Brief())
	}
	return auto.NewStanding(results.Failures(), blocked, results.Took())
}

// forModel shortens a list of failures.
func forModel(names []string) (short []string) {
	const most = 50
	for _, name := range names[:min(len(names), most)] {
		short = append(short, text.Cut(text.Line(name), 300))
	}
	if len(names) > most {
		short = append(short, fmt.Sprintf("and %d more", len(names)-most))
	}
	return short
}

// measureAgain runs, on a tree without work, the checks of which no names are known:
// those that were added since, or that could not run for want of an installation.
func (t *tree) measureAgain(ctx context.Context, known verify.Results) (Result, error) {
	unknown := slices.DeleteFunc(slices.Clone(t.run.Verifier), func(command string) bool {
		return known.Of(command) != nil && !slices.Contains(known.Unnamed(), command)
	})
	if len(unknown) == 0 {
		return nil, errNothing
	}
	fresh, err := t.measure(ctx, unknown)
	if err != nil {
		return nil, err
	}
	results := slices.Concat(fresh, known).Only(t.run.Verifier)
	result := Result{"ok": false, "status": "measured", "note": "Nothing has changed, so nothing was committed and no attempt was spent. The verifier ran again. " + standing(results).Explain()}
	describeStart(results, result)
	return result, t.adoptResults(results)
}
