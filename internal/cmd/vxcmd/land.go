package vxcmd

import (
	"context"
	"flag"
	"time"

	"marchas/internal/cmd/cli"
	"marchas/internal/vx/camp"
	"marchas/internal/vx/task"
)

func landCommand() cli.Command {
	return cli.Command{
		Name:    "land",
		Args:    "[ID] [--verify] [--wait [--timeout D]]",
		Summary: "fast-forward the base to a task and strike it, or merge its pull request",
		Details: "It never forces or rebases; vx sync brings a task up to date. The main checkout must be on the base,\n" +
			"with no changes to tracked files.\n" +
			"For a shipped task it merges the pull request, if that is green and at the commit that ship pushed.",
		Example:  "vx land fix-login\nvx land fix-login --verify\nvx land fix-login --wait",
		Complete: completeTask,
		Setup: func(flags *flag.FlagSet) cli.Runner {
			verified := flags.Bool("verify", false, "run the project's checks before a local land (default: [land] verify)")
			wait := flags.Bool("wait", false, "wait for the pull request's checks, and merge it when they are green")
			timeout := flags.Duration("timeout", time.Hour, "with --wait, give up after `D`")
			return onTask("land", func(ctx context.Context, env *cli.Env, locked *task.Locked) error {
				settings := loadSettings(env).Land
				if isGiven(flags, "verify") {
					settings.Verify = *verified
				}
				switch {
				case *timeout <= 0:
					return cli.Usagef("--timeout must be longer than zero, such as 30m")
				case *wait:
					return camp.LandWhenGreen(ctx, locked, settings, *timeout, env.Console)
				case isGiven(flags, "timeout"):
					return cli.Usagef("--timeout needs --wait")
				}
				return camp.Land(ctx, locked, settings, env.Console)
			})
		},
	}
}
