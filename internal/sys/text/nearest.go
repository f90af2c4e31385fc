package text

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestWord bounds the work that a pasted page can cause.
const longestWord = 64

// Nearest returns the candidate that word most resembles, whatever the letter case,
// or "" if there are no candidates.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(Cut(word, longestWord))
	best, least := "", 0
	for _, candidate := range candidates {
		lower := strings.ToLower(Cut(candidate, longestWord))
		distance := levenshtein.ComputeDistance(word, lower)
		if word != "" && strings.HasPrefix(lower, word) {
			distance = min(distance, 1)
		}
		if best == "" || distance < least {
			best, least = candidate, distance
		}
	}
	return best
}
