package shell

import (
	"slices"
	"strings"
)

// pasted is a word in which find, fd or xargs replaces a mark by a value.
type pasted struct {
	template string
	mark     string
	with     value
}

// plain reports whether the value is a number or a file's name, and the mark
// one that the shell leaves whole, so that the template can be read as a script.
func (p *pasted) plain() bool {
	staysWhole := p.mark == "{}" || (Among(p.mark, "% @") && !strings.Contains(p.template, "$"))
	return staysWhole && (p.with.named || p.with.isNumber())
}

func (p *pasted) fill(text string) value {
	pieces := strings.Split(text, p.mark)
	v := exactly(pieces[0])
	for _, piece := range pieces[1:] {
		v = v.then(p.with).then(exactly(piece))
	}
	return v
}

// filled returns literal text with the marks of the enclosing script replaced.
func (w *walker) filled(literal value) value {
	if w.hole == nil || !strings.Contains(literal.prefix, w.hole.mark) {
		return literal
	}
	return w.hole.fill(literal.prefix).open()
}

// paste returns words with each mark replaced by v.
func (w *walker) paste(words []Word, mark string, v value, many bool) []Word {
	w.spend(len(words))
	words = slices.Clone(words)
	for i, word := range words {
		switch {
		case word.Kind == Literal && strings.Contains(word.Text, mark):
			p := &pasted{word.Text, mark, v}
			filled := p.fill(word.Text)
			if words[i] = wordOf(filled, word.Source); many {
				words[i] = wordsOf(filled, word.Source)
			}
			words[i].pasted = p
		case word.Kind != Literal:
			// What it expands to may hold the mark too.
			before, _, _ := strings.Cut(word.Prefix, mark[:1])
			each := word.value().open()
			each.prefix = before
			if before == "" && (word.Values == nil || slices.ContainsFunc(word.Values, func(text string) bool { return strings.HasPrefix(text, mark[:1]) })) {
				each.dash = max(each.dash, v.dash)
			}
			each.split, each.path, each.named = max(each.split, v.split), each.path && v.path, each.named && v.named
			words[i] = wordOf(each, word.Source)
			words[i].Many, words[i].Vanishes, words[i].plural, words[i].Dash = word.Many, word.Vanishes, word.plural, max(word.Dash, words[i].Dash)
		}
	}
	return words
}

func (w *walker) xargs(c *Command) value {
	args := w.wrapperArgs(c, "-0|--null -a|--arg-file= -d|--delimiter= -E= -e|--eof=? -I= -i|--replace=? -J= -L= -l|--max-lines=? "+
		"-n|--max-args= -P|--max-procs= -r|--no-run-if-empty -s|--max-chars= -t|--verbose -x|--exit -R= -S= --show-limits")
	item := w.inputLine()
	if item.isNumber() && !args.Has("-I", "-i") {
		item = number()
	}
	if args.Has("-a") || slices.ContainsFunc(args.Values("-d"), func(d Word) bool { return !d.Is(`\n`) && !d.Is("\n") }) {
		item = anything()
	}
	// Without -0 or -d, xargs takes quotes and backslashes out of its input.
	if slices.ContainsFunc(item.exact, func(text string) bool { return strings.ContainsAny(text, `\'"`) }) {
		item = anything()
	}
	words := args.Operands
	if len(words) == 0 {
		words = []Word{Lit("echo")}
	}
	marks := append(args.Values("-I", "-J"), args.Values("-i")...)
	if len(marks) > 1 || (len(marks) == 1 && marks[0].Kind != Literal) {
		w.opaque(c.Source, "replaces a text that is only known at run time")
	}
	if len(marks) > 0 {
		mark := marks[0].Text
		if mark == "" {
			mark = "{}"
		}
		words = w.paste(words, mark, item, args.Has("-J"))
	}
	// GNU xargs drops -I when -L or -n follows it, and appends the input instead.
	if len(marks) == 0 || args.Has("-L", "-l", "-n", "-J") {
		w.spend(len(words))
		words = append(slices.Clip(words), wordsOf(item, "(the input of xargs)"))
	}
	unknown := anything()
	w.input, w.stdin = &unknown, nil
	return w.runInside(c, words, nil).list()
}
