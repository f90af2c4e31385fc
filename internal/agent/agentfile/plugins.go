package agentfile

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"marchas/internal/agent"
	"marchas/internal/host"
	"marchas/internal/sys/text"
)

// ownPlugin holds the bundled agents, which are listed already.
const ownPlugin = "marchas"

// addPlugins reads the agents of the plugins that are installed and switched on.
// They are read last, so that the limit on files cuts them first, and they rank lowest.
func (l *loader) addPlugins(search Search) {
	var projects []string
	if search.Trusted {
		projects = projectLevels(search.Cwd)
	}
	others := l.files
	l.files = nil
	for _, h := range host.All() {
		if h.PluginIndex == "" {
			continue
		}
		installed := readJSON(h.UserPath(h.PluginIndex)).Get("plugins").Map()
		if len(installed) == 0 {
			continue
		}
		enabled := enabledPlugins(h, projects)
		for _, id := range slices.Sorted(maps.Keys(installed)) {
			if root := installPath(installed[id], projects); enabled[id] && root != "" {
				l.addPlugin(id, root)
			}
		}
	}
	l.files = append(l.files, others...)
}

// readJSON reads one of the host's own files. If that is damaged, the host says so.
func readJSON(path string) gjson.Result {
	content, _ := text.ReadFile(path, 4*MaxFileSize)
	return gjson.Parse(content)
}

func enabledPlugins(h *host.Host, projects []string) map[string]bool {
	files := []string{h.UserPath("settings.json")}
	for _, dir := range slices.Backward(projects) {
		files = append(files, filepath.Join(dir, h.ProjectDir, "settings.json"), filepath.Join(dir, h.ProjectDir, "settings.local.json"))
	}
	enabled := map[string]bool{}
	for _, path := range files {
		for id, on := range readJSON(path).Get("enabledPlugins").Map() {
			enabled[id] = on.Bool()
		}
	}
	return enabled
}

// installPath picks this project's copy of a plugin, or else the first.
func installPath(copies gjson.Result, projects []string) string {
	var path string
	for _, installed := range copies.Array() {
		if path == "" || slices.Contains(projects, installed.Get("projectPath").Str) {
			path = installed.Get("installPath").Str
		}
	}
	return path
}

// addPlugin names each agent as the host does: PLUGIN:SUBFOLDER:NAME.
func (l *loader) addPlugin(id, root string) {
	manifest := readJSON(filepath.Join(root, ".claude-plugin", "plugin.json"))
	name, _, _ := strings.Cut(id, "@")
	if name = text.Line(cmp.Or(manifest.Get("name").Str, name)); name == ownPlugin {
		return
	}
	places := []gjson.Result{{Str: "agents"}}
	if listed := manifest.Get("agents"); listed.Exists() {
		places = listed.Array()
	}
	for _, place := range places {
		path := filepath.Join(root, place.Str)
		switch {
		case !filepath.IsLocal(place.Str):
		case isAgentFile(path):
			l.enqueue(path)
		case exists(path):
			l.walk(path)
		}
		for _, f := range l.readQueue(agent.Plugin) {
			f.plugin = name + ":"
			if below, err := filepath.Rel(path, filepath.Dir(f.File)); err == nil && below != "." && filepath.IsLocal(below) {
				f.plugin += text.Line(strings.ReplaceAll(filepath.ToSlash(below), "/", ":")) + ":"
			}
			if f.Handoff == f.Name {
				f.Handoff = f.plugin + f.Name
			}
			// Its own name leads to it only while nothing else wants that name, and it takes no key.
			f.Name, f.Stem, f.Aliases, f.Shortcuts = f.plugin+f.Name, f.Name, nil, nil
			f.id = fold(f.Name)
			f.Prompt = strings.ReplaceAll(f.Prompt, "${CLAUDE_PLUGIN_ROOT}", root)
			l.add(f)
		}
	}
}
