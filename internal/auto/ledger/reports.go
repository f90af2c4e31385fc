package ledger

import (
	"errors"
	"slices"

	"marchas/internal/auto"
	"marchas/internal/auto/originals"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// keptReports is how many ended runs are kept.
const keptReports = 50

func reportFile(id string) store.File[auto.Run] {
	return store.File[auto.Run]{Path: paths.State("reports", id+".json"), Version: version}
}

func archive(run *auto.Run) error {
	if err := store.CheckID(run.ID); err != nil {
		return err
	}
	if err := reportFile(run.ID).Save(*run); err != nil {
		return err
	}
	err := errors.Join(removeBeside(run.Session), file(run.Session).RemoveIf(func(stored auto.Run) bool { return stored.ID == run.ID }))
	originals.Release(run.ID)
	reports := Reports()
	for _, old := range reports[min(len(reports), keptReports):] {
		_ = reportFile(old.ID).Remove() // tried again when the next run ends
	}
	for _, dir := range []string{"runs", "runs/untracked", "runs/guarded", "originals", "reports"} {
		store.Sweep(paths.State(dir))
	}
	return err
}

// Reports returns the ended runs that can be read, the latest first.
func Reports() []*auto.Run {
	ids, _ := store.IDs(paths.State("reports"))
	var runs []*auto.Run
	for _, id := range ids {
		if run, err := reportFile(id).Load(); err == nil && run.ID == id {
			runs = append(runs, &run)
		}
	}
	return latestFirst(runs)
}

// All returns the live runs, the latest first, and what kept others from being read.
func All() ([]*auto.Run, error) {
	sessions, problems := store.IDs(paths.State("runs"))
	var runs []*auto.Run
	for _, session := range sessions {
		if run, err := Load(session); err == nil {
			runs = append(runs, run)
		} else if !errors.Is(err, ErrNoRun) {
			problems = errors.Join(problems, err)
		}
	}
	return latestFirst(runs), problems
}

func latestFirst(runs []*auto.Run) []*auto.Run {
	slices.SortFunc(runs, func(a, b *auto.Run) int { return b.Started.Compare(a.Started) })
	return runs
}
