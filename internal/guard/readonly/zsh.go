package readonly

import (
	"slices"
	"strings"

	"marchas/internal/shell"
)

const (
	// zshTied are variables that stand for PATH, or for zsh's own tables of commands.
	zshTied = "path cdpath fpath manpath module_path commands functions aliases galiases saliases options nameddirs dirstack STTY ARGV0"
	// zshIntegers are variables whose value zsh evaluates as arithmetic.
	zshIntegers = "COLUMNS LINES SHLVL SAVEHIST ERRNO FUNCNEST KEYTIMEOUT LISTMAX LOGCHECK TMOUT UID EUID GID EGID PERIOD BAUD " +
		"REPORTTIME REPORTMEMORY DIRSTACKSIZE TRY_BLOCK_ERROR TRY_BLOCK_INTERRUPT ZLE_RPROMPT_INDENT"
	evaluatedByZsh = "is evaluated by zsh as arithmetic, which can run code"
)

// inZsh notes what zsh, the default shell of macOS, would do that bash does not.
func inZsh(line string, script *shell.Script, note func(part string, f finding)) {
	z := shell.InZsh(line)
	for _, word := range z.Expands {
		note(word, unknown("means more in zsh than in bash; write ${name} in braces"))
	}
	for _, a := range script.Assigns {
		_, unsplit := slices.BinarySearch(z.Unsplit, a.Name)
		hasBlank := strings.ContainsAny(a.Value.Prefix+strings.Join(a.Value.Values, ""), " \t\n")
		switch {
		case a.Reach == shell.Contained:
		case shell.Among(a.Name, zshTied):
			note(a.Source, unknown("sets "+a.Name+", which in zsh can change what runs"))
		case shell.Among(a.Name, zshIntegers) && !isNumber(a.Value):
			note(a.Source, unknown(evaluatedByZsh))
		case unsplit && hasBlank:
			note(a.Source, unknown("holds several words, which zsh does not split where bash would; use an array"))
		}
	}
	for _, c := range script.Commands {
		if c.Via != nil && !shell.Among(c.Via.Name(), "command builtin") {
			continue // another shell's, or not a builtin
		}
		if shell.Among(c.Name(), "eval trap") && c.Wraps {
			note(c.Source, unknown("runs text that zsh may read otherwise than bash"))
		}
		note(c.Source, each(arithmeticInZsh(c), isNumber, Unknown, evaluatedByZsh))
	}
}

// arithmeticInZsh returns the arguments of a builtin that zsh evaluates.
func arithmeticInZsh(c *shell.Command) (words []shell.Word) {
	args := c.Args()
	switch c.Name() {
	case "exit", "return", "shift", "break", "continue":
		return args
	case "printf":
		return printedNumbers(args)
	case "test", "[", "read":
		for i := 1; i < len(args); i++ {
			if option := args[i-1].Prefix; strings.HasPrefix(option, "-") && strings.HasSuffix(option, "t") && !shell.Among(option, "-gt -lt -nt -ot") {
				words = append(words, args[i])
			}
		}
	}
	return words
}

// printedNumbers returns the arguments that printf's format takes for numbers.
func printedNumbers(args []shell.Word) (words []shell.Word) {
	args = shell.Grammar{Options: "-v=", InOrder: true}.Parse(args).Operands
	if len(args) < 2 {
		return nil
	}
	format, args := args[0], args[1:]
	var numeric []bool // of each conversion
	for _, conversion := range strings.Split(strings.ReplaceAll(format.Text, "%%", ""), "%")[1:] {
		kind := strings.TrimLeft(conversion, "-+ #.0123456789")
		if format.Kind != shell.Literal || strings.IndexAny(kind, "*$") == 0 {
			return args
		}
		numeric = append(numeric, strings.IndexAny(kind, "sbqc") != 0)
	}
	mayShift := slices.ContainsFunc(args, func(word shell.Word) bool { return word.Many })
	if format.Kind != shell.Literal || (mayShift && slices.Contains(numeric, true)) {
		return args
	}
	for i, word := range args {
		if numeric != nil && numeric[i%len(numeric)] {
			words = append(words, word)
		}
	}
	return words
}

func isNumber(word shell.Word) bool {
	texts := word.Values
	if word.Kind == shell.Literal {
		texts = []string{word.Text}
	}
	return texts != nil && strings.Trim(strings.Join(texts, ""), "0123456789.-") == ""
}
