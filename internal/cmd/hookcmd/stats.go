package hookcmd

import (
	"flag"

	"marchas/internal/cmd/cli"
	"marchas/internal/hook/usage"
	"marchas/internal/sys/clock"
)

func statsCommand() cli.Command {
	return cli.Command{
		Name:    "stats",
		Args:    "[--by GROUPING] [--since WHEN] [--json]",
		Summary: "show the last 30 days' requests, tokens and dollars",
		Details: usage.ListPrices + "\n" +
			"What the host did not price is shown as unpriced; in JSON, such a row's cost_usd is null.",
		Example:    "marchas-hook stats\nmarchas-hook stats --by model --since 7d",
		FlagValues: map[string][]string{"by": usage.GroupingNames(), "since": {"today", "yesterday", "7d", "30d"}},
		Setup: func(flags *flag.FlagSet) cli.Runner {
			var groupings []string
			flags.Func("by", "show only this `GROUPING`: gear, agent, model, project or day; JSON has them all", func(value string) error {
				groupings = append(groupings, value)
				return nil
			})
			since := flags.String("since", "", "start at `WHEN`: a date such as 2026-12-01, a span such as 7d, or today")
			asJSON := flags.Bool("json", false, "print JSON")
			return func(env *cli.Env) error { return runStats(env, groupings, *since, *asJSON) }
		},
	}
}

func runStats(env *cli.Env, groupings []string, since string, asJSON bool) error {
	if err := env.Operands(0, 0); err != nil {
		return err
	}
	var query usage.Query
	now := clock.Now()
	for _, value := range groupings {
		if err := query.AddBy(value); err != nil {
			return cli.Usagef("%v", err)
		}
	}
	if since != "" {
		if err := query.SetSince(since, now); err != nil {
			return cli.Usagef("%v", err)
		}
	}
	rows, err := usage.Since(query.FirstDay(now))
	if err != nil {
		env.Warn("left out: %v", err)
	}
	if asJSON {
		return env.JSON(usage.Summarise(rows))
	}
	env.Printf("%s\n", query.TableOfAll(rows, now))
	return nil
}
