// Package vxcmd holds the commands of vx.
package vxcmd

import (
	"slices"

	"marchas/internal/cmd/cli"
)

// Main runs vx and returns its exit status.
func Main() int { return Program().Main() }

// Program is vx's table of commands.
func Program() cli.Program {
	return cli.Program{
		Name:    "vx",
		Summary: "gives a task a worktree, then lands or ships its work",
		Example: `cd "$(vx camp fix-login)"`,
		Commands: slices.Concat(
			[]cli.Command{campCommand(), statusCommand(), pathCommand(), diffCommand(), promptCommand(), decideCommand()},
			[]cli.Command{doneCommand(), syncCommand(), yoloCommand(), landCommand()},
			shipCommands(),
			[]cli.Command{strikeCommand(), shipAfterRunCommand()},
		),
	}
}
