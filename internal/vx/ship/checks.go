package ship

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"marchas/internal/config"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
	"marchas/internal/vx/ship/doccheck"
	"marchas/internal/vx/ship/review"
)

// verify runs lint, then the tests, within one time limit.
func (s *shipment) verify(ctx context.Context) (err error) {
	limit, began := s.checks.Limit(0), time.Now()
	s.known = nil
	if s.lint, err = s.runStep(ctx, "lint", "lint", s.checks.Lint, limit); err != nil {
		return err
	}
	left := max(limit-time.Since(began), time.Second).Round(time.Second)
	s.tests, err = s.runStep(ctx, "tests", "test", s.checks.Test, left)
	return err
}

// runStep returns the step's outcome as the pull request words it.
func (s *shipment) runStep(ctx context.Context, step, key string, commands []string, limit time.Duration) (string, error) {
	if len(commands) == 0 {
		s.out.Progress("%s: passed, but nothing ran (none was detected, and no [verify] %s in %s's %s)", step, key, s.task.Base, config.ProjectFile)
		return "passed (nothing ran)", nil
	}
	job := verify.Job{Dir: s.task.Path, Commands: commands, Limit: limit, Starting: func(command string) { s.out.Progress("%s: %s", step, command) }}
	known, err := verify.AgainstBase(ctx, job, verify.Base{Name: s.task.Base, Commit: s.base})
	if failure, ok := errors.AsType[*verify.Failure](err); ok && failure.Output != "" {
		_, _ = fmt.Fprintln(s.out.Stderr, failure.Report())
	}
	if len(known) > 0 {
		s.known = append(s.known, known...)
		s.out.Warn("%s: %s has %s too, which does not block:%s", step, s.task.Base, text.Count(len(known), "failure"), text.Listed(known, text.Line))
	}
	if err != nil {
		return "", failed(step, err)
	}
	outcome := "passed"
	if len(known) > 0 {
		outcome = fmt.Sprintf("passed, but for %s that the base has too", text.Count(len(known), "failure"))
	}
	s.out.Progress("%s: %s", step, outcome)
	return outcome, nil
}

// fixFailure takes a failure of verify to a fixer. If none may try, it returns the refusal.
func (s *shipment) fixFailure(ctx context.Context, red error) error {
	failure, ok := errors.AsType[*verify.Failure](red)
	switch {
	case !ok:
		return red
	case len(s.fixes) > 0 && (s.fixRounds == s.FixRounds || failure.NotInstalled()):
		return hint.Add(red, "the fixer's commit is on the branch: mend or revert it in %s, and ship again", s.task.Path)
	case failure.NotInstalled(): // which no edit mends
		return hint.Add(red, "install what it needs, or mend it in %s and commit; then ship again", s.task.Path)
	case s.FixRounds == 0:
		return hint.Add(red, "mend it in %s, commit, and ship again; or let a fixer try with vx ship %s --fix", s.task.Path, s.task.ID)
	}
	// What the checks have rewritten would otherwise be committed as the fixer's.
	if _, err := s.observeAfterChecks(ctx); err != nil {
		return errors.Join(red, err)
	}
	work := review.Work{Failures: []review.Failure{{Check: failure.Command, New: failure.New, Output: failure.Output + "\n(" + failure.Error() + ")"}}}
	if err := s.fixRound(ctx, failure.Command, work, checksSubject, []string{failure.Command}); err != nil {
		return fmt.Errorf("%v; %w", red, err) //nolint:errorlint // the hints are the fixer's
	}
	return nil
}

// checkDocs reads the commits, not the camp, in one run of git.
func (s *shipment) checkDocs(ctx context.Context) error {
	var blobs []string
	var covered []int
	for i, f := range s.files {
		if doccheck.Covers(f.Path) && s.inGoModule(f.Path) {
			covered, blobs = append(covered, i), append(blobs, f.OldBlob, f.NewBlob)
		}
	}
	if len(covered) == 0 && !s.inGoModule(".") {
		s.out.Progress("docs: skipped, as this is not Go; it counts as passed")
		s.docs = "passed (skipped: not Go)"
		return nil
	}
	source, err := s.camp.Blobs(ctx, slices.DeleteFunc(blobs, func(id string) bool { return id == "" })...)
	if err != nil {
		return err
	}
	var files []doccheck.File
	for _, i := range covered {
		f := s.files[i]
		file := doccheck.File{Path: f.Path, OldPath: f.OldPath, After: source[f.NewBlob]}
		if f.OldPath == "" || doccheck.Covers(f.OldPath) { // what leaves a test or vendor is new
			file.Before = source[f.OldBlob]
		}
		files = append(files, file)
	}
	gaps, err := doccheck.Gaps(files)
	if err == nil && len(gaps) > 0 {
		for _, gap := range gaps {
			s.out.Printf("%s\n", text.Line(gap.String()))
		}
		err = fmt.Errorf("%s without a doc comment", text.Count(len(gaps), "new exported declaration"))
	}
	if err != nil {
		return hint.Add(failed("docs", err), "mend it in %s, commit, and ship again", s.task.Path)
	}
	s.out.Progress("docs: passed")
	s.docs = "passed"
	return nil
}

// inGoModule reports whether a go.mod lies above file, within the camp.
func (s *shipment) inGoModule(file string) bool {
	for folder := path.Dir(file); ; folder = path.Dir(folder) {
		if _, err := os.Stat(filepath.Join(s.task.Path, folder, "go.mod")); err == nil || folder == "." {
			return err == nil
		}
	}
}
