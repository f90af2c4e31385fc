package autocmd

import (
	"errors"
	"flag"
	"strings"

	"marchas/internal/cmd/cli"
	"marchas/internal/phone"
	"marchas/internal/phone/local"
	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

func channelCommand() cli.Command {
	return cli.Command{
		Name:    "channel",
		Args:    "[--json]",
		Summary: "check the channel to your phone, without sending anything to it",
		Example: "hwip-auto channel",
		Setup: func(flags *flag.FlagSet) cli.Runner {
			asJSON := flags.Bool("json", false, "print the result as JSON")
			return func(env *cli.Env) error {
				if err := env.Operands(0, 0); err != nil {
					return err
				}
				health := checkChannel()
				if !*asJSON {
					return showHealth(env, health)
				}
				if err := env.JSON(health); err != nil || health.OK {
					return err
				}
				return cli.Status(cli.ExitFailure)
			}
		},
	}
}

func checkChannel() phone.Health {
	channel, err := openPhone()
	if err != nil {
		name, _ := local.Configured()
		return phone.Health{Channel: name, Problem: err.Error(), Hint: strings.Join(hint.All(err), "; ")}
	}
	ctx, stop := proc.Interruptible()
	defer stop()
	return channel.Check(ctx)
}

func showHealth(env *cli.Env, health phone.Health) error {
	if !health.OK {
		return healthProblem(health)
	}
	env.Printf("The channel is %s at %s, and the server answers.\n", health.Channel, text.Line(health.Server))
	if left := health.Remaining; left != nil && *left < phone.LowQuota {
		env.Printf("It takes only %s more today, which a long run may use up.\n", text.Count(*left, "message"))
	}
	if health.Muted {
		env.Printf("This project is muted; hwip-auto unmute undoes that.\n")
	}
	showForgery(env, health)
	return nil
}

func healthProblem(health phone.Health) error {
	if health.Hint == "" {
		return errors.New(health.Problem)
	}
	return hint.Add(errors.New(health.Problem), "%s", health.Hint)
}

func showForgery(env *cli.Env, health phone.Health) {
	verdict := "It is not known whether a process of your user can forge an answer"
	switch health.Forgeable {
	case "yes":
		verdict = "A process of your user, such as the agent, can forge an answer"
	case "no":
		verdict = "A process of your user cannot forge an answer from these settings"
	}
	env.Printf("\n%s:\n%s.\nApprovals guard against mistakes, silence and replays.\nA hostile agent needs an OS sandbox.\n",
		console.Paint(env.Stdout, console.Bold, verdict), text.Line(health.Forgery))
}
