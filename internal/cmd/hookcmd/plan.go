package hookcmd

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"

	"marchas/internal/cmd/cli"
	"marchas/internal/hook/facts"
	"marchas/internal/hook/session"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

func planCommand() cli.Command {
	return cli.Command{
		Name:    "plan",
		Args:    "[--session ID]",
		Summary: "print the planner's latest plan for this checkout",
		Example: "marchas-hook plan > PLAN.md\nvx camp fix-login --tmux --prompt \"$(marchas-hook plan)\"",
		Setup: func(flags *flag.FlagSet) cli.Runner {
			id := flags.String("session", "", "print the plan of the session with this `ID`")
			return func(env *cli.Env) error {
				if err := env.Operands(0, 0); err != nil {
					return err
				}
				plan, where, err := findPlan(session.ID(*id))
				if errors.Is(err, fs.ErrNotExist) {
					return hint.Add(fmt.Errorf("no plan is kept for %s", where), "ask the planner for one: /agent planner TASK")
				}
				if err == nil {
					env.Printf("%s\n", text.Plain(plan.Text))
				}
				return err
			}
		},
	}
}

// findPlan returns a session's plan, or without an id the present checkout's, and says where it looked.
func findPlan(id session.ID) (plan session.Plan, where string, err error) {
	if id == "" {
		dir, err := os.Getwd()
		if err != nil {
			return plan, "this folder", err
		}
		root := facts.RootOf(dir)
		plan, err = session.LatestPlan(root)
		return plan, root, err
	}
	if err := store.CheckID(string(id)); err != nil {
		return plan, "", fmt.Errorf("--session: %w", err)
	}
	record, _ := id.Load() // a plan may outlive its record
	plan, err = cmp.Or(record.Planning.KeptBy, id).Plan().Load()
	return plan, "session " + string(id), err
}
