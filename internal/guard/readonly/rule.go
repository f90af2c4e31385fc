package readonly

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

// rule is one row of the table: what a program, or a subcommand, does with
// its arguments. A row with only names cannot write, whatever it is given.
//
// Options are in the notation of [shell.Grammar]. Rows are plain data, so the
// table costs nothing when the process starts.
type rule struct {
	names string // separated by spaces
	// does is Writes or Unknown for a program with no reading form but those in
	// about and sub.
	does Class
	// about lists arguments that, alone, only print facts about the program.
	// Unless it is set, they are --help and --version.
	about string

	options string // harmless options; list all that take a value
	writes  string // options that change something
	outputs string // options whose value is a file to write; /dev/null passes
	runs    string // options that run or load other code
	closed  bool   // any option that is not listed is unknown
	lenient bool   // a word only known at run time is not suspected of being an option
	style   style

	// operands is how many it may have and still only read; with one of the
	// options in unless, any number.
	operands limit
	unless   string

	sub     []rule // its subcommands; they inherit its options unless it is apart
	changes string // the names of its subcommands that write
	apart   bool

	// check judges what the fields above cannot say, once they have passed.
	check func(*call) finding
}

type style int

const (
	inOrder    style = 1 << iota // options end at the first operand
	exact                        // no abbreviations
	singleDash                   // -name is one option

	goFlags = inOrder | exact | singleDash
)

type limit int

const (
	anyNumber limit = iota
	never           // it writes even without operands
	none
	one
	two
)

// call is a command on its way through the table.
type call struct {
	*judge
	command *shell.Command
	name    string       // with the subcommands so far
	words   []shell.Word // after the name
	shell.Args
}

func (c *call) run(row *rule, words []shell.Word) finding {
	c.words = words
	about := row.about
	if about == "" {
		about = "--help --version"
	}
	switch {
	case len(words) == 1 && isOneOf(words[0], about):
		return finding{}
	case row.does == Writes && row.sub == nil:
		return writes("changes files or other state")
	case row.inert():
		return finding{}
	}
	c.Args = row.grammar().Parse(words)
	f := c.options(row)
	if row.sub != nil && len(c.Operands) > 0 {
		return f.or(c.subcommand(row))
	}
	if row.does != Reads {
		return f.or(finding{class: row.does, why: "runs code, or does work, that may change files"})
	}
	if f = f.or(c.operands(row)); row.check != nil && f.class != Writes {
		return f.or(row.check(c))
	}
	return f
}

func (p *rule) inert() bool {
	return p.does == Reads && p.writes == "" && p.outputs == "" && p.runs == "" && !p.closed &&
		p.operands == anyNumber && p.sub == nil && p.check == nil
}

func (p *rule) grammar() shell.Grammar {
	return shell.Grammar{
		Options:    p.writes + " " + p.outputs + " " + p.runs + " " + p.unless + " " + p.options,
		InOrder:    p.style&inOrder != 0 || p.sub != nil,
		Exact:      p.style&exact != 0,
		SingleDash: p.style&singleDash != 0,
	}
}

func (c *call) options(row *rule) (f finding) {
	for _, option := range c.Options {
		if f = f.or(c.option(row, option)); f.class == Writes {
			return f
		}
	}
	if c.mayBeOutOfStep() {
		f = f.or(c.optionsAnywhere(row))
	}
	noOptionMatters := row.writes == "" && row.outputs == "" && row.runs == "" && !row.closed
	if row.lenient || noOptionMatters {
		return f
	}
	for _, unsure := range c.Unsure {
		f = f.or(c.doubt(unsure.Word, unsure.Chance))
	}
	return f
}

// mayBeOutOfStep reports whether the program could see options where the grammar
// saw none: an option that is not listed might take the next word as its value,
// be it the "--" or the -S of --src-prefix -S --output=file.
func (c *call) mayBeOutOfStep() bool {
	unlisted := false
	for _, option := range c.Options {
		if unlisted && strings.HasPrefix(option.Value.Prefix, "-") {
			return true
		}
		unlisted = !option.Listed() && !option.HasValue
	}
	dashes := len(c.words) - c.AfterDashes - 1
	return unlisted && c.AfterDashes > 0 && dashes > 0 && strings.HasPrefix(c.words[dashes-1].Prefix, "-")
}

