package prtext

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	markerPrefix = "<!-- vx:"
	beginMarker  = markerPrefix + "begin (vx ship rewrites this block; add your own text outside it) -->"
	endMarker    = markerPrefix + "end -->"

	// descriptionLimit is GitHub's, in characters.
	descriptionLimit = 65536
)

// Splice returns description with vx's block replaced, and every other byte
// kept. If it has no whole block, block is added at the end. It fails if
// GitHub would refuse the result as too long.
func Splice(description, block string) (string, error) {
	result := block
	if start, end, found := findBlock(description); found {
		result = description[:start] + block + description[end:]
	} else if strings.TrimSpace(description) != "" {
		result = description + "\n\n" + block
	}
	if n := utf8.RuneCountInString(result); n > descriptionLimit {
		return "", fmt.Errorf("the pull request's description would have %d characters, and GitHub takes %d", n, descriptionLimit)
	}
	return result, nil
}

// WithTemplate returns the first description of a pull request: the block, and below it the repository's
// template, where an unclosed comment or fence can hide nothing of ours. It fails as [Splice] does.
func WithTemplate(block, template string) (string, error) {
	return Splice(strings.TrimSpace(block+"\n\n"+template), block)
}

// findBlock returns the first end marker and the nearest begin marker above
// it. Markers count only at the start of a line, so a person can quote them.
func findBlock(description string) (start, end int, found bool) {
	start, offset := -1, 0
	for line := range strings.Lines(description) {
		switch {
		case strings.HasPrefix(line, beginMarker):
			start = offset
		case strings.HasPrefix(line, endMarker) && start >= 0:
			return start, offset + len(endMarker), true
		}
		offset += len(line)
	}
	return 0, 0, false
}
