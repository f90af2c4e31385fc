package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const namesVariable = "takes a variable's name that is not plain, whose subscript can run code"

// builtin applies what one of bash's own commands does to the shell.
func (w *walker) builtin(c *Command, name string) {
	switch name {
	case "cd", "pushd":
		target := wordOf(w.lookup("HOME"), "~")
		if operands := (Grammar{InOrder: true}).Parse(c.Args()).Operands; len(operands) > 0 {
			target = operands[0]
		}
		w.moveTo(target)
	case "popd":
		w.moveTo(Lit("-"))
	case "read":
		w.read(c)
	case "mapfile", "readarray":
		args := w.builtinArgs(c, "-d= -n= -O= -s= -u= -c= -C= -t")
		if args.Has("-C") {
			w.opaque(c.Source, "runs a callback")
		}
		w.vars.add(hasArrays, anything())
		line := w.inputLine()
		if args.Has("-u", "-d") || !args.Has("-t") {
			line = anything()
		}
		w.assignEach(args.Operands, line.orEmpty(), c.Source)
	case "printf":
		w.printf(c)
	case "wait":
		w.assignEach(w.builtinArgs(c, "-p=").Values("-p"), number(), c.Source)
	case "getopts":
		w.assignEach(c.Words[min(2, len(c.Words)):min(3, len(c.Words))], anything(), c.Source)
		if len(c.Words) > 1 && (c.Words[1].Kind != Literal || c.Words[1].Is("--")) {
			w.opaque(c.Source, namesVariable)
		}
	case "unset":
		for _, word := range w.builtinArgs(c, "").Operands {
			w.assignNamed(word, exactly(""), c.Source)
			w.vars.add("unset "+word.Text, anything())
		}
	case "export", "declare", "typeset", "local", "readonly":
		for _, word := range c.Args() {
			w.declareWord(c, word)
		}
		w.attributes(c)
	case "shopt":
		w.vars.add(optionsSet, anything())
	case "test", "[":
		w.testArguments(c)
	case "let":
		w.opaque(c.Source, evaluatesText)
	}
}

func (w *walker) builtinArgs(c *Command, options string) Args {
	args := Grammar{Options: options, InOrder: true}.Parse(c.Args())
	if slices.ContainsFunc(args.Unsure, func(u Unsure) bool { return u.Chance == Possibly }) {
		w.opaque(c.Source, "has a word only known at run time where an option could name a variable")
	}
	return args
}

func (w *walker) printf(c *Command) {
	if len(c.Words) == 2 && !c.Words[1].Many {
		return // -v needs a format after it
	}
	args := w.builtinArgs(c, "-v=")
	w.assignEach(args.Values("-v"), anything(), c.Source)
	if len(args.Operands) < 2 {
		return
	}
	for _, directive := range strings.Split(strings.ReplaceAll(args.Operands[0].Text, "%%", ""), "%")[1:] {
		if strings.HasPrefix(strings.TrimLeft(directive, digits+"#'-+ .*hjlLtz"), "n") {
			w.opaque(c.Source, "sets a variable with %n")
		}
	}
}

func (w *walker) inputLine() value {
	if w.input == nil {
		return anything()
	}
	// After exec <file, input no longer comes from where the line shows.
	if _, moved := w.vars.get(inputMoved); moved {
		return anything()
	}
	return w.input.piece()
}

func (w *walker) read(c *Command) {
	args := w.builtinArgs(c, "-a= -d= -i= -n= -N= -p= -t= -u=")
	line := w.inputLine()
	if args.Has("-a") {
		w.vars.add(hasArrays, anything())
	}
	names := append(args.Values("-a"), args.Operands...)
	ownSeparator := slices.ContainsFunc(c.Assigns, func(a Assign) bool { return a.Name == "IFS" && !a.Value.Is("") })
	ownDelimiter := slices.ContainsFunc(args.Values("-d"), func(d Word) bool { return !d.Is("") })
	if _, changed := w.vars.get("IFS"); changed || ownSeparator || ownDelimiter || args.Has("-u", "-n", "-N", "-i", "-t") {
		line = anything()
		// What this read leaves of a line is the start of the next one's.
		if args.Has("-n", "-N", "-d", "-t") {
			w.vars.add(inputMoved, anything())
		}
	}
	rest := names
	if len(names) > 1 && len(args.Options) == len(args.Values("-r")) && len(c.Assigns) == 0 && w.startsWithHash() {
		w.assignNamed(names[0], token().orEmpty(), c.Source)
		rest = names[1:]
	}
	w.assignEach(rest, line.orEmpty(), c.Source)
	for _, name := range names {
		w.makeSure(name.Text)
	}
}

