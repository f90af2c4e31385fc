// Package hookcmd holds the commands of marchas-hook.
package hookcmd

import (
	"os"
	"slices"

	"marchas/internal/cmd/cli"
	"marchas/internal/guard/sandbox"
)

const name = "marchas-hook"

// Main runs marchas-hook and returns its exit status.
func Main() int {
	if status, ok := sandbox.Main(os.Args); ok {
		return status
	}
	if len(os.Args) == 1 { // an event does not wait for the table to be built
		return cli.Program{Name: name, Bare: answerEvent}.Main()
	}
	return Program().Main()
}

// Program is marchas-hook's table of commands.
func Program() cli.Program {
	return cli.Program{
		Name:     name,
		Bare:     answerEvent,
		Summary:  "answers one event from stdin, or runs a command",
		Example:  `echo '{"hook_event_name":"Command","session_id":"s","command":"marcha","args":"lazy"}' | marchas-hook`,
		Commands: slices.Concat([]cli.Command{statusCommand(), statsCommand(), planCommand(), serveCommand()}, agentCommands(), checkCommands(), sandboxCommands(), setupCommands()),
	}
}
