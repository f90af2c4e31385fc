package shell

import (
	"slices"
	"strings"
)

// Grammar says how a program reads its arguments. The zero value is GNU's way:
// bundled short options, abbreviated long ones, options after operands, and --.
type Grammar struct {
	// Options lists the options, separated by spaces, each with its spellings
	// joined by "|". A final "=" marks one that takes a value, and "=?" one
	// whose value is optional and so must be attached:
	//
	//	-n|--quiet -e|--expression= -i|--in-place=?
	//
	// An option that is not listed is taken to have no value.
	Options string
	// InOrder ends the options at the first operand.
	InOrder bool
	// Exact turns off abbreviations.
	Exact bool
	// SingleDash reads -name and --name as one option, as Go's flag package does.
	SingleDash bool
}

// Args are a command's arguments, read by a [Grammar].
type Args struct {
	// Options has every reading of an ambiguous abbreviation, and -vv as one -v.
	Options []Option
	// Operands includes the words only known at run time that may be options.
	Operands []Word
	// Unsure lists the words that could become options not in Options.
	Unsure []Unsure
	// AfterDashes is how many of the operands follow a "--".
	AfterDashes int
}

// Unsure is a word that could become any option, and the chance that it does.
type Unsure struct {
	Word   Word
	Chance Chance
}

// Option is one option of a command.
type Option struct {
	// Name is as it was typed, without its value: -o or --out.
	Name string
	// Entry is its entry in Grammar.Options, or "".
	Entry    string
	Value    Word
	HasValue bool
}

// Listed reports whether the grammar knows the option.
func (o Option) Listed() bool { return o.Entry != "" }

// Is reports whether one of the names is a spelling of the option.
func (o Option) Is(names ...string) bool {
	if !o.Listed() {
		return slices.Contains(names, o.Name)
	}
	for spelling := range strings.SplitSeq(strings.TrimRight(o.Entry, "=?"), "|") {
		if slices.Contains(names, spelling) {
			return true
		}
	}
	return false
}

// Has reports whether one of the named options was given, in any spelling.
func (a Args) Has(names ...string) bool {
	return slices.ContainsFunc(a.Options, func(o Option) bool { return o.Is(names...) })
}

// Values returns the value of each use of the named options.
func (a Args) Values(names ...string) []Word {
	var values []Word
	for _, option := range a.Options {
		if option.Is(names...) {
			values = append(values, option.Value)
		}
	}
	return values
}

// Parse reads the words after a program's name.
func (g Grammar) Parse(words []Word) Args {
	p := optionParser{Grammar: g, rest: words}
	for len(p.rest) > 0 {
		word := p.rest[0]
		isOption := strings.HasPrefix(word.Prefix, "-") && !word.Is("-")
		if word.Is("--") {
			p.rest = p.rest[1:]
			p.AfterDashes = len(p.rest)
			break
		}
		p.doubt(word, word.Dash)
		if !isOption && g.InOrder {
			break
		}
		if p.rest = p.rest[1:]; isOption && word.plural {
			p.doubt(word, Possibly)
		}
		if isOption && p.Args.Options == nil {
			p.Args.Options = make([]Option, 0, 2)
		}
		switch {
		case !isOption && p.Operands == nil && !slices.ContainsFunc(p.rest, mayNotBeOperand):
			p.Operands = slices.Clip(words[len(words)-len(p.rest)-1:]) // the usual case needs no copy
			return p.Args
		case !isOption:
			p.Operands = append(p.Operands, word)
		case word.Prefix == "-" || word.Prefix == "--":
			// It may turn out to be any option, or just the dashes.
			p.doubt(word, Possibly)
			p.Operands = append(p.Operands, word)
		case g.SingleDash || strings.HasPrefix(word.Prefix, "--"):
			p.long(word)
		default:
			p.bundle(word)
		}
	}
	if p.Operands == nil {
		p.Operands = slices.Clip(p.rest)
	} else {
		p.Operands = append(p.Operands, p.rest...)
	}
	return p.Args
}

