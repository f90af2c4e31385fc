package host

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/tidwall/gjson"

	"marchas/internal/sys/text"
)

// Policy is the settings that an organisation imposes on a host, as far as files show them.
// What comes through a macOS profile or Windows's registry is not in it, so an empty one proves nothing.
type Policy struct{ files []policyFile }

type policyFile struct {
	path     string
	settings gjson.Result
}

// ClaudePolicy reads Claude Code's managed file, its drop-ins, and its copy of the server's settings.
func ClaudePolicy() Policy {
	folder := "/etc/claude-code"
	switch runtime.GOOS {
	case "darwin":
		folder = "/Library/Application Support/ClaudeCode"
	case "windows":
		folder = filepath.Join(os.Getenv("ProgramFiles"), "ClaudeCode")
	}
	return readPolicy(folder, filepath.Join(claudeDir(), "remote-settings.json"))
}

func readPolicy(folder, fromServer string) (p Policy) {
	dropIns, _ := filepath.Glob(filepath.Join(folder, "managed-settings.d", "[^.]*.json")) // the pattern is sound
	for _, path := range append(append([]string{filepath.Join(folder, "managed-settings.json")}, dropIns...), fromServer) {
		if settings := settingsIn(path); settings.Exists() {
			p.files = append(p.files, policyFile{path, settings})
		}
	}
	return p
}

// settingsIn reads one of Claude Code's settings files. One that can't be read sets nothing.
func settingsIn(file string) gjson.Result {
	content, _ := text.ReadFile(file, 4<<20)
	return gjson.Parse(content)
}

// Get returns a setting, by a path of gjson's, and the file that gives it. A later file wins.
func (p Policy) Get(key string) (value gjson.Result, file string) {
	for _, f := range p.files {
		if found := f.settings.Get(key); found.Exists() {
			value, file = found, f.path
		}
	}
	return value, file
}

// ForbidsHooks names the setting that keeps a user's hooks from running, as "KEY in FILE", or is "".
func (p Policy) ForbidsHooks() string {
	for _, key := range []string{"disableAllHooks", "allowManagedHooksOnly"} {
		if value, file := p.Get(key); value.Bool() {
			return key + " in " + file
		}
	}
	return ""
}
