package readonly

import (
	"strings"

	"marchas/internal/shell"
)

// Package shell lists what the wrappers here run, and what the builtins assign,
// and those are judged by themselves. These rows judge only what is left.
var shellPrograms = []rule{
	{names: "echo printf true false : test [ cd pwd pushd popd dirs type help times sleep wait exit return break continue shift " +
		"read mapfile readarray getopts export declare typeset local readonly unset unalias umask ulimit clear tput printenv"},
	{names: "command builtin eval trap timeout gtimeout nice stdbuf gstdbuf xargs gxargs caffeinate chronic nohup unbuffer"},
	{names: "exec", runs: "-a=", style: inOrder},
	{names: "env genv", runs: "-P= -a|--argv0=", options: "-u|--unset= -C|--chdir= -S|--split-string=", style: inOrder, lenient: true},
	{names: "time gtime", outputs: "-o|--output=", options: "-f|--format=", style: inOrder},
	{names: "watch setsid ionice taskset busybox", check: checkWraps},
	{names: "bash sh dash ash", check: checkShell, options: "-o=", style: inOrder},
	{names: "set", check: checkSet},
	{names: "shopt", check: checkShopt},
	{names: "alias", check: checkAlias},
	{names: "hash", closed: true, options: "-r -t -l -d", check: checkAlias},
	{names: "jobs", closed: true, options: "-l -n -p -r -s"},
	{names: "history", closed: true},
	{names: "compgen", closed: true, options: "-a -b -c -d -e -f -g -j -k -s -u -v -A="},
	{names: "source . sudo doas su flock parallel script enable fc bind complete zsh ksh fish csh tcsh pwsh", does: Unknown},
}

// checkWraps passes a wrapper only in the form that runs a command.
func checkWraps(c *call) finding {
	if !c.command.Wraps {
		return unknown("is only known to be read-only when it runs a command that is")
	}
	return finding{}
}

func checkShell(c *call) finding {
	if c.command.Wraps {
		return finding{}
	}
	if c.Has("-n") {
		return each(c.Operands, func(w shell.Word) bool { return w.Dash != shell.Possibly && !strings.HasPrefix(w.Prefix, "+") }, Unknown, "could undo -n")
	}
	return unknown("runs a script that cannot be judged")
}

// checkSet passes the options that leave the meaning of later commands alone.
func checkSet(c *call) finding {
	for i := 0; i < len(c.words); i++ {
		word := c.words[i]
		switch {
		case word.Is("--"):
			return finding{}
		case word.Kind != shell.Literal:
			return unknown("has " + word.Source + ", which is only known at run time and could be an option")
		case !strings.HasPrefix(word.Text, "-") && !strings.HasPrefix(word.Text, "+"):
			return finding{}
		}
		letters, named := strings.CutSuffix(word.Text[1:], "o")
		if named = named && i+1 < len(c.words); named {
			i++
		}
		if strings.Trim(letters, "eEuxvfCT") != "" || (named && !isOneOf(c.words[i], "pipefail errexit errtrace nounset xtrace verbose noglob noclobber")) {
			return unknown("sets an option that may change what later commands mean")
		}
	}
	return finding{}
}

func checkShopt(c *call) finding {
	if !c.Has("-s", "-u") && len(c.Unsure) == 0 {
		return finding{}
	}
	return each(c.Operands, func(w shell.Word) bool {
		return isOneOf(w, "globstar nullglob dotglob nocaseglob nocasematch extglob")
	}, Unknown, "may change what later commands mean")
}

func checkAlias(c *call) finding {
	return each(c.words, func(w shell.Word) bool { return w.Kind == shell.Literal && !strings.Contains(w.Text, "=") },
		Unknown, "may change what a later command runs")
}
