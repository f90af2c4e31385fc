package readonly

import "marchas/internal/shell"

// What these start is judged by itself, since package shell lists it. They pass where they
// do no more than choose its version, its credentials or the form of its output.
var wrapperPrograms = []rule{
	{names: "rtk", check: checkRtk},
	{names: "cross-env", check: checkWraps},
	// direnv loads only a file that the person has allowed, as their own shell would.
	{names: "direnv", does: Unknown, about: "--version --help version status", sub: []rule{{names: "exec", style: inOrder, check: checkDirenv}}},
	{
		names: "aws-vault", does: Unknown,
		sub: []rule{{names: "list ls"}, {names: "exec", style: inOrder | exact, closed: true, options: "-d|--duration= --region= -n|--no-session", check: checkWraps}},
	},
	{
		names: "mise asdf", does: Unknown, about: "--version -v --help version",
		sub: []rule{
			{names: "ls list current which where", closed: true, options: "-J|--json -c|--current -i|--installed"},
			{names: "tasks", does: Unknown, sub: []rule{{names: "ls info deps", closed: true, options: "-J|--json -x|--extended --hidden"}}},
			{names: "exec x", style: inOrder, closed: true, check: checkInstallsNothing},
		},
	},
	{names: "pyenv rbenv nodenv", does: Unknown, sub: []rule{{names: "version versions which root prefix"}, {names: "exec", style: inOrder, closed: true, check: checkWraps}}},
}

// checkRtk passes the programs whose output it shortens, and those of its own commands that print.
func checkRtk(c *call) finding {
	if len(c.words) > 0 && isOneOf(c.words[0], "read json deps env log smart") {
		return finding{}
	}
	if len(c.words) == 1 && isOneOf(c.words[0], "gain discover") {
		return finding{}
	}
	// These join their arguments into a script for sh, which is not read as bash reads it.
	if len(c.Operands) > 0 && isOneOf(c.Operands[0], "test err summary run") {
		return unknown("runs a script that cannot be judged")
	}
	return checkWraps(c)
}

// checkDirenv wants a folder first: direnv runs anything else there as the command.
func checkDirenv(c *call) finding {
	if len(c.Operands) == 0 {
		return checkWraps(c)
	}
	first := c.Operands[0]
	isFolder := first.Source == `"$PWD"` || (first.Kind == shell.Literal && c.folder.isFolder(c.command.Dir, first.Text))
	if !isFolder {
		return unknown("runs " + first.Source + " unless that is a folder")
	}
	return checkWraps(c)
}

// checkInstallsNothing refuses mise exec node@22 -- COMMAND, which would fetch that version.
func checkInstallsNothing(c *call) finding {
	if c.command.Name() == "mise" && c.AfterDashes != len(c.Operands) {
		return unknown("may install the tools that it names")
	}
	return checkWraps(c)
}

// checkContainer passes docker exec and kubectl exec, and has what runs inside judged like any command.
func checkContainer(c *call) finding {
	c.looksInside = true
	return checkWraps(c)
}

// inside caps a finding on something in a container, where the table's knowledge of this machine may not hold.
func inside(reach shell.Reach, f finding) finding {
	if reach == shell.Contained && f.class != Reads {
		return unknown(f.why)
	}
	return f
}
