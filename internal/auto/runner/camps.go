package runner

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/git/checkout"
	"marchas/internal/sys/clock"
)

// keepStruck is how long the main checkout shows the run of a task that has left its camp.
const keepStruck = 24 * time.Hour

// CampTask is the task that a camp holds now.
type CampTask struct {
	Name  string
	Since time.Time
}

// taskIn returns the zero task for a checkout that is no camp, or an idle one.
func (r *Runner) taskIn(root string) CampTask {
	if r.TaskIn == nil {
		return CampTask{}
	}
	return r.TaskIn(root)
}

// noteCamp records whose camp or worktree a run is in, if it is in one.
func (r *Runner) noteCamp(run *auto.Run, here checkout.Checkout) {
	if here.Linked() {
		run.Main, run.Camp = here.Main(), cmp.Or(r.taskIn(here.Root).Name, filepath.Base(here.Root))
	}
}

// over reports whether nothing drives a run any more.
func over(run *auto.Run) bool { return !run.Live() || Dead(run) }

// CampRuns returns the latest run of each task in the camps of the main checkout
// that holds dir, the live ones first. In a camp it returns none.
func (r *Runner) CampRuns(dir string) []*auto.Run {
	root, _, ok := checkoutOf(dir)
	if !ok {
		return nil
	}
	live, _ := ledger.All() // Runs reports what can't be read
	var runs []*auto.Run
	for _, run := range slices.Concat(live, ledger.Reports()) {
		hasLater := slices.ContainsFunc(runs, func(later *auto.Run) bool { return later.Root == run.Root && later.Camp == run.Camp })
		if run.Main != root || hasLater {
			continue
		}
		task := r.taskIn(run.Root)
		taskIsOpen := task.Name != "" && !run.Started.Before(task.Since)
		if run.Live() || taskIsOpen || clock.Now().Sub(run.Finished) < keepStruck {
			runs = append(runs, run)
		}
	}
	return runs
}