func mayNotBeOperand(word Word) bool {
	return word.Dash != Never || strings.HasPrefix(word.Prefix, "-")
}

type optionParser struct {
	Grammar
	Args
	rest []Word
}

func (p *optionParser) doubt(word Word, chance Chance) {
	if chance != Never {
		p.Unsure = append(p.Unsure, Unsure{word, chance})
	}
}

// entries fills an empty list with the entry spelled name or else, for a long option, those
// that name abbreviates.
func (g Grammar) entries(entries []string, name string) (_ []string, exact bool) {
	if strings.ContainsAny(name, " |=") {
		return append(entries, ""), false
	}
	if g.SingleDash {
		name = "-" + strings.TrimLeft(name, "-")
	}
	list := g.Options
	for from := 0; ; from++ {
		at := strings.Index(list[from:], name)
		if at < 0 {
			break
		}
		from += at
		before := list[:from]
		if g.SingleDash {
			before = strings.TrimSuffix(before, "-")
		}
		if before != "" && !strings.ContainsAny(before[len(before)-1:], " |") {
			continue
		}
		entry, _, _ := strings.Cut(list[strings.LastIndexByte(before, ' ')+1:], " ")
		if after := list[from+len(name):]; after == "" || strings.ContainsAny(after[:1], " |=") {
			return append(entries[:0], entry), true
		}
		if !g.Exact && len(name) > 2 && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	if len(entries) == 0 {
		return append(entries, ""), false
	}
	return entries, false
}

func (p *optionParser) long(word Word) {
	name, _, attached := strings.Cut(word.Prefix, "=")
	if !attached && word.Kind != Literal {
		p.doubt(word, Possibly)
		return
	}
	entries, exact := p.entries(make([]string, 0, 4), name)
	option := Option{Name: name}
	if attached {
		option.Value, option.HasValue = word.From(len(name)+1), true
	} else if !slices.ContainsFunc(entries, func(entry string) bool { return !strings.HasSuffix(entry, "=") }) {
		// What looks like an abbreviation may be the whole name of an option that
		// is not listed and takes no value, so it must not swallow another option.
		if exact || (len(p.rest) > 0 && !mayNotBeOperand(p.rest[0])) {
			option.Value, option.HasValue = p.next()
		}
	}
	for _, option.Entry = range entries {
		p.Args.Options = append(p.Args.Options, option)
	}
}

func (p *optionParser) bundle(word Word) {
	var seen [256]bool
	for i := 1; i < len(word.Prefix); i++ {
		if seen[word.Prefix[i]] {
			continue
		}
		seen[word.Prefix[i]] = true
		option := Option{Name: "-" + word.Prefix[i:i+1]}
		entries, _ := p.entries(make([]string, 0, 1), option.Name)
		option.Entry = entries[0]
		needsValue := strings.HasSuffix(option.Entry, "=")
		if !needsValue && !strings.HasSuffix(option.Entry, "=?") {
			p.Args.Options = append(p.Args.Options, option)
			continue
		}
		if i+1 < len(word.Prefix) || word.Kind != Literal {
			option.Value, option.HasValue = word.From(i+1), true
			// With nothing attached after all, it takes the next word.
			if needsValue && i+1 == len(word.Prefix) && word.Kind == Dynamic && len(p.rest) > 0 {
				p.doubt(word, Possibly)
			}
		} else if needsValue {
			option.Value, option.HasValue = p.next()
		}
		p.Args.Options = append(p.Args.Options, option)
		return
	}
	if word.Kind != Literal {
		p.doubt(word, Possibly)
	}
}

// next takes the following word as an option's value.
func (p *optionParser) next() (Word, bool) {
	if len(p.rest) == 0 {
		return Word{}, false
	}
	word := p.rest[0]
	p.rest = p.rest[1:]
	// No word, or several, would shift the meaning of those that follow.
	if word.plural || word.Kind == Glob || (word.Vanishes && len(p.rest) > 0) {
		p.doubt(word, Possibly)
	} else if word.Many {
		p.doubt(word, word.Dash)
	}
	return word, true
}
