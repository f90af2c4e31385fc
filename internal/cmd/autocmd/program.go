// Package autocmd holds the commands of hwip-auto.
package autocmd

import (
	"slices"

	"marchas/internal/auto"
	"marchas/internal/cmd/cli"
)

// Main runs hwip-auto and returns its exit status.
func Main() int { return Program().Main() }

// Program is hwip-auto's table of commands.
func Program() cli.Program {
	return cli.Program{
		Name:    "hwip-auto",
		Summary: "lets an agent work alone for a set time, steered from your phone",
		Details: "A run starts inside Claude Code or pi: type /hwip-auto 2h TASK there.\n" +
			"This program links your phone, and shows, extends or stops a run from a shell.",
		Advise:   advise,
		Example:  "hwip-auto setup ntfy",
		Commands: slices.Concat(phoneCommands(), runCommands()),
	}
}

// advise answers someone who types in a shell what starts a run in a session.
func advise(word string) string {
	_, isDuration := auto.ParseDuration(word)
	if isDuration || slices.Contains([]string{"start", "run", "overnight", "until", "for", "--no-phone", "--budget", "--escalate"}, word) {
		return "a run starts inside Claude Code or pi: type /hwip-auto 2h TASK there"
	}
	return ""
}
