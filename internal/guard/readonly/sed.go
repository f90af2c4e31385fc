package readonly

import (
	"runtime"
	"slices"
	"strings"

	"marchas/internal/shell"
)

func checkSed(c *call) finding {
	pieces := c.Values("-e")
	if len(pieces) == 0 {
		pieces = c.Operands[:min(len(c.Operands), 1)]
	}
	// BSD's -l has no value, and its options end at the first operand.
	if bsd := (shell.Grammar{Options: "-e=", InOrder: true}).Parse(c.words); len(bsd.Operands) > 0 && !bsd.Has("-e") && c.Has("-e", "-l") {
		if first := bsd.Operands[0]; (runtime.GOOS != "linux" || c.Has("-l")) && (first.Kind != shell.Literal || sedScript(first.Text, false).class == Writes) {
			return unknown("has " + first.Source + " where BSD's sed takes its script")
		}
	}
	texts := make([]string, len(pieces))
	for i, piece := range pieces {
		texts[i] = piece.Text
		if piece.Kind == shell.Literal {
			continue
		}
		if texts[i] = piece.Shape; piece.Shape == "" || c.folder.codeName() != "" {
			return unknown("has a script that is only known at run time")
		}
	}
	return sedScript(strings.Join(texts, "\n"), slices.ContainsFunc(pieces, func(w shell.Word) bool { return w.Numeric }))
}

// sedScript judges a script. With numeric, its digits may be any lines of digits.
func sedScript(script string, numeric bool) finding {
	// Not every sed lets a delimiter stand inside brackets, as in s/[/]/x/.
	f := (&sedReader{scanner: scanner{rest: script, brackets: true}, numeric: numeric}).commands()
	if other := (&sedReader{scanner: scanner{rest: script}, numeric: numeric}).commands(); other != badSed() {
		return f.or(other)
	}
	return f
}

func badSed() finding { return unknown("has a script that is not understood") }

type sedReader struct {
	scanner
	numeric bool
}

func (r *sedReader) commands() finding {
	for {
		if r.skip(" \t\n;"); r.rest == "" {
			return finding{}
		}
		if !r.addresses() || r.rest == "" {
			return badSed()
		}
		if f := r.command(r.next()); f.class != Reads {
			return f
		}
	}
}

func (r *sedReader) addresses() bool {
	for {
		r.skip("0123456789$,~+! \t")
		if !strings.HasPrefix(r.rest, "/") && !strings.HasPrefix(r.rest, `\`) {
			return true
		}
		delimiter := r.next()
		if delimiter == '\\' {
			delimiter = r.next()
		}
		if !r.part(delimiter, true) {
			return false
		}
		r.skip("IM ")
	}
}

// part reads up to the delimiter. A file's name may stand in it only if no
// plain name holds that delimiter.
func (r *sedReader) part(delimiter byte, pattern bool) bool {
	text, ok := r.delimited(delimiter, pattern)
	plain := delimiter < 0x80 && !strings.ContainsRune("\x00\n\\[]", rune(delimiter)) && (!r.numeric || !strings.ContainsRune("0123456789- ", rune(delimiter)))
	if strings.Contains(text, shell.NameMark) {
		return ok && (delimiter == '|' || delimiter == '#') && !strings.Contains(text, `\`+shell.NameMark) && (!pattern || !strings.Contains(text, "["))
	}
	return ok && plain
}

func (r *sedReader) command(letter byte) finding {
	switch letter {
	case '{', '}', '=', 'd', 'D', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z', 'F', 'l', 'q', 'Q':
	case ':', 'b', 't', 'T':
		r.skip(" \t")
		if label := r.until(" \t\n;}#"); strings.Contains(label, shell.NameMark) {
			return badSed()
		}
	case '#', 'r', 'R', 'a', 'i', 'c':
		text := r.until("\n")
		for strings.IndexByte("aic", letter) >= 0 && (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1 && r.next() != 0 {
			text = r.until("\n")
		}
		if r.numeric {
			return badSed()
		}
	case 'w', 'W':
		return r.output()
	case 'e':
		return unknown("runs a command with its script's e")
	case 's', 'y':
		delimiter := r.next()
		if !r.part(delimiter, letter == 's') || !r.part(delimiter, false) {
			return badSed()
		}
		r.skip("gpiImM0123456789 \t") // the flags e and w read like the commands
	default:
		return badSed()
	}
	return finding{}
}

func (r *sedReader) output() finding {
	r.skip(" \t")
	if isSink(shell.Lit(r.until("\n"))) {
		return finding{}
	}
	return writes("writes a file with its script's w")
}
