// Package hookcmd holds the commands of marchas-hook.
package hookcmd

import (
	"slices"

	"marchas/internal/cli"
)

// Main runs marchas-hook and returns its exit status.
func Main() int { return Program().Main() }

// Program is marchas-hook's table of commands.
func Program() cli.Program {
	return cli.Program{
		Name:     "marchas-hook",
		Summary:  "answers one event from stdin, or runs a command",
		Example:  `echo '{"hook_event_name":"Command","session_id":"s","command":"marcha","args":"lazy"}' | marchas-hook`,
		Commands: slices.Concat(agentCommands(), sandboxCommands(), setupCommands()),
	}
}
