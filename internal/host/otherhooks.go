package host

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// PlanHook names a file with someone else's hook that could approve a plan in the person's place, or is "".
// It reads the settings of the user, the project and the organisation, and the plugins that these switch on.
func (h *Host) PlanHook(project string) string {
	if h.PlanMode.Tool == "" {
		return ""
	}
	local := filepath.Join(project, h.ProjectDir)
	files := append([]string{h.UserPath("settings.json"), filepath.Join(local, "settings.json"), filepath.Join(local, "settings.local.json")},
		h.Policy().Files()...)
	enabled := map[string]bool{}
	for _, file := range files {
		for id, value := range settingsIn(file).Get("enabledPlugins").Map() {
			enabled[id] = !isOff(value)
		}
	}
	for id, copies := range settingsIn(h.UserPath(h.PluginIndex)).Get("plugins").Map() {
		if !enabled[id] || strings.HasPrefix(id, "marchas@") {
			continue
		}
		for _, folder := range copies.Get("#.installPath").Array() {
			files = append(files, hookFilesOf(folder.Str)...)
		}
	}
	for _, file := range files {
		if hooksPermission(settingsIn(file), h.PlanMode.Tool) {
			return file
		}
	}
	return ""
}

// hookFilesOf lists where a plugin may have hooks: in the usual file, in its manifest, and in the files that this names.
func hookFilesOf(plugin string) []string {
	manifest := filepath.Join(plugin, ".claude-plugin", "plugin.json")
	files := []string{filepath.Join(plugin, "hooks", "hooks.json"), manifest}
	for _, named := range settingsIn(manifest).Get("hooks").Array() {
		if named.Type == gjson.String {
			files = append(files, filepath.Join(plugin, named.Str))
		}
	}
	return files
}

// hooksPermission reports whether a hook can answer the question about a tool. One that runs in the background can't.
func hooksPermission(settings gjson.Result, tool string) bool {
	for _, group := range settings.Get("hooks.PermissionRequest").Array() {
		matcher := group.Get("matcher").Str
		matches, err := regexp.MatchString(strings.ReplaceAll(matcher, ",", "|"), tool)
		isAwaited := len(group.Get("hooks.#(async==true)#").Array()) < len(group.Get("hooks").Array())
		if isAwaited && (matches || err != nil || strings.Contains(matcher, tool)) { // "*" is no regular expression
			return true
		}
	}
	return false
}
