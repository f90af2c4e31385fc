package vxcmd

import (
	"context"
	"flag"
	"strings"

	"marchas/internal/cmd/cli"
	"marchas/internal/sys/text"
)

func yoloCommand() cli.Command {
	return cli.Command{
		Name:    "yolo",
		Args:    "[on|off|status]",
		Summary: "let agents land this project's finished tasks locally without asking",
		Details: "Shipping, merging a pull request, --discard and yolo on itself always ask.\n" +
			"The setting is kept in your state folder, so a repository can't bring it along.",
		Example: "vx yolo on",
		Complete: func(operands []string) []string {
			if len(operands) > 0 {
				return nil
			}
			return []string{"on", "off", "status"}
		},
		Setup: func(*flag.FlagSet) cli.Runner { return runYolo },
	}
}

func runYolo(env *cli.Env) error {
	if err := env.Operands(0, 1); err != nil {
		return err
	}
	project, err := findProject(context.Background())
	if err != nil {
		return err
	}
	switch word := strings.ToLower(firstOperand(env)); word {
	case "on", "off":
		if err := project.SetYolo(word == "on"); err != nil {
			return err
		}
	case "", "status":
	default:
		return cli.Usagef("%q is not on, off or status", word)
	}
	if project.Yolo {
		env.Printf("yolo is on in %s: an agent may land a finished task locally without asking\n", text.Line(project.Root))
	} else {
		env.Printf("yolo is off in %s: an agent must ask before it lands a task\n", text.Line(project.Root))
	}
	return nil
}