// startsWithHash reports whether the first field of each line of input is a hash.
func (w *walker) startsWithHash() bool {
	_, changed := w.vars.get("IFS")
	return !changed && w.wholeInput().column == hashBlank
}

func (w *walker) assignEach(names []Word, v value, source string) {
	for _, name := range names {
		w.assignNamed(name, v, source)
	}
}

func (w *walker) assignNamed(name Word, v value, source string) {
	if name.Kind != Literal || !isName(name.Text) {
		w.opaque(source, namesVariable)
		return
	}
	w.assign(name.Text, v, source)
}

// declaration visits export, local and their like, where the parser has
// already told the assignments from the options.
func (w *walker) declaration(node *syntax.DeclClause) {
	c := &Command{Words: []Word{Lit(node.Variant.Value)}, Source: w.text(node)}
	for _, arg := range node.Args {
		switch {
		case !arg.Naked:
			inFunction := w.via == nil && w.shell > 0 // elsewhere, local fails
			a := w.assignment(arg, inFunction || node.Variant.Value != "local")
			if arg.Array == nil {
				w.declaredValue(c, a.Value)
			}
			c.Words = append(c.Words, wordOf(exactly(a.Name+"=").then(a.Value.value()), a.Source))
		case arg.Name != nil:
			w.arithmetic(arg.Index)
			c.Words = append(c.Words, Lit(arg.Name.Value))
			w.declareWord(c, Lit(arg.Name.Value))
		default:
			for _, word := range w.expand(nil, arg.Value) {
				c.Words = append(c.Words, word)
				w.declareWord(c, word)
			}
		}
	}
	w.attributes(c)
	w.record(c)
}

// attributes notes what the options of a declaration do to later assignments.
func (w *walker) attributes(c *Command) {
	args := Grammar{}.Parse(c.Args())
	if args.Has("-r") || c.Name() == "readonly" {
		w.vars.add(hasConstants, anything())
	}
	if args.Has("-A") {
		w.vars.add(hasKeys, anything())
	}
	if args.Has("-a", "-A") {
		w.vars.add(hasArrays, anything())
	}
	if !args.Has("-i") {
		return
	}
	for _, operand := range args.Operands {
		name, _, _ := strings.Cut(operand.Prefix, "=")
		w.vars.add("integer "+name, anything())
	}
}

func (w *walker) declareWord(c *Command, word Word) {
	name, _, hasValue := strings.Cut(word.Prefix, "=")
	switch {
	case word.Kind == Literal && strings.HasPrefix(word.Text, "-"):
		if !only(word.Text, "-aAfFgiprx") {
			w.opaque(c.Source, "gives a variable an attribute that changes how its values are read")
		}
	case hasValue && !word.Many:
		rest := word.From(len(name) + 1)
		w.assignNamed(Lit(name), rest.value(), c.Source)
		w.declaredValue(c, rest)
	case word.Kind != Literal || !isName(name):
		w.opaque(c.Source, namesVariable)
	case c.Name() != "export" && (len(c.Words) < 2 || !Among(c.Words[1].Text, "-p -f -F")):
		w.assign(name, exactly(""), c.Source)
	}
}

// declaredValue guards against declare x='($(command))', which bash expands
// again when x is an array.
func (w *walker) declaredValue(c *Command, v Word) {
	startIsKnown := v.Kind == Literal || v.Prefix != ""
	if (startIsKnown && !strings.HasPrefix(v.Prefix, "(")) || v.value().isNumber() {
		return
	}
	if _, arrays := w.vars.get(hasArrays); arrays || v.Kind == Literal {
		w.opaque(c.Source, "may be read as a list of words to expand")
	}
}

// testArguments guards against test -v 'a[$(command)]'.
func (w *walker) testArguments(c *Command) {
	args := c.Args()
	for i, word := range args {
		mayBeTest := word.Is("-v") || (word.Kind != Literal && mayBeOption(word))
		if !mayBeTest {
			continue
		}
		next := i+1 < len(args) && (args[i+1].Kind != Literal || strings.Contains(args[i+1].Text, "["))
		if next || (word.Many && !w.onlyInherits(word.Source)) {
			w.opaque(c.Source, "could become test -v with a subscript that runs code; quote its variables")
			return
		}
	}
}
