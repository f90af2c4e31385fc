package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (w *walker) words(nodes []*syntax.Word) []Word {
	words := make([]Word, 0, len(nodes))
	for _, node := range nodes {
		words = w.expand(words, node)
	}
	return words
}

// expand appends the words that node becomes as a command's argument.
func (w *walker) expand(words []Word, node *syntax.Word) []Word {
	source := w.text(node)
	if text := node.Lit(); text != "" && !strings.ContainsAny(text, `\*?[{~`+returnStandIn) && w.hole == nil {
		return append(words, Word{Text: text, Prefix: text, Source: source})
	}
	if process, ok := node.Parts[0].(*syntax.ProcSubst); ok && len(node.Parts) == 1 {
		w.processSubstitution(process)
		return append(words, pipeWord(source))
	}
	f := fields{walker: w, source: source, words: words}
	alternatives, ok := w.braces(node)
	for _, parts := range alternatives {
		f.parts(parts)
		f.end()
	}
	if !ok {
		return append(f.words[:len(words)], wordsOf(anything(), source))
	}
	return f.words
}

// single returns the value of a word that is neither split nor matched against
// files, such as the right side of an assignment.
func (w *walker) single(node *syntax.Word) value {
	if node == nil {
		return exactly("")
	}
	f := fields{walker: w, whole: true}
	f.parts(node.Parts)
	return f.value()
}

func pipeWord(source string) Word {
	word := wordOf(value{prefix: "/dev/fd/", path: true}, source)
	word.Pipe = true
	return word
}

func (w *walker) processSubstitution(node *syntax.ProcSubst) {
	w.apart(func() {
		if node.Op == syntax.CmdOut {
			unknown := anything()
			w.input, w.stdin = &unknown, nil
		}
		w.subshell(node.Stmts)
	})
}

func (f *fields) parts(parts []syntax.WordPart) {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text := part.Value
			if i == 0 {
				text = f.tilde(text, len(parts) == 1)
			}
			f.unquoted(text, i < len(parts)-1)
		case *syntax.SglQuoted:
			f.singleQuoted(part, len(parts) == 1)
		case *syntax.DblQuoted:
			f.write("")
			f.kept = true
			f.quotedParts(part.Parts, "$`\\\"")
		default:
			f.expansion(part, false)
		}
	}
}

// tilde expands a leading ~ and returns the rest of text.
func (f *fields) tilde(text string, last bool) string {
	user, _, slash := strings.Cut(text, "/")
	switch {
	case !strings.HasPrefix(user, "~") || (!slash && !last):
		return text
	case user == "~":
		f.insert(f.lookup("HOME"), true)
	case isName(user[1:]):
		f.insert(value{split: OddName, path: true}, true)
	case only(user[1:], digits+"+-"):
		f.insert(anything(), true)
	default:
		return text
	}
	return text[len(user):]
}

// unquoted adds typed text, in which backslashes quote and wildcards match.
func (f *fields) unquoted(text string, more bool) {
	lastBracket := strings.LastIndexByte(text, ']')
	for i := 0; i < len(text); i++ {
		c := text[i]
		opensBrackets := c == '[' && (more || i < lastBracket)
		if c == '\\' && i+1 < len(text) {
			i++
		} else if !f.whole && (c == '*' || c == '?' || opensBrackets) {
			f.wildcard(c)
			continue
		}
		f.write(text[i : i+1])
	}
}

func (f *fields) wildcard(c byte) {
	f.append(fileName())
	f.literal = append(f.literal, c)
	f.folded, f.many, f.matches = len(f.literal), true, true
}

// quotedParts adds the inside of double quotes or of a here-document, where a
// backslash quotes only the characters in special.
func (f *fields) quotedParts(parts []syntax.WordPart, special string) {
	for _, part := range parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			f.expansion(part, true)
			continue
		}
		for i := 0; i < len(lit.Value); i++ {
			if lit.Value[i] == '\\' && i+1 < len(lit.Value) && strings.IndexByte(special, lit.Value[i+1]) >= 0 {
				i++
			}
			f.write(lit.Value[i : i+1])
		}
	}
}

func (f *fields) expansion(part syntax.WordPart, quoted bool) {
	v := anything()
	switch part := part.(type) {
	case *syntax.ParamExp:
		var several bool
		if v, several = f.parameter(part); several && f.whole {
			v = v.list()
		} else if several {
			v = v.open()
			f.many, f.list, f.plural, f.splits, f.spill = true, true, true, true, max(f.spill, v.dash)
			f.insert(v, quoted)
			*f.sum = f.sum.or(v)
			f.sum.prefix = ""
			return
		}
	case *syntax.CmdSubst:
		v = f.substitution(part)
	case *syntax.ArithmExp:
		f.nested(func() { f.arithmetic(part.X) })
		v = number()
	case *syntax.ProcSubst:
		f.processSubstitution(part)
		v = token()
	case *syntax.ExtGlob:
		// Outside a pattern, zsh reads *(e:code:) as code to run.
		if !f.whole || strings.ContainsAny(part.Pattern.Value, "$`<>'\"\\") {
			f.opaque(f.text(part), "is an extended pattern, which can hold code")
		}
	default:
		f.opaque(f.text(part), "is not bash")
	}
	f.insert(v, quoted)
}

func (w *walker) substitution(node *syntax.CmdSubst) value {
	if source := w.text(node); node.TempFile || node.ReplyVar {
		w.opaque(source, "runs in the shell itself")
	} else if node.Backquotes && (strings.Count(source, "`") > 2 || strings.Contains(source, `\\`)) {
		w.opaque(source, "nests quoting inside backquotes; write it as $(...)")
	}
	return w.subshell(node.Stmts).orEmpty() // any command can fail
}

// insert adds the result of an expansion.
func (f *fields) insert(v value, quoted bool) {
	splits := !quoted && !f.whole
	if splits {
		if _, changed := f.vars.get("IFS"); changed {
			v = anything()
		}
	}
	if text, ok := v.only(); ok && f.spend(len(text)) {
		if splits {
			f.split(text)
		} else {
			f.write(text)
		}
		return
	}
	f.dynamic, f.marks = true, append(f.marks, len(f.literal))
	f.shapeless = f.shapeless || !v.named
	if splits && v.split != Never {
		f.many, f.splits, f.plural = true, true, f.plural || v.plural
		f.spill = max(f.spill, v.split)
		if strings.ContainsAny(v.prefix, blanks+"*?[") {
			v.prefix = ""
		}
	}
	f.append(v)
}

// split adds the known value of an unquoted expansion.
func (f *fields) split(text string) {
	for i := range len(text) {
		switch c := text[i]; c {
		case ' ', '\t', '\n':
			f.end()
		case '*', '?', '[':
			f.wildcard(c)
		default:
			f.write(text[i : i+1])
		}
	}
}
