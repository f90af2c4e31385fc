package testenv

import (
	"slices"
	"strings"
	"unicode"

	"pgregory.net/rapid"
)

// Slip draws content with one slip of a person's hand in it: a line lost, doubled, moved, indented or
// joined to the next, or one character lost, doubled, swapped, added or replaced.
//
// What stands between « and » is a free value, such as a command. No reader can tell a slip in one
// from another value, so it stays as it is, and so does the presence of its line. The marks are removed.
func Slip(t *rapid.T, content string) string {
	if rapid.IntRange(0, 3).Draw(t, "kind") == 0 {
		return Unslipped(slipLine(t, content))
	}
	return Unslipped(slipCharacter(t, []rune(content)))
}

// Unslipped is content without the marks that Slip reads.
func Unslipped(content string) string {
	return strings.NewReplacer("«", "", "»", "").Replace(content)
}

func slipLine(t *rapid.T, content string) string {
	lines := strings.Split(content, "\n")
	at := rapid.IntRange(0, len(lines)-2).Draw(t, "line")
	switch rapid.SampledFrom([]string{"lose", "double", "move", "indent", "join", "capitals", "comment"}).Draw(t, "slip") {
	case "lose":
		if !strings.ContainsAny(lines[at], "«=:") { // a whole setting that is gone is a decision
			lines = slices.Delete(lines, at, at+1)
		}
	case "double":
		lines = slices.Insert(lines, at, lines[at])
	case "move":
		lines[at], lines[at+1] = lines[at+1], lines[at]
	case "indent":
		lines[at] = " " + lines[at]
	case "join":
		lines = slices.Replace(lines, at, at+2, lines[at]+" "+lines[at+1])
	case "capitals":
		if !strings.Contains(lines[at], "«") {
			lines[at] = strings.ToUpper(lines[at])
		}
	case "comment":
		lines[at] += rapid.SampledFrom([]string{" // why", " # caf\xe9", " # why"}).Draw(t, "comment")
	}
	return strings.Join(lines, "\n")
}

func slipCharacter(t *rapid.T, content []rune) string {
	var places []int
	free := false
	for i, r := range content {
		if free = free || r == '«'; !free {
			places = append(places, i)
		}
		free = free && r != '»'
	}
	// rapid favours small numbers, and a slip is as likely at the end of a file as at its start.
	at := places[rapid.Uint32().Draw(t, "place")*2654435761%uint32(len(places))] //nolint:gosec // a test's file is short
	other := rapid.SampledFrom([]rune("xes-_=:;,. \t\n\"'“[]{}()—")).Draw(t, "character")
	if other == '\n' && unicode.IsLetter(content[at]) {
		other = ' ' // nobody breaks a line inside a word
	}
	switch rapid.SampledFrom([]string{"lose", "double", "swap", "add", "replace", "capital"}).Draw(t, "slip") {
	case "lose":
		content = slices.Delete(content, at, at+1)
	case "double":
		content = slices.Insert(content, at, content[at])
	case "swap":
		if slices.Contains(places, at+1) {
			content[at], content[at+1] = content[at+1], content[at]
		}
	case "add":
		content = slices.Insert(content, at, other)
	case "replace":
		content[at] = other
	case "capital":
		content[at] = unicode.ToUpper(content[at])
	}
	return string(content)
}
