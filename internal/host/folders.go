package host

import (
	"cmp"
	"os"
	"path/filepath"

	"marchas/internal/sys/paths"
)

// UserPath joins parts onto the folder of the user's settings. The host must be one of the table's.
func (h *Host) UserPath(parts ...string) string {
	return filepath.Join(h.userDir(), filepath.Join(parts...))
}

// Claude Code takes its variable as it is written.
func claudeDir() string {
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(paths.Home(), ".claude"))
}

// pi expands a leading ~ in its variable.
func piDir() string {
	return paths.ExpandTilde(cmp.Or(os.Getenv("PI_CODING_AGENT_DIR"), "~/.pi/agent"))
}

func opencodeDir() string { return filepath.Join(paths.ConfigHome(), "opencode") }
