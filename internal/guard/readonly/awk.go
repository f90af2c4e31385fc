package readonly

import (
	"strings"

	"marchas/internal/shell"
)

func checkAwk(c *call) finding {
	programs := c.Values("-e")
	if len(programs) == 0 {
		programs = c.Operands[:min(len(c.Operands), 1)]
	}
	var f finding
	for _, program := range programs {
		if program.Kind != shell.Literal {
			return unknown("has a program that is only known at run time; pass values with -v")
		}
		f = f.or(c.awkProgram(program.Text))
	}
	// In -v name=$file, what follows a blank in the name would be the program.
	if len(c.Unsure) > 0 && c.folder.codeName() != "" {
		return f.or(unknown("has " + c.Unsure[0].Word.Source + ", which needs quotes"))
	}
	return f
}

func (c *call) awkProgram(text string) finding {
	if !strings.ContainsAny(text, "|>@") && !strings.Contains(text, "system") {
		return finding{}
	}
	// Not every awk lets a slash stand inside brackets, as in /[/]/.
	f := (&awkReader{scanner: scanner{rest: text, brackets: true}, call: c}).read()
	if !strings.Contains(text, "[") {
		return f
	}
	if other := (&awkReader{scanner: scanner{rest: text}, call: c}).read(); other != badAwk() {
		return f.or(other)
	}
	return f
}

func badAwk() finding { return unknown("has a program that is not understood") }

// slash is what a / would be at some point of an awk program.
type slash int

const (
	startsPattern slash = iota
	divides
	eitherOne // awks disagree
)

// awkReader looks for the ways out of awk: system, pipes, print > and @.
type awkReader struct {
	scanner
	call       *call
	slash      slash
	lastSymbol byte // 0 after a word
	lastWord   string
	opened     []string // the word before each open bracket
	printing   bool
	printDepth int
}

const awkWord = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_."

func (r *awkReader) read() finding {
	for r.skip(" \t\r"); r.rest != ""; r.skip(" \t\r") {
		var f finding
		if word := r.skip(awkWord); word != "" {
			f = r.word(word)
		} else {
			f = r.symbol(r.next())
		}
		if f.class != Reads {
			return f
		}
	}
	return finding{}
}

func (r *awkReader) word(word string) finding {
	r.slash, r.lastWord, r.lastSymbol = divides, word, 0
	switch {
	case word == "system":
		return unknown("runs a command with system()")
	case (word[0] <= '9' || strings.Contains(word, ".")) && strings.Trim(word, "0123456789.xXabcdefABCDEF") != "":
		return badAwk() // awk reads 1system as two words
	case word == "print" || word == "printf":
		r.slash, r.printing, r.printDepth = startsPattern, true, len(r.opened)
	case shell.Among(word, "return else do exit in"):
		r.slash = startsPattern
	case shell.Among(word, "length getline case"):
		r.slash = eitherOne
	}
	return finding{}
}

func (r *awkReader) symbol(c byte) finding {
	before, word, symbol := r.slash, r.lastWord, r.lastSymbol
	r.slash, r.lastWord, r.lastSymbol = startsPattern, "", c
	switch c {
	case '#':
		r.until("\n")
		r.slash = before
	case '\\':
		r.slash, r.lastWord = before, word
		if r.next() != '\n' {
			return badAwk()
		}
	case '"', '/':
		if c == '/' && before == divides {
			break
		}
		text, ok := r.delimited(c, c == '/')
		// An escaped ] ends the brackets for one awk and not for another.
		ambiguous := before == eitherOne || (r.brackets && hasOpenBracket(text))
		if !ok || (c == '/' && ambiguous) {
			return badAwk()
		}
		r.slash = divides
		if after := strings.TrimLeft(r.rest, " "); c == '"' && strings.IndexByte("{;(", symbol) >= 0 && strings.HasPrefix(after, "| getline") {
			r.rest = after[1:]
			return r.command(text, !strings.Contains(text, `\`))
		}
	case '(', '[':
		r.opened = append(r.opened, word)
	case ')', ']':
		if len(r.opened) == 0 {
			return badAwk()
		}
		if r.slash = divides; shell.Among(r.opened[len(r.opened)-1], "if while for") {
			r.slash = eitherOne
		}
		r.opened = r.opened[:len(r.opened)-1]
	case '+', '-':
		if strings.HasPrefix(r.rest, string(c)) {
			r.next()
			r.slash = eitherOne
		}
	case ';', '}':
		r.printing = false
	case '\n':
		r.printing = r.printing && (before != divides || len(r.opened) > r.printDepth)
	case '@':
		return unknown("loads or calls other code with @")
	case '>':
		if r.printing && len(r.opened) <= r.printDepth && !strings.HasPrefix(r.rest, "=") {
			r.skip(">")
			if target, ok := r.target(); !ok || !isSink(shell.Lit(target)) {
				return writes("writes a file with print >")
			}
		}
	case '|':
		if r.skip("|") == "" {
			command, ok := r.target()
			return r.command(command, ok && r.printing)
		}
	}
	return finding{}
}

// hasOpenBracket reports whether a pattern ends inside brackets when a
// backslash quotes the ] after it.
func hasOpenBracket(pattern string) bool {
	open := false
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case '[':
			open = true
		case ']':
			open = false
		}
	}
	return open
}

// target takes the string that ends a print statement, if it is a plain one.
func (r *awkReader) target() (string, bool) {
	if r.skip(" \t"); r.next() != '"' {
		return "", false
	}
	text, ok := r.delimited('"', false)
	r.skip(" \t")
	r.slash = divides
	return text, ok && !strings.Contains(text, `\`) && r.rest != "" && strings.IndexByte(";}\n", r.rest[0]) >= 0
}

// command judges the command of print | "sort" or "date" | getline, if it is known.
func (r *awkReader) command(command string, known bool) finding {
	if j := r.call.judge; known && j.nesting == 0 {
		j.nesting++
		defer func() { j.nesting-- }()
		if j.judgeLine("sh -c "+shell.Quote(command)).Class == Reads {
			return finding{}
		}
	}
	return unknown("runs a command through a pipe in its program")
}
