package agent

import (
	"cmp"
	"slices"
	"strings"

	"marchas/internal/host/tool"
	"marchas/internal/shell"
)

// reader is a program that searches, lists or shows files. Whether one use of it
// changes anything is the read-only guard's to say; this table says what it opens.
type reader struct {
	names string
	// job is the tool that it stands for. With none, it opens no file.
	job tool.Job
	// options are those that take a value or matter here, in the notation of [shell.Grammar].
	options string
	// script is true if its first operand is a pattern or a program, unless -e or -f gives that.
	script bool
	// filter is true if it opens nothing but its operands, and so may follow an allowed command in a pipe.
	filter bool
	// openEnded is true if it can open further files, so no list of tools implies it, unless isPlain holds of its script.
	openEnded bool
	isPlain   func(script string) bool
}

const contextOptions = "-e|--regexp= -f|--file= -m|--max-count= -A|--after-context= -B|--before-context= -C|--context= "

var readers = []reader{
	{
		names: "grep egrep fgrep ggrep ugrep", job: tool.Grep, script: true, filter: true,
		options: contextOptions + "-r|--recursive -R|--dereference-recursive -d|--directories= --include= --exclude= --exclude-dir= --exclude-from=",
	},
	{
		names: "rg", job: tool.Grep, script: true, filter: true,
		options: contextOptions + "-g|--glob= --iglob= -t|--type= -T|--type-not= --type-add= -r|--replace= -M|--max-columns= -d|--max-depth= " +
			"-j|--threads= -E|--encoding= --color= --sort= --sortr= --max-filesize= --ignore-file= -.|--hidden -u|--unrestricted -L|--follow --files",
	},
	{names: "ls tree find bfs", job: tool.Find},
	{names: "stat du realpath readlink", job: tool.Find, options: "--files0-from="},
	{names: "fd fdfind", job: tool.Find, script: true, options: shell.FdOptions},
	{names: "head tail", job: tool.Read, filter: true, options: "-n|--lines= -c|--bytes="},
	{names: "cat nl tac wc", job: tool.Read, filter: true, options: "--files0-from="},
	{names: "sort", job: tool.Read, filter: true, options: "-k|--key= -t|--field-separator= --files0-from="},
	{names: "uniq", job: tool.Read, filter: true, options: "-f= -s= -w="},
	{names: "cut", job: tool.Read, filter: true, options: "-d|--delimiter= -f|--fields= -c|--characters= -b|--bytes="},
	{names: "tr", filter: true},
	{names: "cd pwd echo true xargs basename dirname test ["},
	{names: "sed", job: tool.Read, script: true, filter: true, openEnded: true, isPlain: isPlainSed, options: "-e= -f= -n -E -r"},
	{names: "awk", job: tool.Read, script: true, filter: true, openEnded: true, isPlain: lacks("getline system ARG @ |"), options: "-e= -f= -F="},
	{names: "jq", job: tool.Read, script: true, filter: true, openEnded: true, isPlain: lacks("import include modulemeta"), options: "-f= -r -c -s -S"},
	{names: "yq", job: tool.Read, script: true, openEnded: true, options: "-e= -f="},
	{names: "less more bat od xxd hexdump strings base64 diff", job: tool.Read, openEnded: true},
}

// isPlainSed is true of a script that picks lines by number, or is one substitution.
func isPlainSed(script string) bool {
	if strings.Trim(script, "0123456789,$;pdq ") == "" {
		return true
	}
	if len(script) < 2 || script[0] != 's' || strings.ContainsAny(script, ";\n") {
		return false
	}
	parts := strings.Split(script[2:], script[1:2])
	return len(parts) == 3 && strings.Trim(parts[2], "0123456789gpiI") == ""
}

func lacks(words string) func(script string) bool {
	return func(script string) bool {
		return !slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains(script, word) })
	}
}

// showsItsFiles reports whether, with these arguments, the program opens no file but those that the line names.
func (r reader) showsItsFiles(words []shell.Word) bool {
	if r.isPlain == nil {
		return !r.openEnded
	}
	args := shell.Grammar{Options: r.options}.Parse(words)
	isUnusual := func(option shell.Option) bool { return !option.Listed() }
	if len(args.Operands) == 0 || len(args.Unsure) > 0 || args.Has("-e", "-f") || slices.ContainsFunc(args.Options, isUnusual) {
		return false
	}
	return args.Operands[0].Kind == shell.Literal && r.isPlain(args.Operands[0].Text)
}

// reading is what one search or command opens.
type reading struct {
	job   tool.Job
	dir   string   // where its relative paths start
	paths []string // as written
	globs []string // patterns that the shell expands to more of them
	// unsure is true if it may open more than is listed here.
	unsure bool

	// recursive is true if it opens the files below a folder too, except as the rest say.
	recursive             bool
	skipsHidden           bool
	only, skip, skipsDirs []string // patterns for a name
}

// readerOf finds a command in the table, and returns the arguments that are that program's.
func readerOf(command *shell.Command) (reader, []shell.Word, bool) {
	name, args := command.Name(), command.Own[min(1, len(command.Own)):]
	if name == "git" {
		switch operands := shell.Git(args).Operands; {
		case len(operands) > 0 && operands[0].Is("grep"):
			return reader{names: name, job: tool.Grep, script: true, options: contextOptions}, operands[1:], true
		case len(operands) > 0 && operands[0].Is("ls-files"):
			return reader{names: name, job: tool.Find}, operands[1:], true
		}
	}
	at := slices.IndexFunc(readers, func(r reader) bool { return name != "" && shell.Among(name, r.names) })
	if at < 0 || command.Shadowed {
		return reader{}, nil, false
	}
	return readers[at], args, true
}

