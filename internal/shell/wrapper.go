package shell

import "strings"

// wrapper describes a program that only passes on the command in its operands.
type wrapper struct {
	names   string
	options string // all of them: one that is not listed could hide the command
	skip    int    // operands of its own before the command
	idle    string // options with which it runs nothing
	chdir   string // the option that names the command's folder
	assigns bool   // it takes NAME=VALUE before the command
	inShell bool   // the command runs in the calling shell
}

var wrappers = [...]wrapper{
	{names: "command", options: "-p -v -V", idle: "-v -V", inShell: true},
	{names: "builtin", inShell: true},
	{names: "exec", options: "-c -l -a="},
	{
		names: "env genv", assigns: true, chdir: "-C",
		options: "-i|--ignore-environment -0|--null -u|--unset= -C|--chdir= -S|--split-string= -v|--debug -P= -a|--argv0=",
	},
	{names: "time gtime", options: "-p|--portability -v|--verbose -q|--quiet -a|--append -l -h -f|--format= -o|--output= -V"},
	{names: "timeout gtimeout", skip: 1, options: "-k|--kill-after= -s|--signal= -v|--verbose -f|--foreground -p|--preserve-status"},
	{names: "nice", options: "-n|--adjustment= -0 -1 -2 -3 -4 -5 -6 -7 -8 -9"},
	{names: "ionice", options: "-c|--class= -n|--classdata= -t|--ignore -p|--pid -P|--pgid -u|--uid", idle: "-p -P -u"},
	{names: "nohup chronic unbuffer busybox"},
	{names: "setsid", options: "-c|--ctty -f|--fork -w|--wait"},
	{names: "stdbuf gstdbuf", options: "-i|--input= -o|--output= -e|--error="},
	{names: "caffeinate", options: "-d -i -m -s -u -t= -w="},
	{names: "taskset", skip: 1, options: "-a|--all-tasks -c|--cpu-list -p|--pid", idle: "-p"},
	{names: "flock", skip: 1, options: "-s|--shared -x|-e|--exclusive -n|--nonblock -o|--close -u|--unlock -w|--timeout= -E="},
	{
		names: "sudo doas", assigns: true, chdir: "-D", idle: "-l -v -K -e",
		options: "-u|--user= -g|--group= -p|--prompt= -D|--chdir= -C= -E|--preserve-env=? -H|--set-home -n|--non-interactive " +
			"-S|--stdin -A -b -k -K -P -i|--login -s|--shell -l|--list -v|--validate -e|--edit",
	},
}

// unwrap records what c runs if it is a wrapper, and returns what that prints.
func (w *walker) unwrap(c *Command, name string) (output value, ok bool) {
	output = anything()
	switch name {
	case "eval":
		w.runScript(c, joined(Grammar{InOrder: true}.Parse(c.Args()).Operands), w.lang)
	case "trap":
		if operands := w.builtinArgs(c, "").Operands; len(operands) > 1 && !operands[0].Is("-") {
			w.apart(func() { w.newShell(); w.input = new(anything()); w.runScript(c, operands[0], w.lang) })
		}
	case "bash", "sh", "dash", "ash", "zsh", "ksh":
		w.apart(func() { w.shellCommand(c, name) })
	case "watch":
		w.apart(func() { w.watch(c) })
	case "xargs", "gxargs":
		w.apart(func() { output = w.xargs(c) })
	case "find", "gfind", "bfs":
		w.apart(func() { output = w.find(c) })
	case "fd", "fdfind":
		w.apart(func() { output = w.fd(c) })
	default:
		for i := range wrappers {
			if kind := &wrappers[i]; Among(name, kind.names) {
				return w.wrapped(c, kind), true
			}
		}
		w.launch(c, name)
		return output, false
	}
	return output, true
}

// wrapperArgs reads a wrapper's options, which end at its first operand.
func (w *walker) wrapperArgs(c *Command, options string) Args {
	args := Grammar{Options: options + " --help --version", InOrder: true}.Parse(c.Args())
	for _, option := range args.Options {
		if !option.Listed() {
			w.opaque(c.Source, "has the option "+option.Name+", which may change what it runs")
		} else if option.Value.Many {
			w.opaque(option.Value.Source, "may become several words, and so change what runs")
		}
	}
	c.Own = c.Words[:len(c.Words)-len(args.Operands)]
	return args
}

