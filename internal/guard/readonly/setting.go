package readonly

import (
	"slices"
	"strconv"
	"strings"

	"marchas/internal/shell"
)

// settingFor returns the allow line with which a refused command line would pass, or "".
func (j *judge) settingFor(line string, policy Policy) string {
	const mostEntries = 4
	if len(j.refused) == 0 || len(j.refused) > mostEntries || len(line) > 1<<14 {
		return ""
	}
	// The shorter entry is the more useful, but may not cover a launcher's options.
	for _, whole := range [...]bool{false, true} {
		allow := slices.Clone(policy.Allow)
		for _, c := range j.refused {
			if entry := entryFor(c, whole); !slices.Contains(allow, entry) {
				allow = append(allow, entry)
			}
		}
		wider := policy
		if wider.Allow = allow; newJudge(wider).line(line).Class == Reads {
			return allowLine(allow)
		}
	}
	return ""
}

// refusedCommand is a command that an allowance could cover.
type refusedCommand struct {
	*shell.Command
	class Class
}

// noteRefused keeps a refused command, unless the entry for its launcher will name it too.
func (j *judge) noteRefused(c *shell.Command, class Class) {
	last := len(j.refused) - 1
	switch {
	case c.Reach == shell.Contained && !j.looksInside:
	case c.Reach == shell.Contained: // only an entry for the whole line into the container covers it
		for c.Reach == shell.Contained {
			c = c.Via
		}
		j.refused = append(j.refused, refusedCommand{c, Writes})
	case last >= 0 && j.refused[last].Command == c.Via:
		j.refused[last].class = max(j.refused[last].class, class)
	default:
		j.refused = append(j.refused, refusedCommand{c, class})
	}
}

// entryFor names a command by its program and subcommands. One that writes is named whole,
// so that the entry for git branch new does not let git branch -D through.
func entryFor(c refusedCommand, whole bool) string {
	const mostWords, longestWord = 4, 80
	words := []string{c.Words[0].String()}
	for i, word := range c.Args() {
		if word.Kind != shell.Literal || len(word.Text) > longestWord || strings.ContainsFunc(word.Text, func(r rune) bool { return r < ' ' }) {
			break
		}
		isName := word.Text != "" && word.Text[0] != '-' && strings.Trim(word.Text, nameCharacters+"-:") == ""
		followsRunner := shell.Among(words[i], "-m run") || (i == 0 && c.Interprets()) || shell.Among(words[i], "bash sh")
		if !whole && c.class != Writes && (len(words) == mostWords || (!isName && !followsRunner)) {
			break
		}
		words = append(words, word.String())
	}
	return strings.Join(words, " ")
}

func allowLine(entries []string) string {
	quoted := make([]string, len(entries))
	for i, entry := range entries {
		quoted[i] = strconv.Quote(entry)
	}
	return "allow = [" + strings.Join(quoted, ", ") + "]"
}
