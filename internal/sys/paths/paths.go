// Package paths locates the user's folders and marchas's own programs.
//
// macOS gets the same defaults as Linux (~/.config, ~/.local/state): the adapters must find a
// session's restriction file without the binary, and hwip's tools look there on both systems.
package paths

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/adrg/xdg"
)

// Home is the user's home folder.
func Home() string { return xdg.Home }

// ExpandTilde puts the home folder in the place of a leading ~.
func ExpandTilde(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(Home(), path[1:])
	}
	return path
}

// WithTilde writes a path under the home folder as people do.
func WithTilde(path string) string {
	if rest, ok := strings.CutPrefix(path, Home()+string(filepath.Separator)); ok {
		return filepath.Join("~", rest)
	}
	return path
}

// ConfigHome is $XDG_CONFIG_HOME or its default.
func ConfigHome() string { return base(xdg.ConfigHome, "XDG_CONFIG_HOME", ".config") }

// StateHome is $XDG_STATE_HOME or its default.
func StateHome() string { return base(xdg.StateHome, "XDG_STATE_HOME", ".local/state") }

// DataHome is $XDG_DATA_HOME or its default.
func DataHome() string { return base(xdg.DataHome, "XDG_DATA_HOME", ".local/share") }

// Config joins parts onto marchas's config folder.
func Config(parts ...string) string {
	return filepath.Join(ConfigHome(), "marchas", filepath.Join(parts...))
}

// State joins parts onto marchas's state folder.
func State(parts ...string) string {
	return filepath.Join(StateHome(), "marchas", filepath.Join(parts...))
}

// Reload reads the environment again, for a process that has changed it.
func Reload() { xdg.Reload() }

// Program finds one of marchas's binaries: beside the running one, else on PATH.
func Program(name string) (string, error) {
	if self, err := os.Executable(); err == nil {
		if resolved, err := filepath.EvalSymlinks(self); err == nil {
			self = resolved
		}
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), name)); err == nil {
			return path, nil
		}
	}
	return exec.LookPath(name)
}

func base(found, variable, underHome string) string {
	if runtime.GOOS == "linux" || filepath.IsAbs(os.Getenv(variable)) {
		return found
	}
	return filepath.Join(xdg.Home, underHome)
}
