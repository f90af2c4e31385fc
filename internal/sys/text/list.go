package text

import (
	"fmt"
	"strings"
)

// Listed returns the first few items, to follow a message: each on an indented line of its own.
// describe's result is made [Plain].
func Listed[T any](items []T, describe func(T) string) string {
	const shown = 10
	var list strings.Builder
	for _, item := range items[:min(len(items), shown)] {
		list.WriteString("\n  " + Plain(strings.ReplaceAll(describe(item), "\n", `\n`)))
	}
	if len(items) > shown {
		fmt.Fprintf(&list, "\n  and %d more", len(items)-shown)
	}
	return list.String()
}
