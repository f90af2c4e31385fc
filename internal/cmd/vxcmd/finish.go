package vxcmd

import (
	"context"
	"flag"

	"marchas/internal/cmd/cli"
	"marchas/internal/vx/camp"
	"marchas/internal/vx/task"
)

// onTask is the runner of a command whose only operand is an optional task.
func onTask(command string, do func(context.Context, *cli.Env, *task.Locked) error) cli.Runner {
	return func(env *cli.Env) error {
		if err := env.Operands(0, 1); err != nil {
			return err
		}
		return withTask(env, command, func(ctx context.Context, locked *task.Locked) error { return do(ctx, env, locked) })
	}
}

func doneCommand() cli.Command {
	return cli.Command{
		Name:     "done",
		Args:     "[ID]",
		Summary:  "mark a task done whose camp is clean and has new commits",
		Details:  "An agent with marchas loaded does this by itself when it stops. ID defaults to the current camp.",
		Example:  "vx done fix-login",
		Complete: completeTask,
		Setup: func(*flag.FlagSet) cli.Runner {
			return onTask("done", func(ctx context.Context, env *cli.Env, locked *task.Locked) error {
				if err := locked.MarkDone(ctx); err != nil {
					return err
				}
				env.Printf("%s is %s\n", locked.ID, locked.Status)
				if locked.AmendedSinceShip() {
					env.Progress("vx ship %s updates %s; until then, vx land lands it locally instead of merging that", locked.ID, locked.PR.URL)
				}
				return nil
			})
		},
	}
}

func strikeCommand() cli.Command {
	return cli.Command{
		Name:    "strike",
		Args:    "[ID] [--discard]",
		Summary: "clear a camp whose work is in the base",
		Details: "The camp must be clean, and the local base must have its commits or their content.\n" +
			"It never fetches: after a merge on GitHub, run git pull on the base first.",
		Example:  "vx strike fix-login\nvx strike dead-end --discard",
		Complete: completeTask,
		Setup: func(flags *flag.FlagSet) cli.Runner {
			discard := flags.Bool("discard", false, "strike anyway; uncommitted changes are saved to a ref, and unlanded commits keep their branch")
			return onTask("strike", func(ctx context.Context, env *cli.Env, locked *task.Locked) error {
				return camp.Strike(ctx, locked, *discard, env.Console)
			})
		},
	}
}
