package agentfile

import (
	"strings"
	"unicode"

	"marchas/internal/sys/text"
)

const (
	fence = "---"
	// maxKeys keeps the search for a repeated key cheap.
	maxKeys = 200
)

// field is one top-level key of a header, with its value still as written.
type field struct {
	key     string // as written
	id      string // see keyID
	line    int
	inline  string   // what follows the colon
	rest    []string // the lines below it
	inProse bool     // a description that has run on over unindented lines
}

// keyID makes one key of disallowedTools, disallowed_tools and Disallowed-Tools.
func keyID(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// split cuts the content into the header's fields and the prompt.
func (f *file) split() {
	rest := strings.TrimLeftFunc(f.content, isBlank)
	opening, rest, _ := strings.Cut(rest, "\n")
	if strings.TrimRightFunc(opening, isBlank) != fence {
		f.Prompt = strings.TrimSpace(f.content)
		f.refuseMisplacedHeader()
		return
	}
	before, _, _ := strings.Cut(f.content, fence)
	first := strings.Count(before, "\n") + 1
	margin := strings.Trim(before[strings.LastIndexByte(before, '\n')+1:], "\ufeff")
	var lines []string
	for rest != "" {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		// Claude Code takes any longer run of dashes for the end too.
		if line = strings.TrimRightFunc(strings.TrimPrefix(line, margin), isBlank); strings.HasPrefix(line, fence) && strings.Trim(line, "-") == "" {
			f.Prompt = strings.TrimSpace(rest)
			f.cutFields(lines, first+1)
			f.refuseSwallowedKeys()
			f.refuseKeysBelowHeader(rest, first+len(lines)+2)
			return
		}
		lines = append(lines, line)
	}
	f.fail(first, "the header is never closed; add a line with --- after its last key")
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

func (f *file) cutFields(lines []string, firstLine int) {
	var (
		current     *field
		margin      string
		lastExample = -1 // the line on which the last <example> closes
		inExample   bool
	)
	for i, line := range lines {
		if strings.Contains(line, "</example>") {
			lastExample = i
		}
	}
	for i, line := range lines {
		trimmed := strings.TrimLeftFunc(line, isBlank)
		if current == nil {
			if trimmed == "" || trimmed[0] == '#' {
				continue
			}
			margin = line[:len(line)-len(trimmed)]
		}
		line = strings.TrimPrefix(line, margin)
		indented := len(trimmed) < len(line)
		key, inline, isKey := cutKey(trimmed)
		id := keyID(key)
		switch {
		case isKey && (!inExample || i > lastExample) && (current == nil || current.endsAt(id, indented)):
			if len(f.fields) == maxKeys {
				f.fail(firstLine+i, "the header has more than %d keys", maxKeys)
				return
			}
			current = &field{key: key, id: id, line: firstLine + i, inline: inline}
			f.fields = append(f.fields, current)
			inExample = false
		case current != nil && current.continuesWith(trimmed, indented):
			current.rest = append(current.rest, line)
		default:
			f.fail(firstLine+i, "%q is not a \"key: value\" line; indent it, or close the header with --- above it", text.Cut(trimmed, 40))
			return
		}
		if current.id == "description" {
			if opens, closes := strings.LastIndex(line, "<example>"), strings.LastIndex(line, "</example>"); opens != closes {
				inExample = opens > closes
			}
		}
	}
	f.refuseLongValues()
	f.refuseRepeats()
}

// refuseLongValues bounds the lists that a session's record would have to hold.
func (f *file) refuseLongValues() {
	for _, v := range f.fields {
		size := len(v.inline)
		for _, line := range v.rest {
			size += len(line) + 1
		}
		if size > maxValueSize && v.id != "description" && kindOf(v.id) >= setting {
			f.fail(v.line, "%s is too long: the limit is %d KiB", v.key, maxValueSize>>10)
		}
	}
}

// cutKey splits "key: value". The space may be missing after a key that marchas knows.
func cutKey(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line, ":")
	key = strings.Trim(strings.TrimRightFunc(key, isBlank), `"'`)
	if !ok || key == "" || key[0] == '-' || len(key) > 64 {
		return "", "", false
	}
	odd := strings.ContainsFunc(key, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.$", r)
	})
	trimmed := strings.TrimLeftFunc(value, isBlank)
	if (odd || (value != "" && trimmed == value)) && kindOf(keyID(key)) == unknown {
		return "", "", false
	}
	return key, trimmed, true
}

// endsAt reports whether a line that looks like the key id starts a new field.
func (v *field) endsAt(id string, indented bool) bool {
	switch {
	case indented: // a stray space must not turn a restriction into the end of a sentence
		return kindOf(id) == restriction && v.inline != "" && !strings.ContainsAny(v.inline[:1], `|>"'[{#&`)
	case v.id != "description" || kindOf(id) != unknown:
		return true
	case v.inProse:
		return nearRestriction(id) != ""
	}
	return id != "user" && id != "assistant" && id != "context" && id != "example" && id != "examples"
}

// continuesWith reports whether a line that starts no field belongs to this one.
func (v *field) continuesWith(trimmed string, indented bool) bool {
	switch {
	case indented || trimmed == "" || trimmed[0] == '#':
		return true
	case v.id == "description":
		v.inProse = true
		return true
	}
	inFlow := strings.HasPrefix(v.inline, "[") || strings.HasPrefix(v.inline, "{")
	return inFlow || trimmed == "-" || strings.HasPrefix(trimmed, "- ")
}

func (f *file) refuseRepeats() {
	for _, later := range f.fields {
		if first := f.field(later.id); first != later && first.written() != later.written() {
			f.fail(later.line, "%s is given twice with different values, here and on line %d; keep one", later.key, first.line)
		}
	}
}

// written is the value without comments or layout.
func (v *field) written() string { return strings.Join(v.lines(), " ") }

// lines is the value's lines, trimmed, without comments and blank ones.
func (v *field) lines() []string {
	var lines []string
	for _, line := range append([]string{v.inline}, v.rest...) {
		if line = withoutComment(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// withoutComment trims a line. A # inside a tool's pattern starts no comment.
func withoutComment(line string) string {
	depth := 0
	for i := range len(line) {
		switch line[i] {
		case '(':
			depth++
		case ')':
			depth--
		case '#':
			if depth <= 0 && (i == 0 || line[i-1] == ' ' || line[i-1] == '\t') {
				return strings.TrimSpace(line[:i])
			}
		}
	}
	return strings.TrimSpace(line)
}