func (w *walker) wrapped(c *Command, kind *wrapper) (output value) {
	args := w.wrapperArgs(c, kind.options)
	rest := args.Operands
	if c.Name() == "exec" && len(rest) == 0 {
		w.vars.add(inputMoved, anything())
	}
	if args.Has(strings.Fields(kind.idle)...) || len(rest) < kind.skip {
		c.Own = c.Words
		if kind.inShell && args.Has("-v") {
			return fileName().orEmpty()
		}
		return anything()
	}
	if kind.skip > 0 && (rest[0].Many || len(args.Unsure) > 0) {
		w.opaque(rest[0].Source, "is only known at run time, and may change what runs")
	}
	rest = rest[kind.skip:]
	if kind.inShell {
		return w.runInside(c, rest, nil)
	}
	var assigns []Assign
	if kind.assigns {
		if c.Name() != "sudo" && args.Has("-S") {
			rest = w.splitString(c, args)
		}
		assigns, rest = w.leadingAssigns(rest)
	}
	if !args.Has("-S") {
		c.Own = c.Words[:len(c.Words)-len(rest)]
	}
	w.apart(func() {
		for _, dir := range args.Values(kind.chdir) {
			w.moveTo(dir)
		}
		output = w.runInside(c, rest, assigns)
	})
	return output
}

// splitString returns the operands of env -S, whose value holds the first few.
func (w *walker) splitString(c *Command, args Args) []Word {
	var words []Word
	for _, text := range args.Values("-S") {
		if text.Kind != Literal || strings.ContainsAny(text.Text, `\'"$#`) || !args.Options[len(args.Options)-1].Is("-S") || words != nil {
			w.opaque(c.Source, "splits a string into a command by rules of its own")
		}
		for field := range strings.FieldsSeq(text.Text) {
			words = append(words, Lit(field))
		}
	}
	w.spend(len(args.Operands))
	return append(words, args.Operands...)
}

func (w *walker) leadingAssigns(words []Word) (assigns []Assign, rest []Word) {
	if len(words) > 0 && words[0].Is("-") {
		words = words[1:]
	}
	for ; len(words) > 0 && !words[0].Many; words = words[1:] {
		name, _, ok := strings.Cut(words[0].Prefix, "=")
		if !ok {
			break
		}
		assigns = append(assigns, w.assign(name, words[0].From(len(name)+1).value(), words[0].Source))
	}
	return assigns, words
}

// joined returns the script that eval makes of its arguments.
func joined(words []Word) Word {
	texts := make([]string, len(words))
	for i, word := range words {
		if word.Kind != Literal {
			return wordOf(anything(), word.Source)
		}
		texts[i] = word.Text
	}
	return Lit(strings.Join(texts, " "))
}

func (w *walker) shellCommand(c *Command, name string) {
	args := w.wrapperArgs(c, "-c -e -u -x -v -f -n -s -l|--login -o= --norc --noprofile")
	for _, option := range args.Values("-o") {
		if option.Kind != Literal || !Among(option.Text, "pipefail errexit nounset xtrace noglob") {
			w.opaque(c.Source, "sets an option that may change how its script is read")
		}
	}
	lang := bash
	if name == "sh" || name == "dash" || name == "ash" {
		lang = posix
	}
	w.newShell()
	switch operands := args.Operands; {
	case args.Has("-n") || (args.Has("--version", "--help") && len(c.Words) == 2):
		c.Own = c.Words
	case args.Has("-c") && len(operands) > 0:
		script := operands[0]
		if strings.HasPrefix(script.Prefix, "+") || script.Is("-") {
			w.opaque(c.Source, "sets an option that may change how its script is read")
		}
		if !strings.Contains(script.Source+script.Text, "shift") && !strings.Contains(script.Source+script.Text, "set") && len(operands) > 1 {
			w.params, w.anyParam = operands[1:], anyOf(operands[2:])
			if operands[1].Many {
				w.anyParam = anyOf(operands[1:])
			}
		}
		w.runScript(c, script, lang)
	case len(operands) == 0 && w.stdin != nil:
		script, unknown := *w.stdin, anything()
		w.input, w.stdin = &unknown, nil
		w.runScript(c, script, lang)
		// A command that takes a few bytes of the script changes what the rest means.
		w.opaque(c.Source, "reads its script from its input; use bash -c")
	case len(operands) == 0 || args.Has("-s"):
		w.opaque(c.Source, "runs whatever arrives on its input")
	default:
		c.Own = c.Words
	}
}

func (w *walker) watch(c *Command) {
	args := w.wrapperArgs(c, "-n|--interval= -d|--differences=? -t|--no-title -b|--beep -e|--errexit -g|--chgexit -c|--color -p|--precise -x|--exec")
	if args.Has("-x") {
		w.runInside(c, args.Operands, nil)
		return
	}
	w.newShell()
	w.runScript(c, joined(args.Operands), posix)
}
