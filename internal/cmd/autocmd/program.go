// Package autocmd holds the commands of hwip-auto.
package autocmd

import (
	"slices"

	"marchas/internal/cmd/cli"
)

// Main runs hwip-auto and returns its exit status.
func Main() int { return Program().Main() }

// Program is hwip-auto's table of commands.
func Program() cli.Program {
	return cli.Program{
		Name:     "hwip-auto",
		Summary:  "time-boxed autonomous work, steered from a phone",
		Example:  "hwip-auto setup ntfy",
		Commands: slices.Concat(phoneCommands(), runCommands()),
	}
}
