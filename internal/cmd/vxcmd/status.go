package vxcmd

import (
	"context"
	"flag"
	"fmt"
	"strings"
	"time"

	"marchas/internal/cmd/cli"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/vx/task"
)

func statusCommand() cli.Command {
	return cli.Command{
		Name:     "status",
		Args:     "[ID] [--json]",
		Summary:  "show the project's tasks by state, or one task in full",
		Details:  "It makes no network call and waits for no other command.",
		Example:  "vx status\nvx status fix-login --json",
		Complete: completeTask,
		Setup: func(flags *flag.FlagSet) cli.Runner {
			asJSON := flags.Bool("json", false, "print JSON")
			return func(env *cli.Env) error { return runStatus(env, *asJSON) }
		},
	}
}

func runStatus(env *cli.Env, asJSON bool) error {
	if err := env.Operands(0, 1); err != nil {
		return err
	}
	project, err := findProject(context.Background())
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
	switch {
	case asJSON:
		return env.JSON(newBoard(project, tasks))
	case len(env.Args) == 1:
		printTask(env, tasks[0])
	default:
		printBoard(env, project, tasks)
	}
	return nil
}

// board has vexillum's field names, so that what reads its status reads ours.
type board struct {
	SchemaVersion int         `json:"schema_version"`
	GeneratedAt   time.Time   `json:"generated_at"`
	ProjectRoot   string      `json:"project_root"`
	Yolo          bool        `json:"yolo"`
	Tasks         []boardTask `json:"tasks"`
}

type boardTask struct {
	*task.Task
	Kind        string `json:"kind"`
	Effort      string `json:"effort"`
	CampMissing bool   `json:"camp_missing"`
}

func newBoard(project *task.Project, tasks []*task.Task) board {
	b := board{SchemaVersion: 1, GeneratedAt: clock.Now().UTC(), ProjectRoot: project.Root, Yolo: project.Yolo, Tasks: []boardTask{}}
	for _, t := range tasks {
		b.Tasks = append(b.Tasks, boardTask{Task: t, Kind: "mission", Effort: t.Effort, CampMissing: t.CampIsGone()})
	}
	return b
}

func printBoard(env *cli.Env, project *task.Project, tasks []*task.Task) {
	if len(tasks) == 0 {
		env.Printf("no tasks; vx camp NAME makes one\n")
	}
	width := 0
	for _, t := range tasks {
		width = max(width, len(t.ID))
	}
	for _, group := range []struct {
		status task.Status
		style  console.Style
	}{{task.Running, console.Yellow}, {task.Done, console.Green}, {task.Shipped, console.Cyan}} {
		var rows []string
		for _, t := range tasks {
			if t.Status == group.status {
				rows = append(rows, fmt.Sprintf("  %-*s  %-8s  %s\n", width, t.ID, age(t.UpdatedAt), text.Line(gist(t))))
			}
		}
		if len(rows) > 0 {
			env.Printf("%s (%d)\n%s", console.Paint(env.Stdout, group.style, string(group.status)), len(rows), strings.Join(rows, ""))
		}
	}
	if project.Yolo {
		env.Printf("yolo is on\n")
	}
}

// gist is what most needs knowing about a task.
func gist(t *task.Task) string {
	switch {
	case t.CampIsGone():
		return "its camp is gone; its commits are on " + t.Branch
	case t.Status == task.Shipped && t.PR != nil:
		return t.PR.URL
	case t.AmendedSinceShip():
		return "amended since " + t.PR.URL
	case t.Prompt != "":
		return text.Cut(text.Line(t.Prompt), 56)
	}
	return t.Branch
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

func printTask(env *cli.Env, t *task.Task) {
	var rows [][]string
	row := func(name, value string) {
		if value = text.Line(value); value != "" {
			rows = append(rows, []string{name, value})
		}
	}
	row("task", t.ID)
	row("state", fmt.Sprintf("%s, %s", t.Status, age(t.UpdatedAt)))
	row("branch", t.Branch+", from "+t.Base)
	if t.CampIsGone() {
		row("camp", t.Path+" (gone)")
	} else {
		row("camp", t.Path)
	}
	row("agent", t.Host+" "+t.Model+" "+t.Effort)
	if t.Pane.Alive(context.Background()) {
		row("pane", t.Pane.ShowCommand())
	}
	if t.PR != nil {
		row("pull request", t.PR.URL)
	}
	row("prompt", t.Prompt)
	for _, amendment := range t.Amendments {
		row(amendment.Command, amendment.At.Local().Format("2006-01-02 15:04")+" "+amendment.Text)
	}
	env.Printf("%s", text.Columns(rows))
}
