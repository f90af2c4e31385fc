package auto

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"marchas/internal/sys/text"
)

// A flag is an option of /hwip-auto. A new one needs a row in startFlags, a
// field in [Command], and a place in [Usage].
type flag struct {
	name    string
	example string // of its value; empty for a flag that takes none
	set     func(c *Command, value string) error
}

func startFlags() []flag {
	return []flag{
		{name: "no-phone", set: func(c *Command, _ string) error { c.NoPhone = true; return nil }},
		{name: "budget", example: "20", set: (*Command).setDollars},
		{name: "escalate", example: "proactive", set: (*Command).setEscalate},
	}
}

func (c *Command) setEscalate(gear string) error {
	if c.Escalate = strings.ToLower(strings.Trim(gear, `"'`)); c.Escalate == "" {
		return errors.New("--escalate needs a gear, as in --escalate proactive")
	}
	return nil
}

// flagName returns the name in --name or --name=value. A keyboard may have
// turned the two hyphens into a dash.
func flagName(word string) (name string, ok bool) {
	name = strings.TrimLeft(word, "-—–")
	if name == word || name == "" || !unicode.IsLetter([]rune(name)[0]) {
		return "", false
	}
	name, _, _ = strings.Cut(strings.ToLower(name), "=")
	return name, true
}

func findFlag(word string) (flag, bool) {
	name, _ := flagName(word)
	i := slices.IndexFunc(startFlags(), func(f flag) bool { return f.name == name })
	if i < 0 {
		return flag{}, false
	}
	return startFlags()[i], true
}

// takeFlag applies the flag with which words begin, and returns how many words it took.
func (c *Command) takeFlag(words []string) (int, error) {
	f, known := findFlag(words[0])
	if !known {
		return 0, unknownFlag(words[0])
	}
	_, value, joined := strings.Cut(words[0], "=")
	switch {
	case f.example == "" && joined:
		return 0, fmt.Errorf("--%s takes no value", f.name)
	case f.example == "" || joined:
		return 1, f.set(c, value)
	case len(words) < 2:
		return 0, fmt.Errorf("--%s needs a value, as in --%s %s", f.name, f.name, f.example)
	}
	return 2, f.set(c, words[1])
}

// takeLastFlags applies the flags that follow a task, and returns the words before them.
func (c *Command) takeLastFlags(words []string) ([]string, error) {
	for len(words) > 0 {
		last := len(words) - 1
		if f, known := findFlag(words[max(last-1, 0)]); known && f.example != "" && !strings.Contains(words[max(last-1, 0)], "=") {
			last = max(last-1, 0)
		} else if !endsInFlag(words) {
			break
		}
		if _, err := c.takeFlag(words[last:]); err != nil {
			return nil, err
		}
		words = words[:last]
	}
	return words, nil
}

// endsInFlag tells "fix the tests --dry-run" from "add support for --json" and
// "document --json", where the flag is what the task is about.
func endsInFlag(words []string) bool {
	last := words[len(words)-1]
	name, ok := flagName(last)
	if _, known := findFlag(last); known {
		return true
	}
	if !ok || !strings.HasPrefix(last, "--") || isQuoteEnd(last) {
		return false
	}
	if slices.ContainsFunc(startFlags(), func(f flag) bool { return resembles(name, f.name) }) {
		return true
	}
	leadsIn := strings.Fields("a an the for of to with without under and or in on by from add flag option support implement document remove")
	return len(words) > 2 && !slices.Contains(leadsIn, strings.ToLower(words[len(words)-2]))
}

func unknownFlag(word string) error {
	var names []string
	for _, f := range startFlags() {
		names = append(names, "--"+f.name)
	}
	return fmt.Errorf("%q is not a flag of /hwip-auto, which takes %s; if it is part of the task, put the task in quotes", text.Cut(word, 40), text.Or(names))
}
