package config

import (
	"slices"
	"strings"
	"unicode"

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
			table = headerOf(line)
			keys = table
		} else if name, _, ok := strings.Cut(line, "="); ok && !isComment(line) {
			keys = slices.Concat(table, splitKey(name))
		}
		shared := min(len(keys), len(path))
		if shared > depth && slices.EqualFunc(keys[:shared], path[:shared], sameKey) {
			best, depth = i+1, shared
		}
	}
	return best
}

func headerOf(line string) []string {
	name, _, _ := strings.Cut(strings.TrimLeft(line, " \t["), "]")
	return splitKey(name)
}

// tableAbove is the last header among lines, or nil.
func tableAbove(lines []string) []string {
	for _, line := range slices.Backward(lines) {
		if isHeader(line) {
			return headerOf(line)
		}
	}
	return nil
}

func isKeyLetter(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '-'
}

// isComment is true of a blank line too, and of another format's comment that holds no setting.
func isComment(line string) bool {
	line = strings.TrimSpace(line)
	foreign := strings.HasPrefix(line, ";") || strings.HasPrefix(line, "//")
	return line == "" || line[0] == '#' || (foreign && !strings.Contains(line, "="))
}

func splitKey(dotted string) []string {
	keys := strings.Split(dotted, ".")
	for i, key := range keys {
		keys[i] = strings.Trim(key, " \t\"'")
	}
	return keys
}

func isHeader(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "[") }

// brokenStatement finds the statement in which a syntax error on that line lies: it is lines[first:end].
// A header takes its keys along, or they would join the table above.
func brokenStatement(lines []string, number int) (first, end int) {
	at := min(max(number, 1), len(lines)) - 1
	for at > 0 && strings.TrimSpace(lines[at]) == "" {
		at--
	}
	first, end = at, at+1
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
	return first, end
}
