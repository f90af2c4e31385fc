package shell

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) call(node *syntax.CallExpr) value {
	words := w.words(node.Args)
	var assigns []Assign
	for _, assign := range node.Assigns {
		if assign.Name != nil && assign.Name.Value == "IFS" && len(words) > 0 && words[0].Is("read") && !w.isFunction("read") {
			// This IFS lasts for the one read, and splits no other word.
			source := w.text(assign)
			assigns = append(assigns, Assign{Name: "IFS", Value: wordOf(w.single(assign.Value), source), Source: source})
			continue
		}
		assigns = append(assigns, w.assignment(assign, len(node.Args) == 0))
	}
	if len(words) == 0 {
		return anything()
	}
	return w.run(&Command{Words: words, Assigns: assigns, Source: w.text(node)})
}

// assignment visits name=value; lasts says that it outlives the command.
func (w *walker) assignment(node *syntax.Assign, lasts bool) Assign {
	source := w.text(node)
	if node.Name == nil {
		w.opaque(source, "is not bash")
		return Assign{Source: source}
	}
	name := node.Name.Value
	w.arithmetic(node.Index)
	v := w.single(node.Value)
	if node.Array != nil {
		var items []Word
		for _, element := range node.Array.Elems {
			w.arithmetic(element.Index)
			if element.Value != nil {
				items = w.expand(items, element.Value)
			}
			lasts = lasts && element.Index == nil
		}
		v = anyOf(items)
	} else if node.Append {
		if v = w.lookup(name).orEmpty().then(v); !v.isNumber() {
			v = v.open()
		} else {
			v = number().list().orEmpty()
		}
	}
	if node.Array != nil || node.Index != nil {
		w.vars.add(hasArrays, anything())
	}
	if lasts && node.Index == nil {
		w.makeSure(name)
	}
	return w.assign(name, v, source)
}

func (w *walker) isFunction(name string) bool {
	_, defined := w.vars.get(name + "()")
	return defined
}

func (w *walker) record(c *Command) {
	c.Own, c.Via, c.Dir, c.Stdin, c.Fed = c.Words, w.via, w.dir, w.stdin, w.input != nil
	c.Reach = w.reach
	w.script.Commands = append(w.script.Commands, c)
}

// run records a command and all that it starts, and returns what it prints.
func (w *walker) run(c *Command) value {
	w.record(c)
	name := c.Name()
	if program := c.Words[0]; program.Values != nil && !program.Numeric && !program.Many {
		for _, text := range program.Values {
			if w.spend(8 * len(c.Words)) {
				w.runInside(c, append([]Word{Lit(text)}, c.Args()...), nil)
			}
		}
		return anything()
	}
	if name == "" {
		w.opaque(c.Words[0].Source, "names a program that is only known at run time")
		return anything()
	}
	shadowed := w.isFunction(name)
	direct := c.Via == nil || c.Via.Source != c.Source
	c.Shadowed = shadowed && direct
	if c.Shadowed && c.Words[0].Text == name && w.sure[certainty{name + "()", w.process}] {
		_, removed := w.vars.get("unset " + name)
		c.Function = !removed
	}
	w.builtin(c, name)
	output, ok := w.unwrap(c, name)
	if !ok && w.listens {
		output = w.output(c, name)
	}
	if shadowed {
		return anything()
	}
	return output
}

// runInside records words as a command that the wrapper runs.
func (w *walker) runInside(wrapper *Command, words []Word, assigns []Assign) value {
	output := anything()
	if len(words) == 0 {
		return output
	}
	via := w.via
	wrapper.Wraps, w.via = true, wrapper
	w.nested(func() { output = w.run(&Command{Words: words, Assigns: assigns, Source: wrapper.Source}) })
	w.via = via
	return output
}

// runScript records the commands of a script that the wrapper runs.
func (w *walker) runScript(wrapper *Command, script Word, lang syntax.LangVariant) {
	source := script.Text
	if script.pasted != nil && script.pasted.plain() {
		source, w.hole, w.script.PastesNames = script.pasted.template, script.pasted, true
	} else if script.Kind != Literal {
		w.opaque(wrapper.Source, "runs a script that is only known at run time")
		return
	}
	if !w.spend(len(source) + 64) {
		return
	}
	file, err := parseTree(source, lang)
	if lang == posix && (err != nil || strings.Contains(source, "$'") || strings.Contains(source, "$[")) {
		w.opaque(wrapper.Source, "gives sh a script that not every sh reads alike; use bash -c")
		file, err = parseTree(source, bash)
	}
	if err != nil {
		w.opaque(wrapper.Source, "runs a script that cannot be read ("+err.Error()+")")
		return
	}
	outerSource, via, outerLang := w.source, w.via, w.lang
	wrapper.Wraps, w.source, w.via, w.lang = true, source, wrapper, lang
	w.branch(func() { w.lines(file) })
	w.source, w.via, w.lang = outerSource, via, outerLang
}

// moveTo changes the folder in which later commands run.
func (w *walker) moveTo(target Word) {
	switch {
	case target.Kind == Literal && path.IsAbs(target.Text):
		w.dir = Lit(path.Clean(target.Text))
	case target.Kind == Literal && !target.Is("-") && w.dir.Kind == Literal && len(w.dir.Text) < maxValueLength/4:
		w.dir = Lit(path.Join(w.dir.Text, target.Text))
	default:
		w.dir = wordOf(anything(), target.Source)
	}
}
