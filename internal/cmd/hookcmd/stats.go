package hookcmd

import (
	"flag"
	"fmt"

	"marchas/internal/cmd/cli"
	"marchas/internal/hook/usage"
	"marchas/internal/sys/clock"
)

func statsCommand() cli.Command {
	return cli.Command{
		Name:    "stats",
		Args:    "[--json]",
		Summary: "show the last 30 days' requests and tokens by gear and by agent",
		Example: "marchas-hook stats",
		Setup: func(flags *flag.FlagSet) cli.Runner {
			asJSON := flags.Bool("json", false, "print JSON")
			return func(env *cli.Env) error {
				if err := env.Operands(0, 0); err != nil {
					return err
				}
				summary, err := usage.Recent(clock.Now())
				if err != nil {
					env.Warn("left out: %v", err)
				}
				if *asJSON {
					return env.JSON(summary)
				}
				env.Printf("%s\n", summary.Table(fmt.Sprintf("The last %d days", usage.Days)))
				return nil
			}
		},
	}
}
