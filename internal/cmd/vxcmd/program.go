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
		Details: "A camp is a task's own git worktree, and its base is the branch that it started from.\n" +
			"ID is a task's name; inside its camp you can leave it out, except for prompt and decide.",
		Example: `cd "$(vx camp fix-login)"`,
		Advise:  advise,
		Commands: slices.Concat(
			[]cli.Command{campCommand(), statusCommand(), pathCommand(), diffCommand(), promptCommand(), decideCommand()},
			[]cli.Command{doneCommand(), syncCommand(), yoloCommand(), landCommand()},
			shipCommands(),
			[]cli.Command{strikeCommand(), shipAfterRunCommand()},
		),
	}
}

// advise leads from the words of other tools to ours, which no spelling would suggest.
func advise(word string) string {
	switch word {
	case "new", "add", "create", "start", "init":
		return "vx camp NAME makes a task"
	case "list", "ls", "show":
		return "vx status shows the tasks"
	case "cd", "switch", "checkout":
		return `cd "$(vx path ID)" takes you to a task's camp`
	case "rebase", "update":
		return "vx sync ID brings a task up to date with its base"
	case "merge":
		return "vx land ID merges a task"
	case "pr", "push":
		return "vx ship ID opens a pull request"
	case "rm", "remove", "delete", "clean":
		return "vx strike ID clears a task's camp away"
	}
	return ""
}
