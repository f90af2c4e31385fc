package vxcmd

import (
	"context"
	"flag"
	"strings"

	"marchas/internal/cmd/cli"
	"marchas/internal/vx/camp"
	"marchas/internal/vx/task"
)

func promptCommand() cli.Command {
	return amendCommand("prompt", "TEXT", "give a task a further instruction", `vx prompt fix-login "Cover expired tokens too"`)
}

func decideCommand() cli.Command {
	return amendCommand("decide", "ANSWER", "answer a question of a task's agent or reviewer", `vx decide fix-login "Keep the old endpoint"`)
}

func amendCommand(name, operand, summary, example string) cli.Command {
	run := func(env *cli.Env) error {
		if err := env.Operands(2, len(env.Args)); err != nil {
			return err
		}
		words := env.Args[1:]
		if words[0] == "--" {
			words = words[1:]
		}
		instruction := strings.TrimSpace(strings.Join(words, " "))
		if instruction == "" {
			return cli.Usagef("%s is empty", operand)
		}
		if err := checkLength(instruction); err != nil {
			return err
		}
		return withTask(env, name, func(ctx context.Context, locked *task.Locked) error {
			delivered, err := camp.Amend(ctx, locked, "vx "+name, instruction)
			switch {
			case delivered:
				env.Printf("amended %s and passed it to pane %s; the task is running\n", locked.ID, locked.Pane.ID)
			case err == nil:
				env.Printf("amended %s; it has no pane, so this is only recorded; the task is running\n", locked.ID)
			}
			return err
		})
	}
	return cli.Command{
		Name: name, Args: "ID " + operand, Summary: summary, Example: example,
		Details: "The text is recorded as an amendment, which ship's review reads after the prompt, and is\n" +
			"typed into the task's tmux pane if it has one. Run it from outside the task's camp.",
		FlagsFirst: true,
		Complete:   completeTask,
		Setup:      func(*flag.FlagSet) cli.Runner { return run },
	}
}
