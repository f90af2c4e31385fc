package paths

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
)

// Claude joins parts onto the user's folder of Claude Code, which takes $CLAUDE_CONFIG_DIR as it is written.
func Claude(parts ...string) string {
	return filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(Home(), ".claude")), filepath.Join(parts...))
}

// Pi joins parts onto the user's folder of pi, which expands a leading ~ in $PI_CODING_AGENT_DIR.
func Pi(parts ...string) string {
	dir := cmp.Or(os.Getenv("PI_CODING_AGENT_DIR"), "~/.pi/agent")
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		dir = filepath.Join(Home(), dir[1:])
	}
	return filepath.Join(dir, filepath.Join(parts...))
}
