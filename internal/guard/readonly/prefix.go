package readonly

import (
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
		text := strings.TrimSpace(entry)
		if inner, ok := strings.CutPrefix(text, "Bash("); ok {
			text = strings.TrimSuffix(inner, ")")
		}
		text = strings.TrimSuffix(strings.TrimSuffix(text, ":*"), " *")
		words := strings.Fields(text)
		if strings.ContainsAny(text, `'"\`) {
			if script, err := shell.Parse(text); err == nil && len(script.Commands) > 0 {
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
	name := program.Name(words[0])
	return name != "" && name == program.Name(shell.Lit(p.words[0])) && mayStartWith(words[1:], p.words[1:])
}

// mayStartWith reports whether args could begin with the wanted words, leaving
// out options and what may be their values: "git -C x log" matches "git log".
func mayStartWith(args []shell.Word, want []string) bool {
	afterOption := false
	for _, arg := range args {
		if len(want) == 0 {
			break
		}
		switch {
		case arg.Many && strings.HasPrefix(want[0], arg.Prefix):
			return true
		case arg.Is(want[0]), arg.Kind != shell.Literal && strings.HasPrefix(want[0], arg.Prefix), strings.HasPrefix(arg.Prefix, want[0]+"="):
			want = want[1:]
		case !afterOption && !strings.HasPrefix(arg.Prefix, "-") && !strings.HasPrefix(want[0], "-"):
			return false
		}
		afterOption = strings.HasPrefix(arg.Prefix, "-")
	}
	return len(want) == 0
}
