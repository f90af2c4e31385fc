package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain makes s safe for a terminal. Line feeds and tabs stay; every other control character,
// and each character that reorders text, is spelled out (\x1b), so that it can neither act nor hide.
func Plain(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, acts) {
		return s
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(s, "\r\n", "\n") {
		if acts(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func acts(r rune) bool {
	reorders := (r >= '\u202a' && r <= '\u202e') || (r >= '\u2066' && r <= '\u2069')
	isLayout := r == '\n' || r == '\t'
	return reorders || (unicode.IsControl(r) && !isLayout)
}

// Line is Plain on one line: each run of white space becomes one space.
func Line(s string) string { return Plain(strings.Join(strings.Fields(s), " ")) }

// Cut shortens s to at most limit characters, the last of them an ellipsis.
func Cut(s string, limit int) string {
	count, keep := 0, 0
	for at := range s {
		if count == limit-1 {
			keep = at
		}
		if count++; count > limit {
			return strings.TrimRight(s[:keep], " ") + "…"
		}
	}
	return s
}

// CutBytes is [Cut] for a limit in bytes. It splits no character, and leaves at least the ellipsis.
func CutBytes(s string, limit int) string {
	const ellipsis = "…"
	limit = max(limit, len(ellipsis))
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}

// FirstWord splits s at its first white space. Neither part starts or ends with any.
func FirstWord(s string) (word, rest string) {
	s = strings.TrimSpace(s)
	if at := strings.IndexFunc(s, unicode.IsSpace); at >= 0 {
		return s[:at], strings.TrimSpace(s[at:])
	}
	return s, ""
}

// Count gives "1 file" or "2 files" for a noun with a regular plural.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Or lists choices as "a, b or c".
func Or(choices []string) string {
	last := len(choices) - 1
	if last < 1 {
		return strings.Join(choices, "")
	}
	return strings.Join(choices[:last], ", ") + " or " + choices[last]
}
