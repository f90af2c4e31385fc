package gear

import (
	"slices"
	"strconv"
	"strings"
)

// Colors lists the colours that have a name: Claude Code's theme keys, then the terminal's.
func Colors() []string {
	return []string{"ide", "success", "warning", "error", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}
}

// IsColor reports whether a gear can be shown in color.
func IsColor(color string) bool {
	if hex, ok := strings.CutPrefix(color, "#"); ok {
		_, err := strconv.ParseUint(hex, 16, 24)
		return len(hex) == 6 && err == nil
	}
	return slices.Contains(Colors(), color)
}
