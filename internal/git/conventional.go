package git

import (
	"regexp"
	"strings"
)

// ConventionalTypes lists the types of a conventional commit message.
const ConventionalTypes = "feat, fix, docs, test, refactor, perf, style, build, ci, chore, revert"

// IsConventional reports whether a commit message begins "type(scope)!: subject",
// where the scope and the mark are optional.
func IsConventional(message string) bool {
	// Compiled on use: the hook links this package, and does no work as it starts.
	types := strings.ReplaceAll(ConventionalTypes, ", ", "|")
	return regexp.MustCompile(`^(?:` + types + `)(?:\([^()\n]+\))?!?: +\S`).MatchString(message)
}
