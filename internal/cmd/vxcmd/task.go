package vxcmd

import (
	"context"
	"errors"
	"flag"
	"os"

	"marchas/internal/cmd/cli"
	"marchas/internal/git"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/scratch"
	"marchas/internal/verify"
	"marchas/internal/vx/task"
)

// findProject returns the project of the working directory, mending its camps' links if it has moved.
func findProject(ctx context.Context) (*task.Project, error) {
	scratch.Sweep() // a killed ship leaves its copy of the reviewer's login
	dir, err := os.Getwd()
	if err != nil {
		return nil, hint.Add(errors.New("the working directory no longer exists"), "change to the project's checkout")
	}
	if _, err := git.CheckVersion(ctx); err != nil {
		return nil, err
	}
	project, err := task.Find(dir)
	if err != nil || !project.Moved() {
		return project, err
	}
	if _, err := (git.Client{Dir: project.Root}).Run(ctx, "worktree", "repair"); err != nil {
		return nil, err
	}
	return project, project.Register()
}

// withTask runs do on the task that the first operand names, else on that of the current camp.
// The task is locked throughout, and ctx ends on Ctrl+C.
func withTask(env *cli.Env, command string, do func(ctx context.Context, locked *task.Locked) error) error {
	ctx, stop := proc.Interruptible()
	defer stop()
	project, t, err := findTask(ctx, env)
	if err != nil {
		return err
	}
	return withLocked(ctx, project, t.ID, command, do)
}

// findTask returns the task that the first operand names, else that of the current camp.
func findTask(ctx context.Context, env *cli.Env) (*task.Project, *task.Task, error) {
	project, err := findProject(ctx)
	if err != nil {
		return nil, nil, err
	}
	if len(env.Args) > 0 && env.Args[0] == "" {
		return nil, nil, errEmptyID()
	}
	t, err := project.Resolve(firstOperand(env))
	return project, t, err
}

// errEmptyID keeps an unset variable from meaning the current camp.
func errEmptyID() error { return cli.Usagef("the task's id is empty") }

func withLocked(ctx context.Context, project *task.Project, id, command string, do func(context.Context, *task.Locked) error) error {
	locked, err := project.Lock(id, command, task.LockWait)
	if err != nil {
		return err
	}
	defer locked.Release()
	if err := verify.Recover(ctx, locked.Path); err != nil { // killed checks may have left the camp at its base
		return err
	}
	return do(ctx, locked)
}

func firstOperand(env *cli.Env) string {
	if len(env.Args) == 0 {
		return ""
	}
	return env.Args[0]
}

// completeTask offers the ids of the project's tasks as a first operand.
func completeTask(operands []string) []string {
	project, err := task.Find(".")
	if err != nil || len(operands) > 0 {
		return nil
	}
	ids, _ := project.IDs() // completion has nowhere to report
	return ids
}

// isGiven tells a flag that the person set from one that has its default.
func isGiven(flags *flag.FlagSet, name string) (given bool) {
	flags.Visit(func(f *flag.Flag) { given = given || f.Name == name })
	return given
}
