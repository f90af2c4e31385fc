package shell

import "strings"

// Kind says how much is known of a word before the line runs.
type Kind uint8

// The kinds of word.
const (
	Literal Kind = iota // exactly Text
	Glob                // the names that match the pattern in Text
	Dynamic             // only known at run time
)

// Chance says whether something can happen at run time.
type Chance uint8

// The chances, in rising order.
const (
	Never    Chance = iota
	OddName         // only if a file has a name such as "-i" or "a -i"
	Possibly        // nothing rules it out
)

// Word is one word of a command, after quotes, braces and the variables with
// one known value have been resolved.
type Word struct {
	Kind Kind
	// Text is a Literal's value, a Glob's pattern or a Dynamic word's source.
	Text string
	// Prefix is what the word is sure to start with.
	Prefix string
	// Source is the word as it was typed.
	Source string
	// Many is set when it may become no argument, or several.
	Many bool
	// Vanishes is set when it may become no argument.
	Vanishes bool
	// Dash is the chance that it yields an argument starting with a dash that
	// Prefix does not show.
	Dash Chance
	// Values lists all that a Dynamic word can be, where that is known: the
	// variable of "for x in a b" has two. If it Vanishes, "" stands for no word.
	Values []string
	// Numeric is set when a 1 in Values may stand for any number.
	Numeric bool
	// Shape is the text of a Dynamic word with NameMark for each part only known
	// at run time, if all of those are paths; otherwise "".
	Shape string
	// Pipe is set for a process substitution.
	Pipe bool

	each   *value  // what holds for each argument that it becomes
	plural bool    // it may become several even if no file's name has a blank
	pasted *pasted // set when find or xargs fills in a part of it
}

// NameMark stands for a path in [Word.Shape].
const NameMark = "\x00"

// Lit returns the literal word with the given text.
func Lit(text string) Word {
	return Word{Text: text, Prefix: text, Source: text}
}

// Is reports whether the word is literally text.
func (w Word) Is(text string) bool { return w.Kind == Literal && w.Text == text }

// String returns the word as it could be typed.
func (w Word) String() string {
	if w.Kind == Literal {
		return Quote(w.Text)
	}
	return w.Source
}

// From returns the word without the first n bytes of its Prefix.
func (w Word) From(n int) Word {
	rest := Word{Kind: w.Kind, Text: w.Text, Prefix: w.Prefix[n:], Source: w.Source, Many: w.Many, Dash: w.Dash, Numeric: w.Numeric}
	if w.Kind != Dynamic {
		rest.Text = w.Text[n:]
	}
	if w.Kind != Literal && rest.Prefix == "" {
		rest.Dash = Possibly
	}
	for _, v := range w.Values {
		rest.Values = append(rest.Values, v[n:])
	}
	return rest
}

func (w Word) value() value {
	switch {
	case w.Kind == Literal:
		return exactly(w.Text)
	case w.each == nil:
		return anything()
	}
	return *w.each
}

// wordOf returns the single argument that holds v.
func wordOf(v value, source string) Word {
	if text, ok := v.only(); ok {
		return Word{Text: text, Prefix: text, Source: source}
	}
	word := Word{Kind: Dynamic, Text: source, Prefix: v.prefix, Source: source, Values: v.exact, Numeric: v.numeric, each: new(v)}
	if v.prefix == "" {
		word.Dash = v.dash
	}
	return word
}

// wordsOf returns a word that becomes any number of arguments like v.
func wordsOf(v value, source string) Word {
	word := wordOf(v.open(), source)
	word.Many, word.Vanishes, word.plural = true, true, true
	return word
}

// Quote returns text as one word that any POSIX shell reads back unchanged.
func Quote(text string) string {
	if text != "" && only(text, letters+digits+"_-+./:,@%") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	blanks  = " \t\n"
)

// only reports whether every character of text is in set.
func only(text, set string) bool { return strings.Trim(text, set) == "" }

func isName(text string) bool {
	return text != "" && !only(text[:1], digits) && only(text, letters+digits+"_")
}

// Among reports whether name is one of the space-separated names. Lists written
// this way cost nothing when the process starts.
func Among(name, names string) bool {
	if name == "" || strings.Contains(name, " ") {
		return false
	}
	for from := 0; ; from++ {
		at := strings.Index(names[from:], name)
		if at < 0 {
			return false
		}
		from += at
		if end := from + len(name); (from == 0 || names[from-1] == ' ') && (end == len(names) || names[end] == ' ') {
			return true
		}
	}
}
