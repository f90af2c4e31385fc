package config

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// lineOf finds the line that sets the key at path, or failing that the nearest table above it.
// The TOML library keeps the positions of keys to itself.
func lineOf(source string, path []string) int {
	var table []string
	best, depth := 0, 0
	for i, line := range strings.Split(source, "\n") {
		var keys []string
		if isHeader(line) {
			name, _, _ := strings.Cut(strings.TrimLeft(line, " \t["), "]")
			table = splitKey(name)
			keys = table
		} else if name, _, ok := strings.Cut(line, "="); ok {
			keys = slices.Concat(table, splitKey(name))
		}
		shared := min(len(keys), len(path))
		if shared > depth && slices.EqualFunc(keys[:shared], path[:shared], sameKey) {
			best, depth = i+1, shared
		}
	}
	return best
}

func splitKey(dotted string) []string {
	keys := strings.Split(dotted, ".")
	for i, key := range keys {
		keys[i] = strings.Trim(key, " \t\"'")
	}
	return keys
}

func isHeader(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "[") }

// dropStatement blanks the statement in which a syntax error on that line lies, and returns its first line.
// A header takes its keys along, or they would join the table above.
func dropStatement(lines []string, number int) int {
	at := min(max(number, 1), len(lines)) - 1
	for at > 0 && strings.TrimSpace(lines[at]) == "" {
		at--
	}
	first, end := at, at+1
	if _, err := toml.Decode(strings.Join(lines[:at], "\n"), new(map[string]any)); err != nil {
		// The statement began earlier, as a list that was never closed does.
		for first--; first > 0 && !strings.Contains(lines[first], "="); {
			first--
		}
		if isHeader(lines[at]) || strings.Contains(lines[at], "=") {
			end = at
		}
	}
	for isHeader(lines[first]) && end < len(lines) && !isHeader(lines[end]) {
		end++
	}
	clear(lines[first:end])
	return first + 1
}
