package vxcmd

import (
	"context"
	"flag"

	"marchas/internal/cmd/cli"
	"marchas/internal/vx/camp"
	"marchas/internal/vx/task"
)

func landCommand() cli.Command {
	return cli.Command{
		Name:    "land",
		Args:    "[ID] [--verify]",
		Summary: "fast-forward the base to a task and strike it, or merge its pull request",
		Details: "It never forces or rebases; vx sync brings a task up to date. The main checkout must be on the base,\n" +
			"with no changes to tracked files.\n" +
			"For a shipped task it merges the pull request, if that is green and at the commit that ship pushed.",
		Example:  "vx land fix-login\nvx land fix-login --verify",
		Complete: completeTask,
		Setup: func(flags *flag.FlagSet) cli.Runner {
			verified := flags.Bool("verify", false, "run the project's checks before a local land (default: [land] verify)")
			return onTask("land", func(ctx context.Context, env *cli.Env, locked *task.Locked) error {
				settings := loadSettings(env).Land
				if isGiven(flags, "verify") {
					settings.Verify = *verified
				}
				return camp.Land(ctx, locked, settings, env.Console)
			})
		},
	}
}
