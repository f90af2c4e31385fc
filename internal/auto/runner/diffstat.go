package runner

import (
	"context"
	"slices"
	"time"

	"marchas/internal/auto"
	"marchas/internal/git"
)

// listedFiles is how many files the report's diffstat names.
const listedFiles = 12

// noteDiffstat records what the run's commits change, so that the report has it after the branch is gone.
// The report does without if git can't tell.
func (t *tree) noteDiffstat(ctx context.Context) {
	run, err := t.load()
	if err != nil || run.LastCommit() == run.Diffstat.Of {
		return
	}
	files, err := t.git.SkippingLargeFiles().Diff(ctx, run.Base, run.LastCommit())
	if err != nil {
		return
	}
	stat := auto.Diffstat{Of: run.LastCommit(), Files: len(files)}
	slices.SortStableFunc(files, func(a, b git.FileDiff) int { return b.Insertions + b.Deletions - a.Insertions - a.Deletions })
	for i, file := range files {
		stat.Insertions, stat.Deletions = stat.Insertions+file.Insertions, stat.Deletions+file.Deletions
		if i < listedFiles {
			stat.Largest = append(stat.Largest, auto.FileStat{Path: file.Path, Insertions: file.Insertions, Deletions: file.Deletions})
		}
	}
	_ = t.record(func(run *auto.Run, _ time.Time) { run.Diffstat = stat })
}
