package vxcmd

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/cmd/cli"
	"marchas/internal/hook/usage"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/github"
	"marchas/internal/vx/task"
)

const noTasks = "no tasks; vx camp NAME makes one"

func statusCommand() cli.Command {
	return cli.Command{
		Name:    "status",
		Args:    "[ID] [--remote] [--json]",
		Summary: "show the project's tasks by state, or one task in full",
		Details: "For each task it shows the commits ahead of and behind the base, the uncommitted changes, what\n" +
			"the agent is doing, a run's time left, and the cost.\nIt waits for no other command, and only --remote uses the network.",
		Example:  "vx status\nvx status --remote\nvx status fix-login --json",
		Complete: completeTask,
		Setup: func(flags *flag.FlagSet) cli.Runner {
			asJSON := flags.Bool("json", false, "print JSON")
			remote := flags.Bool("remote", false, "add each pull request's state, failing checks and review decision")
			return func(env *cli.Env) error { return runStatus(env, *asJSON, *remote) }
		},
	}
}

func runStatus(env *cli.Env, asJSON, remote bool) error {
	if err := env.Operands(0, 1); err != nil {
		return err
	}
	ctx := context.Background()
	project, err := findProject(ctx)
	if err != nil {
		return err
	}
	tasks, problems := project.List()
	if len(env.Args) == 1 {
		t, err := project.Resolve(env.Args[0])
		if err != nil {
			return err
		}
		tasks, problems = []*task.Task{t}, nil
	}
	for _, problem := range problems {
		env.Warn("%s", strings.Join(append([]string{problem.Error()}, hint.All(problem)...), "; "))
	}
	b := readBoard(ctx, project, tasks)
	if remote {
		b.addRemote(ctx)
	}
	switch {
	case asJSON:
		return env.JSON(b)
	case len(env.Args) == 1:
		printTask(env, b.Tasks[0])
	default:
		printBoard(env, b)
	}
	return nil
}

func printBoard(env *cli.Env, b board) {
	if len(b.Tasks) == 0 {
		env.Printf("%s\n", noTasks)
	}
	var cells [][]string
	for _, row := range b.Tasks {
		cells = append(cells, []string{row.ID, age(row.UpdatedAt), row.work(), row.doing(), row.cost(), text.Line(row.gist())})
	}
	lines := slices.Collect(strings.Lines(text.Columns(withoutEmptyColumns(cells)))) // one table, so that the groups line up
	for _, group := range []struct {
		status task.Status
		style  console.Style
	}{{task.Running, console.Yellow}, {task.Done, console.Green}, {task.Shipped, console.Cyan}} {
		var entries strings.Builder
		count := 0
		for at, row := range b.Tasks {
			if row.Status != group.status {
				continue
			}
			count++
			entries.WriteString("  " + lines[at])
			for _, note := range row.notes() {
				entries.WriteString("    " + text.Line(note) + "\n")
			}
		}
		if count > 0 {
			env.Printf("%s (%d)\n%s", console.Paint(env.Stdout, group.style, string(group.status)), count, entries.String())
		}
	}
	if b.Yolo {
		env.Printf("yolo is on\n")
	}
}

func withoutEmptyColumns(cells [][]string) [][]string {
	kept := make([][]string, len(cells))
	for at, row := range cells {
		for column, cell := range row {
			if slices.ContainsFunc(cells, func(other []string) bool { return other[column] != "" }) {
				kept[at] = append(kept[at], cell)
			}
		}
	}
	return kept
}

// work is as in "2 ahead, 1 behind, 3 uncommitted".
func (row *boardTask) work() string {
	var parts []string
	if row.Ahead != nil {
		parts = append(parts, fmt.Sprintf("%d ahead, %d behind", *row.Ahead, *row.Behind))
	}
	if row.Uncommitted != nil && *row.Uncommitted > 0 {
		parts = append(parts, fmt.Sprintf("%d uncommitted", *row.Uncommitted))
	}
	return strings.Join(parts, ", ")
}

// doing is as in "working, 1h20m left".
func (row *boardTask) doing() string {
	var parts []string
	if row.Agent == task.Waiting {
		parts = append(parts, "waiting for you")
	} else if row.Agent != "" {
		parts = append(parts, string(row.Agent))
	}
	if run := row.Run; run != nil && run.SecondsLeft > 0 {
		parts = append(parts, auto.Span(time.Duration(run.SecondsLeft)*time.Second)+" left")
	} else if run != nil {
		parts = append(parts, "run "+run.State)
	}
	return strings.Join(parts, ", ")
}

