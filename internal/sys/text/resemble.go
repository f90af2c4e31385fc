package text

import (
	"slices"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Resembles reports whether written is word, or word with a slip in it. A longer word may have two.
func Resembles(written, word string) bool {
	slips := 1
	if len(word) > 5 {
		slips = 2
	}
	if gap := utf8.RuneCountInString(written) - len(word); max(gap, -gap) > slips {
		return false
	}
	distance := levenshtein.ComputeDistance(written, word)
	swapped := distance == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(written))), slices.Sorted(slices.Values([]byte(word))))
	return distance <= slips || swapped
}
