package hookcmd

import (
	"flag"

	"marchas/internal/cmd/cli"
	"marchas/internal/guard/sandbox"
	"marchas/internal/sys/hint"
)

func sandboxCommands() []cli.Command {
	return []cli.Command{{
		Name:    "sandbox",
		Args:    "[--closed] -c COMMAND",
		Summary: "run a shell command in the sandbox, where it can change no file",
		Details: `The command may write only to its own output, to a private $TMPDIR, which is
removed afterwards, and to build caches that are kept for the project. With
--closed it may seem to write elsewhere, but those changes are discarded.
The exit status is the command's own. Where the system cannot do what is asked,
nothing runs. It needs Linux with Landlock, or macOS.`,
		Example: "marchas-hook sandbox -c 'git status'\nmarchas-hook sandbox --closed -c 'go test ./...'",
		Setup: func(flags *flag.FlagSet) cli.Runner {
			var command sandbox.Command
			given := false
			flags.Func("c", "the `command` line, for bash", func(script string) error {
				command.Script, given = script, true
				return nil
			})
			flags.BoolVar(&command.Isolated, "closed", false, "also shut off the network and other programs, as for a test run")
			flags.BoolVar(&command.PrivateTmp, "private-tmp", false, "without --closed, discard writes below /tmp rather than refuse them")
			flags.BoolVar(&command.NoOverlay, "no-overlay", false, "with --closed, refuse writes rather than discard them")
			flags.StringVar(&command.Shell, "shell", "", "the `path` of the bash or zsh that runs the command")
			flags.BoolVar(&command.FromClaude, "from-claude", false, "the command is a script of Claude Code's, which reports its last folder in a file")
			return func(env *cli.Env) error {
				if !given {
					return cli.Usagef("-c COMMAND is missing")
				}
				if err := env.Operands(0, 0); err != nil {
					return hint.Add(err, "quote the whole command as one argument")
				}
				status, err := sandbox.Run(command)
				if err != nil {
					return hint.Add(err, "the command did not run; marchas-hook check COMMAND judges it without the kernel")
				}
				return cli.Status(status)
			}
		},
	}}
}
