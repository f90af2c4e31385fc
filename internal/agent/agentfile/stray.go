package agentfile

import (
	"slices"
	"strings"
	"unicode"

	"marchas/internal/sys/text"
)

// A slip can leave a restriction where it would be read as prose: outside the fences, or inside another key's value.
// This file finds those, and makes the agent's file broken.

// mostStrayLines is how far into a prompt a lost header is looked for.
const mostStrayLines = 400

// strayRestriction returns the restricting key that line seems to set, however it is punctuated, or "".
// A key that is also a plain word counts only with a value that fits it.
func strayRestriction(line string) string {
	words := strings.FieldsFunc(line[:min(len(line), 200)], func(r rune) bool { return !unicode.IsLetter(r) && r != '_' && r != '-' })
	if len(words) == 0 || strings.HasPrefix(strings.TrimSpace(line), "#") {
		return ""
	}
	if isSwitch := len(words) == 2 && (words[1] == "false" || words[1] == "deny"); isSwitch && (isKnown(words[0]) || words[0] == "effect") {
		return words[0] + ": " + words[1]
	}
	for cut := 1; cut <= min(2, len(words)); cut++ { // a stray sign may have cut the key in two
		id, value := keyID(strings.Join(words[:cut], "")), words[cut:]
		key := nearRestriction(id)
		if id == "role" {
			key = "acceptanceRole"
		}
		isPlainWord := key == "tools" || key == "permission" || len(value) == 0
		startsSentence := isPlainWord && unicode.IsUpper(rune(words[0][0]))
		if key != "" && !startsSentence && fits(key, value, line) {
			return key
		}
	}
	return ""
}

// fits reports whether words look like a value of the key, and not like the rest of a sentence.
func fits(key string, words []string, line string) bool {
	if len(words) == 0 { // the value may follow on the next lines
		return !strings.ContainsAny(line, "*`")
	}
	first := keyID(words[0])
	switch key {
	case "readonly":
		on, _ := parseBool(first)
		return on && len(words) == 1
	case "acceptanceRole":
		return text.Resembles(keyID(strings.Join(words, "")), "readonly") || first == "readonly"
	case "permissionMode":
		return first == "plan"
	case "permission":
		return slices.Contains(words, "deny") && (len(words) == 1 || strings.Contains(line, "{"))
	}
	isList := len(words) == 1 || strings.ContainsAny(line, ":=,(")
	return isList && (isKnown(strings.ToLower(words[0])) || first == "none")
}

// isFenceLike is true of --- and of what stands for it after a slip, in a word processor or in TOML.
func isFenceLike(line string) bool {
	line = strings.TrimSpace(line)
	return line == "+++" || (line != "" && line != "-" && strings.Trim(line, "-–—") == "")
}

func firstLines(content string) []string {
	lines := strings.SplitN(content, "\n", mostStrayLines+1)
	return lines[:min(len(lines), mostStrayLines)]
}

// refuseMisplacedHeader looks in a file that does not open with a fence for a header that every host reads as prose.
func (f *file) refuseMisplacedHeader() {
	lines := firstLines(f.content)
	top := max(0, slices.IndexFunc(lines, func(line string) bool { return strings.TrimFunc(line, isBlank) != "" }))
	end, fences := top, 0
	opensExample := func(at int) bool { return at > top && strings.HasPrefix(lines[at], "```") }
	for at := top; at < len(lines) && fences < 2 && !opensExample(at); at++ {
		if isFenceLike(lines[at]) {
			end, fences = at, fences+1
		}
	}
	for end < len(lines) && fences < 2 && strings.TrimSpace(lines[end]) != "" && !opensExample(end) {
		end++
	}
	const advice = "a header counts only at the top of the file, between two lines of exactly ---"
	for at := top; at < end; at++ {
		if key := strayRestriction(lines[at]); key != "" {
			f.fail(at+1, "%s would not be enforced: %s", key, advice)
		}
	}
	setsKey := func(line string) bool {
		key, _, ok := cutKey(line)
		return ok && kindOf(keyID(key)) >= setting && !unicode.IsUpper(rune(key[0]))
	}
	if at := slices.IndexFunc(lines[:end], setsKey); at >= 0 && fences > 0 {
		f.unenforced(at+1, "the header", advice)
	}
}

