package hookcmd

import (
	"flag"
	"io"
	"os"
	"strings"

	"marchas/internal/cmd/cli"
	"marchas/internal/guard/readonly"
	"marchas/internal/hook"
	"marchas/internal/shell"
)

func checkCommands() []cli.Command {
	return []cli.Command{{
		Name:       "check",
		Args:       "COMMAND",
		Summary:    "say whether a read-only agent may run a command line, and why",
		Details:    "The verdict is reads, writes or unknown; the exit status is 0 only for reads.\nNothing is run. A COMMAND of - is read from stdin.",
		Example:    "marchas-hook check 'git log --oneline | head'",
		FlagsFirst: true,
		Setup:      func(*flag.FlagSet) cli.Runner { return check },
	}, {
		Name:    "guard",
		Summary: "hold one PreToolUse event from stdin to the read-only rule, as for vx's reviewer",
		Example: `echo '{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Write"}' | marchas-hook guard`,
		Hidden:  true,
		Setup: func(*flag.FlagSet) cli.Runner {
			return func(env *cli.Env) error { return answerWith(env, hook.Guard) }
		},
	}}
}

func check(env *cli.Env) error {
	if len(env.Args) == 0 {
		return cli.Usagef("the command to check is missing")
	}
	line := strings.Join(env.Args, " ")
	if line == "-" {
		data, err := io.ReadAll(io.LimitReader(env.Stdin, shell.MaxLength+1))
		if err != nil {
			return err
		}
		line = string(data)
	}
	cwd, _ := os.Getwd() // without one, no repository's settings apply
	for _, problem := range hook.ConfigProblems(cwd) {
		env.Warn("%s", problem)
	}
	verdict := hook.Check(line, cwd)
	if verdict.Class == readonly.Reads {
		env.Printf("%s: every part of the line is read-only\n", verdict.Class)
		return nil
	}
	env.Printf("%s: %s\n", verdict.Class, verdict.Reason())
	return cli.Status(cli.ExitFailure)
}
