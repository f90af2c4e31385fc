package vxcmd

import (
	"context"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/auto/runner"
	"marchas/internal/git"
	"marchas/internal/hook/usage"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/money"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
	"marchas/internal/vx/github"
	"marchas/internal/vx/task"
)

const (
	// remoteWait bounds the question about one pull request.
	remoteWait = 20 * time.Second
	// remoteAtOnce is how many pull requests are asked about together.
	remoteAtOnce = 8
)

// board has vexillum's field names, so that what reads its status reads ours.
type board struct {
	SchemaVersion int          `json:"schema_version"`
	GeneratedAt   time.Time    `json:"generated_at"`
	ProjectRoot   string       `json:"project_root"`
	Yolo          bool         `json:"yolo"`
	Tasks         []*boardTask `json:"tasks"`
}

// boardTask is a task's record, and how its camp stands now. A count that can't be had is nil.
type boardTask struct {
	*task.Task
	Kind        string `json:"kind"`
	Effort      string `json:"effort"`
	CampMissing bool   `json:"camp_missing"`

	Ahead       *int          `json:"ahead"`
	Behind      *int          `json:"behind"`
	Uncommitted *int          `json:"uncommitted"`
	Agent       task.Activity `json:"agent"`
	Setup       string        `json:"setup"`
	Run         *boardRun     `json:"run"`
	Remote      *boardRemote  `json:"remote,omitempty"`
	// Cost is nil if the host has priced none of its requests.
	Cost *money.Dollars `json:"cost_usd"`

	used      []usage.Row
	agentLeft bool // its pane closed before it was done
}

type boardRun struct {
	State       string         `json:"state"`
	Deadline    time.Time      `json:"deadline"`
	SecondsLeft int            `json:"seconds_left"`
	Cost        *money.Dollars `json:"cost_usd"`
	Budget      money.Dollars  `json:"budget_usd,omitempty"`

	spending auto.Spending
}

type boardRemote struct {
	State          string   `json:"state"`
	Draft          bool     `json:"draft"`
	Failing        []string `json:"failing_checks"`
	Pending        []string `json:"pending_checks"`
	Passed         []string `json:"passed_checks"`
	ReviewDecision string   `json:"review_decision"`
	Error          string   `json:"error,omitempty"`
}

// How the set-up of a camp stands.
const (
	setupReady   = "ready"
	setupRunning = "running"
	setupFailed  = "failed"
	setupKilled  = "killed"
)

// readBoard runs git once in each camp, several at a time, and three times for all the branches together.
func readBoard(ctx context.Context, project *task.Project, tasks []*task.Task) board {
	now := clock.Now()
	b := board{SchemaVersion: 1, GeneratedAt: now.UTC(), ProjectRoot: project.Root, Yolo: project.Yolo, Tasks: []*boardTask{}}
	if len(tasks) == 0 {
		return b
	}
	sessions, runs := task.Present(), liveRuns()
	var branches []string
	for _, t := range tasks {
		row := &boardTask{Task: t, Kind: "mission", Effort: t.Effort, CampMissing: t.CampIsGone(), Setup: setupOf(t), Agent: task.ActivityIn(t.Path, sessions)}
		if run := runs[t.Path]; run != nil {
			row.addRun(run, now)
		}
		b.Tasks, branches = append(b.Tasks, row), append(branches, t.Branch, t.Base)
	}
	var work errgroup.Group
	work.SetLimit(runtime.NumCPU() + 1)
	work.Go(func() error {
		b.addCosts()
		return nil
	})
	work.Go(func() error {
		history, err := git.Client{Dir: project.Root}.ReadHistory(ctx, branches)
		for _, row := range b.Tasks {
			if ahead, behind, known := history.Distance(row.Branch, row.Base); known && err == nil {
				row.Ahead, row.Behind = &ahead, &behind
			}
		}
		return nil
	})
	for _, row := range b.Tasks {
		if row.CampMissing {
			continue
		}
		work.Go(func() error {
			if changes, err := (git.Client{Dir: row.Path}).Changes(ctx); err == nil {
				row.Uncommitted = new(len(changes))
			}
			row.lookAtPane(ctx)
			return nil
		})
	}
	_ = work.Wait() // a count that failed stays unknown
	return b
}

