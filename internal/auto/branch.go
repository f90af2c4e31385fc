package auto

import (
	"strings"
	"time"
)

// BranchName returns auto/YYYYMMDD-SLUG for a task.
func BranchName(now time.Time, task string) string {
	return "auto/" + now.Format("20060102") + "-" + Slug(task)
}

// Slug turns the first words of a text into a part of a ref's name.
func Slug(s string) string {
	const maxSlug = 40
	var slug string
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') }) {
		if slug != "" && len(slug)+len(word) > maxSlug {
			break
		}
		slug += word[:min(len(word), maxSlug)] + "-"
	}
	if slug == "" {
		return "work"
	}
	return strings.TrimSuffix(slug, "-")
}
