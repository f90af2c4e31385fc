package cli_test

import (
	"flag"
	"strings"
	"testing"

	"marchas/internal/cmd/autocmd"
	"marchas/internal/cmd/cli"
	"marchas/internal/cmd/hookcmd"
	"marchas/internal/cmd/vxcmd"
	"marchas/internal/shell"
)

func TestEveryExampleCallsItsCommandWithFlagsThatItHas(t *testing.T) {
	for _, program := range []cli.Program{hookcmd.Program(), autocmd.Program(), vxcmd.Program()} {
		for _, command := range program.Commands {
			for line := range strings.SplitSeq(strings.TrimSpace(command.Example), "\n") {
				args, found := argumentsIn(line, program.Name, command.Name)
				if !found {
					t.Errorf("%s %s: the example %q does not call it", program.Name, command.Name, line)
				} else if status, complaint := dryRun(program, command, args); status != cli.ExitOK {
					t.Errorf("%s: %s", line, complaint)
				}
			}
		}
	}
}

// argumentsIn finds the call of a program's command in a shell line.
func argumentsIn(line, program, command string) (args []string, found bool) {
	script, err := shell.Parse(line)
	if err != nil {
		return nil, false
	}
	for _, call := range script.Commands {
		if words := call.Args(); call.Name() == program && len(words) > 0 && words[0].Is(command) {
			for _, word := range words {
				args = append(args, word.Text)
			}
			return args, true
		}
	}
	return nil, false
}

// dryRun parses args with the command's own flags, and does none of its work.
func dryRun(program cli.Program, command cli.Command, args []string) (status int, complaint string) {
	declare := command.Setup
	command.Setup = func(flags *flag.FlagSet) cli.Runner {
		declare(flags)
		return func(*cli.Env) error { return nil }
	}
	program.Commands = []cli.Command{command}
	var output strings.Builder
	status = program.Run(args, nil, &output, &output)
	return status, output.String()
}