// optionsAnywhere judges each word as if an option could start there.
func (c *call) optionsAnywhere(row *rule) (f finding) {
	grammar := row.grammar()
	for i := range c.words {
		if !strings.HasPrefix(c.words[i].Prefix, "-") {
			continue
		}
		for _, option := range grammar.Parse(c.words[i : i+1]).Options {
			f = f.or(c.option(row, option))
		}
	}
	return f
}

func (c *call) option(p *rule, option shell.Option) finding {
	switch {
	case !option.Listed() && (p.closed || p.sub != nil):
		return unknown("has the option " + option.Name + ", which is not known to be read-only")
	case !option.Listed():
	case shell.Among(option.Entry, p.writes):
		return writes("changes something with " + option.Name)
	case shell.Among(option.Entry, p.outputs) && c.isTemporary(option.Value, c.command.Dir):
		return scratch()
	case shell.Among(option.Entry, p.outputs) && !isSink(option.Value):
		return writes("writes a file with " + option.Name)
	case shell.Among(option.Entry, p.runs):
		return unknown("can run other code with " + option.Name)
	}
	return finding{}
}

// doubt judges a word that has some chance of becoming an option.
func (c *call) doubt(word shell.Word, chance shell.Chance) finding {
	switch chance {
	case shell.Possibly:
		return unknown("has " + word.Source + ", which is only known at run time and could be an option that writes")
	case shell.OddName:
		if name := c.folder.optionName(); name != "" {
			return unknown("has " + word.Source + ", and the file " + shell.Quote(name) + " could be taken for an option")
		}
	case shell.Never:
	}
	return finding{}
}

func (c *call) operands(row *rule) finding {
	if row.operands == anyNumber || slices.ContainsFunc(c.Options, func(o shell.Option) bool { return shell.Among(o.Entry, row.unless) }) {
		return finding{}
	}
	if len(c.Operands) > int(row.operands-none) {
		return writes("changes something" + without(row.unless))
	}
	for _, word := range c.words {
		if word.Many && row.operands != never {
			return unknown("has " + word.Source + ", which could become an operand that it writes to")
		}
	}
	return finding{}
}

// without names the first option that would make a command a read.
func without(options string) string {
	if options == "" {
		return " when given these operands"
	}
	return " unless it is given " + options[:strings.IndexAny(options+" ", "|= ")]
}

func (c *call) subcommand(parent *rule) finding {
	name, rest := c.Operands[0], c.Operands[1:]
	if c.AfterDashes > 0 {
		return unknown("has -- before its subcommand")
	}
	if name.Kind != shell.Literal {
		return unknown("has a subcommand that is only known at run time")
	}
	c.name += " " + name.Text
	row := rule{does: Writes}
	if found := rowOf(parent.sub, name.Text); found != nil {
		row = *found
	} else if !shell.Among(name.Text, parent.changes) {
		if parent.does == Writes {
			return writes("changes files or other state")
		}
		return unknown("runs " + c.name + ", which is not known to be read-only")
	}
	if row.about == "" {
		row.about = "--help -h"
	}
	if !parent.apart {
		row.options += " " + parent.options
		row.writes = strings.TrimSpace(row.writes + " " + parent.writes)
		row.outputs = strings.TrimSpace(row.outputs + " " + parent.outputs)
		row.runs = strings.TrimSpace(row.runs + " " + parent.runs)
		row.closed, row.lenient = row.closed || parent.closed, row.lenient || parent.lenient
		row.style |= parent.style
	}
	var f finding
	if parent.check != nil {
		f = parent.check(c)
	}
	return f.or(c.run(&row, rest))
}

// each returns a finding for the first of the words that fails the test.
func each(words []shell.Word, harmless func(shell.Word) bool, class Class, why string) finding {
	for _, word := range words {
		if !harmless(word) {
			if word.Kind == shell.Dynamic {
				class = Unknown
			}
			return finding{class: class, why: "has " + word.Source + ", which " + why}
		}
	}
	return finding{}
}