// cost is as in "$3.10", or with a run that has a budget, "$3.10 (run: $2.00 of $20.00)".
func (row *boardTask) cost() string {
	if len(row.used) == 0 {
		return ""
	}
	cost := usage.Total(row.used).CostText()
	if row.Run != nil && row.Run.Budget > 0 {
		cost += " (run: " + row.Run.spending.String() + ")"
	}
	return cost
}

// gist is what most needs knowing about a task.
func (row *boardTask) gist() string {
	switch {
	case row.CampMissing:
		return "its camp is gone; its commits are on " + row.Branch
	case row.Status == task.Shipped && row.PR != nil:
		return row.PR.URL
	case row.AmendedSinceShip():
		return "amended since " + row.PR.URL
	case row.Prompt != "":
		return text.Cut(text.Line(row.Prompt), 56)
	}
	return row.Branch
}

// notes are the lines under a task: what is unfinished, and what GitHub says.
func (row *boardTask) notes() []string {
	var notes []string
	again := "vx camp " + row.ID + " tries again"
	switch row.Setup {
	case setupRunning:
		notes = append(notes, "set-up is running")
	case setupFailed:
		notes = append(notes, "set-up failed: "+row.Preparing.Failure+"; "+again)
	case setupKilled:
		notes = append(notes, "set-up was killed before it finished; "+again)
	}
	if row.agentLeft {
		notes = append(notes, "its agent has left; vx camp "+row.ID+" --tmux starts one again")
	}
	if row.Syncing != nil {
		notes = append(notes, "a sync has not finished; if none is running, vx sync "+row.ID+" takes it up")
	}
	if note := autoShipNote(row.Task); note != "" {
		notes = append(notes, note)
	}
	if row.Remote != nil {
		notes = append(notes, row.Remote.String())
		if row.Remote.State == string(github.Merged) {
			notes = append(notes, "run git pull on "+row.Base+", then vx strike "+row.ID)
		}
	}
	return notes
}

// String is as in "pull request: open, draft; failing: lint, test; changes requested".
func (r *boardRemote) String() string {
	if r.Error != "" {
		return "GitHub could not be asked: " + r.Error
	}
	parts := []string{"pull request: " + strings.ToLower(r.State)}
	if r.Draft {
		parts[0] += ", draft"
	}
	if len(r.Failing) > 0 {
		parts = append(parts, "failing: "+strings.Join(r.Failing, ", "))
	}
	if len(r.Pending) > 0 {
		parts = append(parts, text.Count(len(r.Pending), "check")+" pending")
	}
	if len(r.Passed) > 0 && len(r.Failing)+len(r.Pending) == 0 {
		parts = append(parts, text.Count(len(r.Passed), "check")+" passed")
	}
	if r.ReviewDecision != "" {
		parts = append(parts, strings.ToLower(strings.ReplaceAll(r.ReviewDecision, "_", " ")))
	}
	return strings.Join(parts, "; ")
}

func age(since time.Time) string {
	switch d := clock.Now().Sub(since); {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return fmt.Sprintf("%dm ago", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh ago", d/time.Hour)
	default:
		return fmt.Sprintf("%dd ago", d/(24*time.Hour))
	}
}

func printTask(env *cli.Env, t *boardTask) {
	var rows [][]string
	row := func(name, value string) {
		if value = text.Line(value); value != "" {
			rows = append(rows, []string{name, value})
		}
	}
	row("task", t.ID)
	row("state", fmt.Sprintf("%s, %s", t.Status, age(t.UpdatedAt)))
	row("branch", t.Branch+", from "+t.Base)
	row("work", t.work())
	if t.CampMissing {
		row("camp", t.Path+" (gone)")
	} else {
		row("camp", t.Path)
	}
	row("agent", t.Host+" "+t.Model+" "+t.Effort)
	row("now", t.doing())
	row("cost", t.cost())
	if t.Pane.Alive(context.Background()) {
		row("pane", t.Pane.ShowCommand())
	}
	if t.PR != nil {
		row("pull request", t.PR.URL)
	}
	for _, note := range t.notes() {
		row("note", note)
	}
	row("prompt", t.Prompt)
	for _, amendment := range t.Amendments {
		row(amendment.Command, amendment.At.Local().Format("2006-01-02 15:04")+" "+amendment.Text)
	}
	env.Printf("%s", text.Columns(rows))
}