// read says what a command of this program opens, on a line that starts in cwd.
func (r reader) read(command *shell.Command, words []shell.Word, cwd string, place Place) reading {
	found := reading{job: r.job, dir: place.absolute(cwd, command.Dir.Text)}
	if r.job == tool.Other {
		return found
	}
	name := command.Name()
	args := shell.Grammar{Options: r.options}.Parse(words)
	operands := args.Operands
	switch {
	case name == "find" || name == "bfs": // the tests follow the folders
		operands = words
		if at := slices.IndexFunc(words, func(w shell.Word) bool { return strings.HasPrefix(w.Text, "-") }); at >= 0 {
			operands = words[:at]
		}
	case name == "rg" && args.Has("--files"):
		found.job = tool.Find
	case r.script && !args.Has("-e", "-f") && len(operands) > 0:
		found.unsure = operands[0].Kind != shell.Literal
		operands = operands[1:]
	}
	if r.script {
		operands = slices.Concat(operands, args.Values("-f", "--exclude-from", "--ignore-file"))
	}
	for _, word := range operands {
		switch {
		case word.Is("-"):
		case word.Kind == shell.Literal:
			found.paths = append(found.paths, word.Text)
		case word.Kind == shell.Glob:
			found.globs = append(found.globs, word.Text)
			found.unsure = found.unsure || strings.Contains(word.Text, "**")
		default:
			found.unsure = true
		}
	}
	// git also searches its history, and the others take further names from a file or a link.
	found.unsure = found.unsure || command.Dir.Kind != shell.Literal || (name == "git" && r.job == tool.Grep) || args.Has("--files0-from")
	if found.job == tool.Grep && name != "git" {
		found.descend(name, args, len(args.Operands) > 1 || (len(args.Operands) == 1 && args.Has("-e", "-f")), command.Fed)
	}
	return found
}

// descend notes how grep or rg goes through folders.
func (found *reading) descend(name string, args shell.Args, namesPaths, fed bool) {
	texts := func(options ...string) []string {
		var values []string
		for _, word := range args.Values(options...) {
			values = append(values, word.Text)
		}
		return values
	}
	if name == "rg" {
		found.recursive = namesPaths || !fed
		found.filter(texts("-g")...)
		// A glob or a type that matches a hidden file brings it back.
		found.skipsHidden = len(found.only) == 0 && !args.Has("--hidden", "-u", "--iglob", "-t")
		if args.Has("--iglob") {
			found.only, found.skip, found.skipsDirs = nil, nil, nil
		}
		found.unsure = found.unsure || args.Has("--follow")
	} else {
		found.recursive = args.Has("-r", "-R", "-d") || (name == "ugrep" && (namesPaths || !fed))
		found.only, found.skipsDirs = texts("--include"), texts("--exclude-dir")
		if found.skip = texts("--exclude"); len(found.only) > 0 && len(found.skip) > 0 {
			found.only, found.skip = nil, nil // their order decides
		}
		found.unsure = found.unsure || args.Has("-R")
	}
	if found.recursive && !namesPaths {
		found.paths = append(found.paths, ".")
	}
}

// filter takes ripgrep's globs, where ! excludes and the last match wins.
func (found *reading) filter(globs ...string) {
	for _, glob := range globs {
		if excluded, ok := strings.CutPrefix(glob, "!"); ok {
			excluded = strings.TrimPrefix(excluded, "**/")
			found.skip = append(found.skip, excluded)
			found.skipsDirs = append(found.skipsDirs, strings.TrimSuffix(strings.TrimSuffix(excluded, "/**"), "/"))
		} else if glob != "" {
			found.only, found.skip, found.skipsDirs = append(found.only, glob[strings.LastIndexByte(glob, '/')+1:]), nil, nil
		}
	}
}

// readingsOf lists what a call opens, other than through the tool that reads one file.
func readingsOf(call tool.Call, place Place) []reading {
	if call.Job == tool.Grep || call.Job == tool.Find {
		found := reading{job: call.Job, dir: call.Cwd, paths: []string{cmp.Or(call.Path, ".")}, recursive: call.Job == tool.Grep}
		// Claude Code cuts a glob at spaces and at commas outside braces, and pi does not.
		glob := call.Arg("glob")
		if isOne := !strings.Contains(glob, " ") && (!strings.Contains(glob, ",") || strings.Contains(glob, "{")); isOne {
			found.filter(glob)
		}
		return []reading{found}
	}
	if call.Job != tool.Shell {
		return nil
	}
	script, err := shell.ParseWith(call.Command, map[string]string{"HOME": place.Home})
	if err != nil {
		return nil
	}
	var readings []reading
	for _, command := range script.Commands {
		if r, words, ok := readerOf(command); ok && command.Reach != shell.Contained {
			readings = append(readings, r.read(command, words, call.Cwd, place))
		}
	}
	for _, redirect := range script.Redirects {
		if redirect.Access == shell.ReadFile && !redirect.Target.Is("/dev/null") {
			found := reading{job: tool.Read, dir: place.absolute(call.Cwd, redirect.Dir.Text), paths: []string{redirect.Target.Text}}
			found.unsure = redirect.Target.Kind != shell.Literal || redirect.Dir.Kind != shell.Literal
			readings = append(readings, found)
		}
	}
	return readings
}
