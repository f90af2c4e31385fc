package auto

import (
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// BranchName returns auto/YYYYMMDD-SLUG for a task.
func BranchName(now time.Time, task string) string {
	return "auto/" + now.Format("20060102") + "-" + Slug(task)
}

// Slug turns the first words of a text into a part of a ref's name. Latin letters
// lose their accents, and those of other scripts stay as they are.
func Slug(s string) string {
	const maxSlug = 40
	var slug string
	for word := range strings.FieldsFuncSeq(withoutAccents(strings.ToLower(s)), func(c rune) bool { return notInWord(c) && !unicode.IsMark(c) }) {
		if slug != "" && len(slug)+len(word) > maxSlug {
			break
		}
		slug += strings.ToValidUTF8(word[:min(len(word), maxSlug)], "") + "-"
	}
	if slug == "" {
		return "work"
	}
	return strings.TrimSuffix(slug, "-")
}

func withoutAccents(s string) string {
	var letter rune
	return norm.NFC.String(strings.Map(func(c rune) rune {
		if !unicode.IsMark(c) {
			letter = c
		} else if unicode.Is(unicode.Latin, letter) || notInWord(letter) {
			return -1
		}
		return c
	}, norm.NFD.String(s)))
}
