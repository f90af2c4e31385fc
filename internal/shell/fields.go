package shell

import (
	"strings"
)

// fields builds the words that one typed word expands to.
type fields struct {
	*walker
	source string
	whole  bool // no splitting and no patterns
	words  []Word
	field
}

// field is the word being built.
type field struct {
	started   bool
	literal   []byte // its text, leaving out what is only known at run time
	folded    int    // how much of literal is already in sum
	sum       *value // nil while it is all literal
	marks     []int  // where in literal the paths go
	shapeless bool   // a part is neither literal nor a path
	dynamic   bool
	kept      bool // quotes keep it even if it is empty
	many      bool
	plural    bool
	matches   bool // it has a wildcard
	list      bool // it has "$@" or its like
	splits    bool
	spill     Chance // that splitting makes a later word start with a dash
}

func (f *fields) write(text string) {
	f.started = true
	f.literal = append(f.literal, restoreReturns(text)...)
}

func restoreReturns(text string) string { return strings.ReplaceAll(text, returnStandIn, "\r") }

func (f *fields) value() value {
	rest := exactly(string(f.literal[f.folded:]))
	if f.sum == nil {
		return f.filled(rest)
	}
	return f.sum.then(f.filled(rest))
}

func (f *fields) append(v value) {
	sum := f.value().then(v)
	f.spend(len(sum.exact) * len(sum.prefix) / 8)
	f.started, f.sum, f.folded = true, &sum, len(f.literal)
}

// end finishes the current word.
func (f *fields) end() {
	if !f.started {
		return
	}
	v := f.value()
	word := wordOf(v, f.source)
	pasted := f.hole != nil && strings.Contains(string(f.literal), f.hole.mark)
	if f.many || pasted {
		word = wordsOf(v, f.source)
		word.Dash = max(word.Dash, f.spill)
		word.Vanishes, word.plural = f.mayMatchNothing(), f.plural || (pasted && v.split == Possibly)
		if f.splits {
			word.each = new(v.field())
		}
		if !f.dynamic && !pasted {
			word.Kind, word.Text = Glob, string(f.literal)
		}
	}
	if f.dynamic && v.empty && !f.kept {
		word.Many, word.Vanishes = true, true
	}
	if f.dynamic && !word.Many && !f.shapeless {
		word.Shape = f.shape()
	}
	f.words, f.field = append(f.words, word), field{}
}

func (f *fields) mayMatchNothing() bool {
	_, changed := f.vars.get(optionsSet)
	return f.list || (f.matches && changed)
}

func (f *fields) shape() string {
	var shape strings.Builder
	from := 0
	for _, mark := range f.marks {
		shape.Write(f.literal[from:mark])
		shape.WriteString(NameMark)
		from = mark
	}
	shape.Write(f.literal[from:])
	return shape.String()
}
