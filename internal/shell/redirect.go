package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// redirect records a redirection and reports whether it may mix other text
// into the command's output.
func (w *walker) redirect(node *syntax.Redirect) (mixes bool) {
	r := Redirect{Source: w.between(node.Pos(), node.Word.End()), Dir: w.dir, Reach: w.reach}
	descriptor := ""
	if node.N != nil {
		descriptor = node.N.Value
	}
	if name, ok := strings.CutPrefix(descriptor, "{"); ok {
		w.assignNamed(Lit(strings.TrimSuffix(name, "}")), number(), r.Source)
	}
	input := anything()
	switch node.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		r.Access, r.Target = Inline, w.hereDocument(node, r.Source)
	case syntax.WordHdoc:
		r.Access, r.Target = Inline, wordOf(w.single(node.Word), w.text(node.Word))
		input = r.Target.value()
	case syntax.RdrIn:
		r.Access = ReadFile
		if process, ok := node.Word.Parts[0].(*syntax.ProcSubst); ok && len(node.Word.Parts) == 1 && process.Op == syntax.CmdIn {
			input, r.Target = w.subshell(process.Stmts), pipeWord(w.text(process))
		} else {
			r.Target = w.target(node.Word)
		}
	default:
		r.Access, r.Target = WriteFile, w.target(node.Word)
		duplicates := r.Target.Kind == Literal && r.Target.Text != "" && only(strings.TrimSuffix(r.Target.Text, "-"), digits)
		if node.Op == syntax.DplIn || (node.Op == syntax.DplOut && duplicates) {
			r.Access = Descriptor
		}
	}
	reads := r.Access == ReadFile || r.Access == Inline || node.Op == syntax.DplIn || node.Op == syntax.RdrInOut
	if r.Number = strings.TrimLeft(descriptor, "0"); descriptor == "" && !reads {
		r.Number = "1"
	} else if r.Number == "" {
		r.Number = "0"
	}
	w.script.Redirects = append(w.script.Redirects, r)
	if r.Number == "0" {
		w.input, w.stdin = &input, nil
		if r.Access == Inline {
			w.stdin = &r.Target
		}
	}
	return !reads && !r.Target.Is("/dev/null")
}

func (w *walker) target(node *syntax.Word) Word {
	if words := w.expand(nil, node); len(words) == 1 {
		return words[0]
	}
	return wordsOf(anything(), w.text(node))
}

func (w *walker) hereDocument(node *syntax.Redirect, source string) Word {
	typed := w.text(node.Word)
	delimiter := strings.Trim(typed, `\'"`)
	if len(node.Word.Parts) > 1 || strings.ContainsAny(delimiter, "\\'\"$`\n") {
		w.opaque(source, "has a delimiter that shells read in different ways")
	}
	if node.Hdoc == nil {
		return Lit("")
	}
	quoted := delimiter != typed
	if w.endsEarly(node.Hdoc, delimiter, quoted) {
		w.opaque(source, "has a body that bash may end early")
	}
	if quoted {
		return Lit(restoreReturns(node.Hdoc.Lit()))
	}
	f := fields{walker: w, whole: true}
	f.quotedParts(node.Hdoc.Parts, "$`\\")
	return wordOf(f.value(), source)
}

// endsEarly reports whether bash, which looks for the delimiter before it
// parses the body, could find it on an earlier line than the parser did.
func (w *walker) endsEarly(body *syntax.Word, delimiter string, quoted bool) bool {
	text := w.text(body)
	if !w.spend(len(text) / 4) {
		return false
	}
	if !quoted {
		text = strings.ReplaceAll(text, "\\\n", "")
	}
	text = text[:strings.LastIndexByte(text, '\n')+1]
	for line := range strings.Lines(text) {
		rest, ok := strings.CutPrefix(strings.TrimLeft(line, "\t"), delimiter)
		if ok && (rest == "\n" || (w.depth > 0 && strings.Contains(rest, ")"))) {
			return true
		}
	}
	return false
}
