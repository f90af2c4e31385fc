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
		Name:    name,
		Bare:    answerEvent,
		Summary: "installs and checks marchas, and answers its hosts' events",
		Details: "You use marchas inside Claude Code or pi: type /marcha help or /agent help there.\n" +
			"With no command, it answers one event, a JSON object on stdin.",
		Example:  "marchas-hook doctor\nmarchas-hook stats --by model",
		Commands: slices.Concat([]cli.Command{statusCommand(), statsCommand(), planCommand(), serveCommand()}, agentCommands(), checkCommands(), sandboxCommands(), setupCommands()),
	}
}