// refuseKeysBelowHeader looks for the keys that a fence in the wrong place has pushed into the prompt:
// those with which it starts, and those just above its first fence.
func (f *file) refuseKeysBelowHeader(prompt string, firstLine int) {
	lines := firstLines(prompt)
	refuse := func(at int) (looksLikeHeader bool) {
		key := strayRestriction(lines[at])
		if key != "" && !f.has(keyID(key)) {
			f.fail(firstLine+at, "%s would not be enforced, since the header ends on line %d; move that --- below the last key", key, firstLine-1)
		}
		_, _, isKey := cutKey(lines[at])
		return key != "" || isKey || strings.HasPrefix(lines[at], " ") || strings.HasPrefix(lines[at], "- ")
	}
	for at := 0; at < len(lines) && (refuse(at) || strings.TrimSpace(lines[at]) == "" || isFenceLike(lines[at])); at++ {
		if isFenceLike(lines[at]) && len(f.fields) > 0 {
			break
		}
	}
	for at := slices.IndexFunc(lines, isFenceLike) - 1; at >= 0 && refuse(at); {
		at--
	}
}

// refuseSwallowedKeys looks for a restriction that has become part of another key's value.
func (f *file) refuseSwallowedKeys() {
	for _, v := range f.fields {
		refuse := func(line int, written string) {
			if key := strayRestriction(written); key != "" && !f.has(keyID(key)) {
				f.fail(line, "%s would not be enforced, since it is read as part of %s; give it a line of its own, in the form \"key: value\", and check the indentation", key, v.key)
			}
		}
		for _, tail := range joinedKeys(v.inline) {
			refuse(v.line, tail)
		}
		if kindOf(v.id) == restriction && v.looksLikeMap() {
			continue // its lines are switches and rules
		}
		isBlock := v.inline == "" || strings.ContainsAny(v.inline[:1], "|>")
		inExample := strings.Count(v.inline, "<example>") > strings.Count(v.inline, "</example>")
		for i, line := range v.rest {
			inExample = inExample || strings.Contains(line, "<example>")
			inBlock := isBlock && indentOf(line) > 0 && indentOf(line) >= indentOf(v.rest[0])
			if !inBlock && !inExample {
				refuse(v.line+1+i, line)
			}
			inExample = inExample && !strings.Contains(line, "</example>")
		}
	}
}

// joinedKeys returns the ends of a value that may be a line of their own, whose line break was lost.
func joinedKeys(value string) []string {
	var tails []string
	value = withoutComment(value[max(0, len(value)-200):])
	if strings.HasSuffix(value, ".") || strings.HasSuffix(value, `"`) {
		return nil // a sentence, or a quoted text, ends here
	}
	for _, key := range [...]string{"acceptanceRole:", "disallowedTools:", "permissionMode:", "permission:", "permissions:", "readonly:", "tools:"} {
		if at := strings.LastIndex(value, key); at >= 0 {
			tails = append(tails, value[at:])
		}
	}
	return tails
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// restrictionsNamed lists the restricting keys that a broken file seems to set.
func (f *file) restrictionsNamed() []string {
	var keys []string
	for _, line := range firstLines(f.content) {
		key := strayRestriction(line)
		if written, _, ok := cutKey(line); ok && key == "" {
			key = nearRestriction(keyID(written))
		}
		for _, tail := range joinedKeys(line) {
			keys = append(keys, strayRestriction(tail))
		}
		keys = append(keys, key)
	}
	return slices.DeleteFunc(keys, func(key string) bool { return key == "" })
}
