package readonly

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/shell/program"
)

// prefix is the first words of a command, from an allow or deny list.
type prefix struct {
	entry string
	words []string
}

// prefixes reads entries such as "make lint", "make lint *" and "Bash(make lint:*)".
func prefixes(entries []string) []prefix {
	var list []prefix
	for _, entry := range entries {
		text := commandOf(entry)
		words := strings.Fields(text)
		if strings.ContainsAny(text, `'"\~$`) {
			if script, err := parse(text); err == nil && len(script.Commands) > 0 {
				words = words[:0]
				for _, word := range script.Commands[0].Words {
					words = append(words, word.Text)
				}
			}
		}
		if len(words) > 0 {
			list = append(list, prefix{entry, words})
		}
	}
	return list
}

func commandOf(entry string) string {
	text := strings.TrimSpace(entry)
	if inner, ok := strings.CutPrefix(text, "Bash("); ok {
		text = strings.TrimSpace(strings.TrimSuffix(inner, ")"))
	}
	return strings.TrimSuffix(strings.TrimSuffix(text, ":*"), " *")
}

// denials is prefixes for a deny list. An entry that matches nothing would deny nothing and tell nobody,
// so each is also read in every other way in which it could be meant: as a regular expression, pasted
// with its prompt or its quotes, or with "..." or <name> for the rest.
func denials(entries []string) []prefix {
	list := prefixes(entries)
	plain := strings.NewReplacer(`\s+`, " ", `\s*`, " ", `\s`, " ", `\b`, "", ".*", "*", ".+", "*", `\.`, ".", "...", "*", "…", "*",
		`"`, "", "'", "", "`", "", "“", "", "”", "", "‘", "", "’", "", "\u200b", "", "\ufeff", "")
	for _, entry := range entries {
		text := commandOf(entry)
		if len(text) > 2 && text[0] == '/' && strings.HasSuffix(text, "/") {
			text = text[1 : len(text)-1]
		}
		for _, text := range alternatives(strings.Trim(plain.Replace(text), "^$ ")) {
			words := strings.Fields(strings.TrimRight(strings.TrimLeft(text, "^$!>-% "), "$: "))
			for i, word := range words {
				if strings.HasPrefix(word, "<") || (strings.HasPrefix(word, "[") && strings.HasSuffix(word, "]")) {
					words[i] = "*"
				}
			}
			for len(words) > 1 && words[len(words)-1] == "*" {
				words = words[:len(words)-1]
			}
			for len(words) > 1 && (words[0] == "*" || strings.Contains(words[0], "=")) {
				words = words[1:]
			}
			if len(words) > 0 {
				list = append(list, prefix{entry, words})
			}
		}
	}
	return list
}

// alternatives spells out "git (log|show)", "git {log,show}", "git log|show" and "curl | wget".
func alternatives(text string) []string {
	const most = 64
	start := strings.IndexAny(text, "({")
	end := strings.IndexAny(text, ")}")
	if start < 0 || end < start {
		parts := strings.FieldsFunc(text, func(r rune) bool { return r == '|' || r == '&' })
		for i := 1; i < len(parts) && !strings.Contains(text, " |") && strings.Contains(parts[0], " "); i++ {
			if !strings.Contains(parts[i], " ") {
				parts[i] = parts[0][:strings.LastIndexByte(parts[0], ' ')+1] + parts[i]
			}
		}
		return parts
	}
	var all []string
	for choice := range strings.FieldsFuncSeq(text[start+1:end], func(r rune) bool { return r == '|' || r == ',' }) {
		if all = append(all, alternatives(text[:start]+choice+text[end+1:])...); len(all) > most {
			break
		}
	}
	return all
}

// allows reports whether the command surely starts with the prefix.
func (p prefix) allows(words []shell.Word) bool {
	for i, want := range p.words {
		if i >= len(words) || words[i].Text != want {
			return false
		}
	}
	return true
}

// deniedBy returns the first entry that the command, or one that it may run, could match; or "".
func deniedBy(deny []prefix, c *shell.Command) string {
	if len(deny) == 0 {
		return ""
	}
	for _, guess := range append([]shell.Guess{{Words: c.Words, Marked: true}}, c.MayRun()...) {
		for _, p := range deny {
			// A lone word among a program's arguments is no sign of a command.
			if (guess.Marked || len(p.words) > 1) && p.mayMatch(guess.Words) {
				return p.entry
			}
		}
	}
	return ""
}

func (p prefix) mayMatch(words []shell.Word) bool {
	// "*.env" and "*secret*" may stand anywhere in a command.
	if first := p.words[0]; len(p.words) == 1 && strings.HasPrefix(first, "*") {
		return slices.ContainsFunc(words, func(word shell.Word) bool { return fits(word.Text, first) })
	}
	name := program.Name(words[0])
	return name != "" && fits(name, program.Name(shell.Lit(p.words[0]))) && mayStartWith(words[1:], p.words[1:])
}

// fits reports whether text is what a word of a deny entry names, in which * stands for anything.
// Letter case counts only in a short option: macOS opens .ENV for .env, and people write "Git Log".
func fits(text, want string) bool {
	if isShortOption := len(want) > 1 && want[0] == '-' && want[1] != '-'; !isShortOption {
		text, want = strings.ToLower(text), strings.ToLower(want)
	}
	flat := strings.NewReplacer("/", "\x00")
	matched, _ := path.Match(flat.Replace(strings.TrimPrefix(want, "./")), flat.Replace(strings.TrimPrefix(text, "./")))
	return matched || path.Clean(text) == path.Clean(want)
}

// mayStartWith reports whether args could begin with the wanted words, leaving
// out options and what may be their values: "git -C x log" matches "git log".
func mayStartWith(args []shell.Word, want []string) bool {
	afterOption, anywhere := false, false
	for _, arg := range args {
		for len(want) > 0 && want[0] == "*" {
			want, anywhere = want[1:], true
		}
		if len(want) == 0 {
			break
		}
		start, _, _ := strings.Cut(want[0], "*")
		couldBecome := arg.Kind != shell.Literal && (strings.HasPrefix(want[0], arg.Prefix) || (start != want[0] && strings.HasPrefix(arg.Prefix, start)))
		option, _, _ := strings.Cut(arg.Prefix, "=")
		switch {
		case arg.Many && couldBecome:
			return true
		case couldBecome, arg.Kind == shell.Literal && fits(arg.Text, want[0]), option == want[0], bundles(arg.Prefix, want[0]):
			want = want[1:]
		case !anywhere && !afterOption && !strings.HasPrefix(arg.Prefix, "-") && !strings.HasPrefix(want[0], "-") && !namesFile(want[0]):
			return false
		}
		afterOption = strings.HasPrefix(arg.Prefix, "-")
	}
	return len(want) == 0
}

// bundles reports whether a word such as -rn holds the short option want.
func bundles(word, want string) bool {
	return len(want) == 2 && want[0] == '-' && len(word) > 2 && word[0] == '-' && word[1] != '-' && strings.Contains(word[1:], want[1:])
}

// namesFile reports whether a word is a file rather than a subcommand, and so need not come first.
func namesFile(want string) bool { return strings.ContainsAny(want, "./") }
