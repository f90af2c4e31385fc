package ship

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"marchas/internal/config"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
	"marchas/internal/vx/ship/doccheck"
)

// verify runs lint, then the tests.
func (s *shipment) verify(ctx context.Context) (err error) {
	if s.lint, err = s.runStep(ctx, "lint", "lint", s.checks.Lint); err != nil {
		return err
	}
	s.tests, err = s.runStep(ctx, "tests", "test", s.checks.Test)
	return err
}

// runStep returns the step's outcome as the pull request words it.
func (s *shipment) runStep(ctx context.Context, step, key string, commands []string) (string, error) {
	if len(commands) == 0 {
		s.out.Progress("%s: passed, but nothing ran (none was detected, and no [verify] %s in %s's %s)", step, key, s.task.Base, config.ProjectFile)
		return "passed (nothing ran)", nil
	}
	err := verify.Run(ctx, verify.Job{Dir: s.task.Path, Commands: commands, Limit: s.checks.Limit(0), Starting: func(command string) {
		s.out.Progress("%s: %s", step, command)
	}})
	if failure, ok := errors.AsType[*verify.Failure](err); ok && failure.Output != "" {
		_, _ = fmt.Fprintln(s.out.Stderr, failure.Output)
	}
	if err != nil {
		next := "mend it in %s, commit, and ship again"
		if s.fixRounds > 0 {
			next = "the fixer's commit is on the branch: mend or revert it in %s, and ship again"
		}
		return "", hint.Add(failed(step, err), next, s.task.Path)
	}
	s.out.Progress("%s: passed", step)
	return "passed", nil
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
