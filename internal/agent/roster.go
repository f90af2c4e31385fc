package agent

import (
	"slices"
	"strings"

	"marchas/internal/sys/text"
)

// Roster is the agents on offer, in the order in which they are listed.
type Roster []Definition

// Find returns the agent that name means, in any letter case: a name wins over an alias, and that over a file's stem.
func (r Roster) Find(name string) (Definition, bool) {
	same := func(other string) bool { return strings.EqualFold(other, name) }
	for _, matches := range []func(Definition) bool{
		func(d Definition) bool { return same(d.Name) },
		func(d Definition) bool { return slices.ContainsFunc(d.Aliases, same) },
		func(d Definition) bool { return same(d.Stem) },
	} {
		if at := slices.IndexFunc(r, matches); at >= 0 && name != "" {
			return r[at], true
		}
	}
	return Definition{}, false
}

// Advertised is the agents that the picker and the cycle offer.
func (r Roster) Advertised() Roster {
	return slices.DeleteFunc(slices.Clone(r), func(d Definition) bool { return !d.Advertise })
}

// After returns the advertised agent that follows name, or the first.
func (r Roster) After(name string) (Definition, bool) {
	offered := r.Advertised()
	if len(offered) == 0 {
		return Definition{}, false
	}
	at := slices.IndexFunc(offered, func(d Definition) bool { return strings.EqualFold(d.Name, name) })
	return offered[(at+1)%len(offered)], true
}

// Nearest is the name or alias that name most resembles.
func (r Roster) Nearest(name string) string {
	var names []string
	for _, d := range r {
		names = append(append(names, d.Name), d.Aliases...)
	}
	return text.Nearest(name, names)
}

// CutName parts an agent's name from the prompt that follows it. The longest name wins, since names
// may hold spaces. Words that begin with no agent's name are all taken for one.
func (r Roster) CutName(words string) (name, prompt string) {
	const longestName = 200
	for end := min(len(words), longestName); end > 0; end-- {
		endsAWord := end == len(words) || strings.ContainsRune(" \t\r\n", rune(words[end]))
		if !endsAWord {
			continue
		}
		for _, name := range []string{words[:end], strings.Trim(words[:end], `"':,`)} {
			if _, found := r.Find(name); found {
				return name, strings.TrimSpace(words[end:])
			}
		}
	}
	return words, ""
}
