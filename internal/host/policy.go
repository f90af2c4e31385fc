package host

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"marchas/internal/sys/text"
)

// Policy is the settings that an organisation imposes on a host, as far as files show them.
// What comes through a macOS profile or Windows's registry is not in it, so an empty one proves nothing.
type Policy struct {
	folder string
	files  []policyFile
}

type policyFile struct {
	path     string
	settings gjson.Result
}

// Policy reads what the organisation imposes on the host. It is empty for a host that has no such thing.
func (h *Host) Policy() Policy {
	if h.policy == nil {
		return Policy{}
	}
	return h.policy()
}

// claudePolicy reads Claude Code's managed file, its drop-ins, and its copy of the server's settings.
func claudePolicy() Policy {
	folder := "/etc/claude-code"
	switch runtime.GOOS {
	case "darwin":
		folder = "/Library/Application Support/ClaudeCode"
	case "windows":
		folder = filepath.Join(os.Getenv("ProgramFiles"), "ClaudeCode")
	}
	return readPolicy(folder, filepath.Join(claudeDir(), "remote-settings.json"))
}

func readPolicy(folder, fromServer string) Policy {
	p := Policy{folder: folder}
	dropIns, _ := filepath.Glob(filepath.Join(folder, "managed-settings.d", "[^.]*.json")) // the pattern is sound
	for _, path := range slices.Concat([]string{filepath.Join(folder, "managed-settings.json")}, dropIns, []string{fromServer}) {
		if settings := settingsIn(path); len(settings.Map()) > 0 {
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

// Files lists the files that set anything.
func (p Policy) Files() (paths []string) {
	for _, f := range p.files {
		paths = append(paths, f.path)
	}
	return paths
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

// The methods below name a setting as "KEY in FILE", or return "".

// names names the setting at key if its value passes the test.
func (p Policy) names(key string, test func(gjson.Result) bool) string {
	if value, file := p.Get(key); value.Exists() && test(value) {
		return key[strings.LastIndex(key, ".")+1:] + " in " + file
	}
	return ""
}

// lists names the list at key if one of its entries passes the test. The files' lists add up.
func (p Policy) lists(key string, test func(gjson.Result) bool) string {
	for _, f := range p.files {
		if slices.ContainsFunc(f.settings.Get(key).Array(), test) {
			return key + " in " + f.path
		}
	}
	return ""
}

func isOff(value gjson.Result) bool { return value.Type == gjson.False }

// enables reports whether the organisation switches marchas on itself, which lets its hooks run.
func (p Policy) enables() bool { return p.plugin(gjson.Result.Bool) != "" }

// deploys reports whether it names the marketplace too, which makes the module and the tools its own.
func (p Policy) deploys() bool {
	return p.enables() && p.names("extraKnownMarketplaces", gjson.Result.IsObject) != ""
}

// plugin names the organisation's entry for marchas, from whichever marketplace, if it passes the test.
func (p Policy) plugin(test func(gjson.Result) bool) (named string) {
	for _, f := range p.files {
		for id := range f.settings.Get("enabledPlugins").Map() {
			if value, file := p.Get("enabledPlugins." + gjson.Escape(id)); strings.HasPrefix(id, "marchas@") && test(value) {
				named = "enabledPlugins in " + file
			}
		}
	}
	return named
}

// ForbidsHooks names the setting that keeps the hooks of a user's own settings from running.
func (p Policy) ForbidsHooks() string {
	coversHooks := func(value gjson.Result) bool { return value.Bool() || value.Get(`#(=="hooks")`).Exists() }
	return cmp.Or(p.forbidsPluginsHooks(), p.names("strictPluginOnlyCustomization", coversHooks))
}

func (p Policy) forbidsPluginsHooks() string {
	return cmp.Or(p.names("disableAllHooks", gjson.Result.Bool), p.names("allowManagedHooksOnly", gjson.Result.Bool))
}

// ForbidsPlugin names the setting that keeps all of marchas from running.
func (p Policy) ForbidsPlugin() string {
	if p.enables() {
		return p.names("disableAllHooks", gjson.Result.Bool)
	}
	return cmp.Or(p.forbidsPluginsHooks(), p.plugin(isOff))
}

// ForbidsModules names the setting that leaves marchas only its command hooks. Any value but false counts.
func (p Policy) ForbidsModules() string {
	if p.deploys() {
		return ""
	}
	key := "pluginConfigs." + gjson.Escape("cc-plugin-sec-default@builtin") + ".options.allowManagedModsOnly"
	return p.names(key, func(value gjson.Result) bool { return !isOff(value) && value.Type != gjson.Null })
}

// ForbidsTools names the setting that keeps a run's tools from the model.
func (p Policy) ForbidsTools() string {
	denied := cmp.Or(
		p.lists("deniedMcpServers", func(server gjson.Result) bool { return server.Get("serverName").Str == "marchas" }),
		p.lists("permissions.deny", func(rule gjson.Result) bool {
			return rule.Str == "mcp__marchas" || rule.Str == "mcp__*" || strings.HasPrefix(rule.Str, "mcp__marchas__")
		}))
	if p.deploys() {
		return denied
	}
	return cmp.Or(denied, p.names("allowedMcpServers", gjson.Result.IsArray))
}

// ForbidsRuns names a setting under which no run can start.
func (p Policy) ForbidsRuns() string {
	return cmp.Or(p.ForbidsPlugin(), p.ForbidsModules(), p.ForbidsTools())
}

// LimitsMarketplaces names the setting that limits where plugins may come from. Only the host knows whether ours passes.
func (p Policy) LimitsMarketplaces() string {
	anything := func(gjson.Result) bool { return true }
	return cmp.Or(p.names("strictKnownMarketplaces", gjson.Result.IsArray), p.lists("blockedMarketplaces", anything))
}

// ForbidsSideloading names the setting that refuses --plugin-dir.
func (p Policy) ForbidsSideloading() string {
	return p.names("disableSideloadFlags", gjson.Result.Bool)
}

// PinsShellPrefix names the setting that keeps the sandbox out of the host's shell.
func (p Policy) PinsShellPrefix() string {
	return p.names("env.CLAUDE_CODE_SHELL_PREFIX", gjson.Result.Exists)
}

// HasInstructions reports whether the organisation gives every session instructions of its own.
func (p Policy) HasInstructions() bool {
	exists := func(name string) bool {
		_, err := os.Stat(filepath.Join(p.folder, name))
		return p.folder != "" && err == nil
	}
	return exists("CLAUDE.md") || exists(".claude/rules") || p.names("claudeMd", gjson.Result.Exists) != ""
}
