package vxcmd

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"

	"marchas/internal/cmd/cli"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/proc"
	"marchas/internal/vx/camp"
	"marchas/internal/vx/ship"
	"marchas/internal/vx/task"
)

func syncCommand() cli.Command {
	return cli.Command{
		Name:    "sync",
		Args:    "[ID | --all] [--merge] [--fix] [--timeout D]",
		Summary: "bring a camp up to date with its base",
		Details: "It rebases the task's branch onto the local base, and never fetches or pushes.\n" +
			"On a conflict it names the files and leaves the camp as it was.",
		Example:  "vx sync fix-login\nvx sync --all --merge\nvx sync fix-login --fix",
		Complete: completeTask,
		Setup:    setUpSync,
	}
}

func setUpSync(flags *flag.FlagSet) cli.Runner {
	all := flags.Bool("all", false, "sync every task, going on past those that fail")
	merge := flags.Bool("merge", false, "merge the base in, instead of rebasing")
	fix := flags.Bool("fix", false, "hand a conflict to the fixer, then run the project's checks")
	timeout := flags.Duration("timeout", ship.DefaultTimeout, "end a fixer that runs longer than `D`")
	syncOne := func(ctx context.Context, env *cli.Env, locked *task.Locked) error {
		if run := liveRuns()[locked.Path]; run != nil {
			return hint.Add(fmt.Errorf("an autonomous run is at work in the camp of %s", locked.ID), "sync when it has ended")
		}
		options := camp.SyncOptions{Merge: *merge}
		if *fix {
			options.Fix = func(ctx context.Context, instruction string) error {
				return ship.Resolve(ctx, env.Console, locked, instruction, *timeout)
			}
		}
		return camp.Sync(ctx, locked, options, env.Console)
	}
	return func(env *cli.Env) error {
		switch {
		case *timeout <= 0:
			return cli.Usagef("--timeout must be longer than zero, such as 20m")
		case !*all:
			return onTask("sync", syncOne)(env)
		case len(env.Args) > 0:
			return cli.Usagef("give a task or --all, not both")
		}
		return syncAll(env, syncOne)
	}
}

func syncAll(env *cli.Env, syncOne func(context.Context, *cli.Env, *task.Locked) error) error {
	ctx, stop := proc.Interruptible()
	defer stop()
	project, err := findProject(ctx)
	if err != nil {
		return err
	}
	tasks, problems := project.List()
	for _, problem := range problems {
		env.Error(problem)
	}
	if len(tasks)+len(problems) == 0 {
		env.Printf("%s\n", noTasks)
	}
	// A task that is another's base is the older of the two, and must move first.
	slices.SortStableFunc(tasks, func(a, b *task.Task) int { return a.CreatedAt.Compare(b.CreatedAt) })
	var failed []string
	for _, t := range tasks {
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		err := withLocked(ctx, project, t.ID, "sync", func(ctx context.Context, locked *task.Locked) error { return syncOne(ctx, env, locked) })
		if err != nil && !errors.Is(err, task.ErrNoTask) { // struck meanwhile
			env.Error(err)
			failed = append(failed, t.ID)
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("not synced: %s", strings.Join(failed, ", "))
	}
	if len(problems) > 0 {
		return cli.Status(cli.ExitFailure)
	}
	return nil
}
