package shell

import (
	"slices"
	"strings"
)

// output returns what is known of the text that c prints, which decides whether
// $(c) can be an option, or is a number.
func (w *walker) output(c *Command, name string) value {
	args := c.Args()
	switch name {
	case "pwd":
		return absolutePath()
	case "nproc":
		return ifPlain(args, "--all", number())
	case "id", "getconf":
		if len(args) == 1 {
			return ifPlain(args, "-u -g PAGESIZE PAGE_SIZE LONG_BIT ARG_MAX CLK_TCK _NPROCESSORS_ONLN", number())
		}
	case "whoami", "hostname", "uname":
		return ifPlain(args, "-s -m -r -n", token())
	case "echo":
		return echoed(args)
	case "printf":
		if len(args) > 1 && (args[0].Is(`%s\n`) || args[0].Is(`%s\0`)) {
			return echoed(args[1:])
		}
	case "cd":
		return fileName().orEmpty()
	case "true", ":":
		return exactly("")
	case "head", "tail", "sort", "uniq", "tac", "cat":
		return w.filtered(name, args)
	case "wc":
		return counted(args)
	case "grep", "egrep", "fgrep", "rg":
		return w.matched(name, args)
	case "cut", "awk", "tr":
		return w.column(name, args)
	case "git":
		return gitOutput(Git(args))
	case "seq", "expr":
		if !slices.ContainsFunc(args, func(arg Word) bool { return !arg.value().isNumber() }) {
			return number().list()
		}
	case "date":
		return dated(args)
	case "basename":
		if len(args) > 0 && !strings.HasPrefix(args[0].Prefix, "-") {
			return args[0].value().tail()
		}
	case "dirname":
		if len(args) == 1 && !args[0].Many && !mayBeOption(args[0]) {
			return args[0].value().or(exactly(".")).head()
		}
		return names(args).head()
	case "du":
		if _, ok := plainly("-s -k -m -b", args); ok {
			return startingWith(countTab)
		}
	case "jq":
		if len(args) > 0 && printsLength(args[0]) && !slices.ContainsFunc(args, mayBeOption) {
			return number().list()
		}
		_, moved := w.vars.get(inputMoved)
		readsRepoName := !moved && w.input != nil && w.input.column == repoName
		if readsRepoName && len(args) == 2 && args[0].Is("-r") && joinsNames(args[1]) {
			return token().orEmpty()
		}
	}
	return listed(name, args)
}

// printsLength reports whether a filter of jq ends in length, outside any comment or definition.
func printsLength(filter Word) bool {
	return filter.Is("length") || (filter.Kind == Literal && strings.HasSuffix(filter.Text, "| length") && !strings.ContainsAny(filter.Text, "#;"))
}

func mayBeOption(word Word) bool { return word.Dash == Possibly || strings.HasPrefix(word.Prefix, "-") }

func ifPlain(args []Word, options string, v value) value {
	if slices.ContainsFunc(args, func(arg Word) bool { return arg.Kind != Literal || !Among(arg.Text, options) }) {
		return anything()
	}
	return v
}

// plainly reads args, and reports whether every option is surely a listed one.
func plainly(options string, args []Word) (Args, bool) {
	parsed := Grammar{Options: options, Exact: true}.Parse(args)
	return parsed, !slices.ContainsFunc(parsed.Options, func(o Option) bool { return !o.Listed() || o.Value.Many }) &&
		!slices.ContainsFunc(parsed.Unsure, func(u Unsure) bool { return u.Chance == Possibly })
}

const digitOptions = " -0 -1 -2 -3 -4 -5 -6 -7 -8 -9"

// names returns what holds for a list of the files in or under the operands.
func names(operands []Word) value {
	v := fileName()
	for _, operand := range operands {
		v = v.or(operand.value())
	}
	return v.list().orEmpty()
}