// lookAtPane covers an agent that sends no events: one that has left, or that stands at a dialog
// before its session begins, as when Claude Code asks whether to trust the folder.
func (row *boardTask) lookAtPane(ctx context.Context) {
	if row.Agent != "" || row.Pane == nil || row.Status != task.Running {
		return
	}
	if row.agentLeft = !row.Pane.Alive(ctx); !row.agentLeft && row.Pane.Asks(ctx) {
		row.Agent = task.Waiting
	}
}

func (row *boardTask) addRun(run *auto.Run, now time.Time) {
	row.Run = &boardRun{State: run.State(now), Deadline: run.Deadline.UTC(), Budget: run.Spending.Budget, spending: run.Spending}
	row.Run.Cost = run.Spending.Cost.Known(run.Spending.Unpriced)
	if run.Timed() && !run.WrappingUp(now) {
		row.Run.SecondsLeft = int(run.Left(now) / time.Second)
	}
	if run.Pending(now) != nil {
		row.Agent = task.Waiting
	}
}

// addCosts gives each task what sessions have spent in its camp since it was made. An earlier task may have had that camp.
func (b board) addCosts() {
	rows, _ := usage.Since("") // marchas-hook stats reports a file that can't be read
	byCamp := map[string][]usage.Row{}
	for _, spent := range rows {
		byCamp[spent.Worktree] = append(byCamp[spent.Worktree], spent)
	}
	delete(byCamp, "")
	for camp, spent := range byCamp {
		camp = task.RealPath(camp)
		for _, row := range b.Tasks {
			if row.Path == camp {
				row.used = append(row.used, slices.DeleteFunc(slices.Clone(spent), func(r usage.Row) bool { return r.Latest.Before(row.CreatedAt) })...)
			}
		}
	}
	for _, row := range b.Tasks {
		row.Cost = usage.Total(row.used).KnownCost()
	}
}

// liveRuns returns the autonomous runs whose host is still there, by their checkout.
func liveRuns() map[string]*auto.Run {
	all, _ := ledger.All() // hwip-auto reports one that can't be read
	runs := map[string]*auto.Run{}
	for _, run := range all {
		if !runner.Dead(run) {
			runs[run.Root] = run
		}
	}
	return runs
}

func setupOf(t *task.Task) string {
	switch {
	case t.Preparing == nil:
		return setupReady
	case t.Preparing.Failure != "":
		return setupFailed
	case proc.Alive(t.Preparing.PID):
		return setupRunning
	}
	return setupKilled
}

// addRemote asks GitHub about each pull request. A failure goes into that task's row.
func (b board) addRemote(ctx context.Context) {
	var work errgroup.Group
	work.SetLimit(remoteAtOnce)
	for _, row := range b.Tasks {
		if row.PR == nil {
			continue
		}
		work.Go(func() error {
			ctx, cancel := context.WithTimeout(ctx, remoteWait)
			defer cancel()
			row.Remote = &boardRemote{Failing: []string{}, Pending: []string{}, Passed: []string{}}
			pr, err := github.ForRepo(row.PR.Repo).View(ctx, row.PR.Number)
			if err != nil {
				row.Remote.Error = text.Line(err.Error())
				return nil
			}
			row.Remote.State, row.Remote.Draft, row.Remote.ReviewDecision = string(pr.State), pr.Draft, pr.ReviewDecision
			row.Remote.Failing = append(row.Remote.Failing, pr.Failing()...)
			row.Remote.Pending = append(row.Remote.Pending, pr.Pending()...)
			row.Remote.Passed = append(row.Remote.Passed, pr.Passed()...)
			return nil
		})
	}
	_ = work.Wait() // none fails
}