func echoed(args []Word) value {
	// In some shells echo reads \055 as a dash.
	changes := func(arg Word) bool {
		return mayBeOption(arg) || strings.Contains(arg.Text+strings.Join(arg.value().exact, ""), `\`)
	}
	if len(args) == 0 || slices.ContainsFunc(args, changes) {
		return anything()
	}
	if len(args) == 1 && !args[0].Many {
		return args[0].value()
	}
	words := anyOf(args).list()
	words.named = false
	return words
}

// filtered covers the programs that print some of the lines of their input.
func (w *walker) filtered(name string, args []Word) value {
	options := ""
	switch name {
	case "head", "tail":
		options = "-n|--lines=" + digitOptions
	case "sort":
		options = "-r -n -u -V -f -h -z -k= -t="
	case "uniq":
		options = "-d -u"
	}
	parsed, ok := plainly(options, args)
	if !ok || len(parsed.Operands) > 0 {
		return anything()
	}
	return w.wholeInput()
}

func (w *walker) wholeInput() value {
	if _, moved := w.vars.get(inputMoved); moved || w.input == nil {
		return anything()
	}
	if w.input.split == Never || w.input.isNumber() {
		return *w.input
	}
	lines := w.input.piece()
	lines.empty, lines.column = true, w.input.column
	return lines
}

func counted(args []Word) value {
	parsed, ok := plainly("-l|--lines -c|--bytes -w|--words -m|--chars -L", args)
	switch {
	case !ok:
		return anything()
	case len(parsed.Operands) > 0:
		return startingWith(countBlank)
	case len(parsed.Options) == 1:
		return number()
	}
	return number().list()
}

func (w *walker) matched(name string, args []Word) value {
	options := "-l|--files-with-matches -c|--count -n|--line-number -i|--ignore-case -v|--invert-match -w -x -F -P -s -a -e= -m= --color=? "
	if name == "rg" {
		options += "--files --files-without-match -0|--null -S -U -u -L --hidden --no-ignore -g|--glob= -t|--type= -T= --sort="
	} else {
		options += "-L|--files-without-match -Z|--null -E -I -r|-R|--recursive --include= --exclude= --exclude-dir="
	}
	parsed, ok := plainly(options, args)
	files := parsed.Operands
	if len(files) > 0 && !parsed.Has("-e", "--files") {
		ok, files = ok && !files[0].Many, files[1:]
	}
	// Without a file, rg searches the folder unless its input is a pipe.
	readsPipe := len(files) == 0 && (name != "rg" || w.input != nil)
	readsOneFile := len(files) == 1 && !files[0].Many && name != "rg"
	oneInput := !parsed.Has("-r") && (readsPipe || readsOneFile)
	switch {
	case !ok || (parsed.Has("--color") && !parsed.Values("--color")[0].Is("never")):
		return anything()
	case parsed.Has("-l", "--files", "--files-without-match") && !parsed.Has("-c"):
		return names(files)
	case oneInput && parsed.Has("-c") && !parsed.Has("-l", "--files", "--files-without-match"):
		return number()
	case oneInput && parsed.Has("-n") && !parsed.Has("-c"):
		return startingWith(countColon)
	case oneInput && len(files) == 0 && !parsed.Has("-c"):
		return w.wholeInput()
	}
	return anything()
}

// column covers the usual ways to pick the first column of a pipe.
func (w *walker) column(name string, args []Word) value {
	if name == "awk" && len(args) > 0 && args[0].Kind == Literal && strings.ReplaceAll(args[0].Text, " ", "") == "END{printNR}" &&
		!slices.ContainsFunc(args[1:], func(file Word) bool { return !file.value().named }) {
		return number()
	}
	if _, moved := w.vars.get(inputMoved); moved || w.input == nil {
		return anything()
	}
	script := joined(args)
	spelling := name + strings.ReplaceAll(script.Text, " ", "")
	beforeBlank := spelling == "awk{print$1}" || (name == "cut" && slices.Contains([]string{"-d  -f1", "-d   -f1", "-d   -f 1"}, script.Text))
	beforeColon := Among(spelling, "cut-d:-f1 cut-f1-d: awk-F:{print$1}")
	keepsDigits := name == "tr" && len(args) == 2 && args[0].Is("-d") && !strings.ContainsAny(args[1].Text, digits)
	switch {
	case script.Kind != Literal:
	case w.input.column == countColon && beforeColon, w.input.column == countBlank && beforeBlank,
		w.input.column == countTab && (spelling == "awk{print$1}" || spelling == "cut-f1"):
		return number().list()
	case w.input.column == hashBlank && beforeBlank, w.input.column == stashColon && beforeColon:
		return token().list().orEmpty()
	case w.input.isNumber() && (keepsDigits || spelling == "awk{print$1}"):
		return *w.input
	}
	return anything()
}

func dated(args []Word) value {
	parsed, ok := plainly("-u|--utc -d|--date= -r= -v= -I=?", args)
	if !ok || len(parsed.Operands) != 1 || parsed.Operands[0].Kind != Literal {
		return anything()
	}
	switch format := parsed.Operands[0].Text; {
	case Among(format, "+%s +%s%N +%Y +%Y%m%d"):
		return number()
	case strings.HasPrefix(format, "+%") && len(format) > 2 && only(format[2:3], "YFmdH") && only(format[1:], "%YFmdHMST-_:Z"):
		return token()
	}
	return anything()
}

// listed covers the programs that print names.
func listed(name string, args []Word) value {
	options := ""
	switch name {
	case "ls":
		options = "-1 -a -A -d -t -r -S -v -p"
	case "which", "type":
		options = "-a -p -P"
	case "realpath", "readlink":
		options = "-f -e -m"
	case "stat":
		parsed, ok := plainly("-c|--format= -f=", args)
		if ok && len(parsed.Options) == 1 && Among(parsed.Options[0].Name+parsed.Options[0].Value.Text, "-c%s -c%Y --format%s --format%Y -f%z -f%m") {
			return number().list()
		}
		return anything()
	default:
		return identifiers(name, args)
	}
	parsed, ok := plainly(options, args)
	printsOtherText := (name == "readlink" && len(parsed.Options) == 0) || (name == "type" && !parsed.Has("-p", "-P"))
	if !ok || printsOtherText {
		return anything()
	}
	return names(parsed.Operands)
}

// printsIdentifier reports whether gh is asked for one number or name, as in gh pr view --json number -q .number.
func printsIdentifier(args []Word) bool {
	parsed, ok := plainly("--json= -q|--jq= -L|--limit= -b|--branch= -w|--workflow= -R|--repo= -s|--state|--status= -H|--head=", args)
	filters := parsed.Values("-q")
	if !ok || len(filters) != 1 || len(parsed.Operands) < 2 || !Among(parsed.Operands[0].Text, "repo pr issue run") || !Among(parsed.Operands[1].Text, "view list") {
		return false
	}
	return Among(strings.TrimLeft(filters[0].Text, ".[]0"), "number databaseId nameWithOwner headRefOid headSha")
}

// joinsNames reports whether a filter of jq makes OWNER/NAME of a repository.
func joinsNames(filter Word) bool {
	return filter.Is(`"\(.owner.login)/\(.name)"`) || (filter.Kind == Literal && strings.ReplaceAll(filter.Text, " + ", "+") == `.owner.login+"/"+.name`)
}

// identifiers covers the commands that print ids, or paths of their own.
func identifiers(name string, args []Word) value {
	line := joined(args)
	switch command := name + " " + line.Text; {
	case line.Kind != Literal:
	case name == "pgrep" && len(args) == 1 && !mayBeOption(args[0]),
		name == "pgrep" && len(args) == 2 && Among(args[0].Text, "-f -x -n -o") && !mayBeOption(args[1]):
		return number().list()
	case name == "go" && len(args) == 2 && args[0].Is("env") && Among(args[1].Text, "GOROOT GOPATH GOMODCACHE GOCACHE GOMOD"),
		command == "npm root", command == "npm root -g", command == "brew --prefix":
		return absolutePath()
	case name == "go" && len(args) == 5 && strings.HasPrefix(command, "go list -m -f {{.Dir}} ") && !mayBeOption(args[4]):
		return absolutePath().list()
	case command == "gh repo view --json owner,name":
		return startingWith(repoName)
	case strings.HasPrefix(command, "gh repo view --json owner,name ") && len(args) == 6 && Among(args[4].Text, "-q --jq") && joinsNames(args[5]):
		return token().orEmpty()
	case name == "gh" && printsIdentifier(args):
		return token().list().orEmpty()
	case command == "go list ./...", command == "go list -m", name == "docker" && Among(strings.ReplaceAll(line.Text, " ", ""), "ps-q ps-aq ps-a-q ps-lq images-q"),
		strings.HasPrefix(command, "kubectl get ") && strings.HasSuffix(command, " -o name") && !strings.Contains(command, " --"):
		return token().list().orEmpty()
	}
	return anything()
}
