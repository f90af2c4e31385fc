package host

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"marchas/internal/sys/paths"
)

// OwnSandbox is what a host's settings say of its own sandbox, inside which ours has to start.
type OwnSandbox struct {
	// OnIn is the file that switches it on, or "" if it is off.
	OnIn string

	onByRepository  bool
	denied, allowed []readRule
}

// readRule is a folder that a settings file hides from shell commands, or shows them again.
type readRule struct {
	file         string
	inRepository bool
	folder       string
}

// Hiding is why a shell command cannot read a path.
type Hiding struct {
	Path, File string
	// ByRepository is true if one of the project's own files has a part in it.
	ByRepository bool
}

// OwnSandbox reads the host's settings for a project. It is off in a host that has none.
func (h *Host) OwnSandbox(project string) OwnSandbox {
	if h.ownSandbox == nil {
		return OwnSandbox{}
	}
	return h.ownSandbox(project)
}

// Hides finds the first of the paths that a shell command cannot read. The rule for the nearest folder decides.
func (s OwnSandbox) Hides(wanted ...string) (hiding Hiding, hidden bool) {
	for _, path := range wanted {
		denied, allowed := nearest(s.denied, path), nearest(s.allowed, path)
		if s.OnIn != "" && len(denied.folder) > len(allowed.folder) {
			return Hiding{path, denied.file, denied.inRepository || s.onByRepository}, true
		}
	}
	return Hiding{}, false
}

func nearest(rules []readRule, path string) (found readRule) {
	for _, rule := range rules {
		if paths.Within(path, rule.folder) && len(rule.folder) > len(found.folder) {
			found = rule
		}
	}
	return found
}

// claudeSandbox reads the files weakest first: the last "enabled" counts, and the lists add up.
func claudeSandbox(project string) OwnSandbox {
	var s OwnSandbox
	read := func(file, base string, inRepository bool) {
		s.add(file, settingsIn(file), base, inRepository)
	}
	read(filepath.Join(claudeDir(), "settings.json"), claudeDir(), false)
	read(filepath.Join(project, ".claude", "settings.json"), project, true)
	read(filepath.Join(project, ".claude", "settings.local.json"), project, true)
	for _, managed := range claudePolicy().files {
		s.add(managed.path, managed.settings, project, false)
	}
	return s
}

// add takes in one of Claude Code's settings files, whose relative paths start at base.
func (s *OwnSandbox) add(file string, settings gjson.Result, base string, inRepository bool) {
	if enabled := settings.Get("sandbox.enabled"); enabled.Bool() {
		s.OnIn, s.onByRepository = file, inRepository
	} else if enabled.Exists() {
		s.OnIn = ""
	}
	rule := func(pattern string) readRule { return readRule{file, inRepository, folderOf(pattern, base)} }
	for _, pattern := range settings.Get("sandbox.filesystem.denyRead").Array() {
		s.denied = append(s.denied, rule(pattern.Str))
	}
	for _, pattern := range settings.Get("sandbox.filesystem.allowRead").Array() {
		s.allowed = append(s.allowed, rule(pattern.Str))
	}
	// A denied Read binds the shell too. There, one leading slash means a relative path.
	for _, permission := range settings.Get("permissions.deny").Array() {
		if pattern, ok := strings.CutPrefix(permission.Str, "Read("); ok {
			s.denied = append(s.denied, rule(strings.TrimPrefix(strings.TrimSuffix(pattern, ")"), "/")))
		}
	}
}

// folderOf is the folder that a pattern names whole. A pattern with stars elsewhere than at its end matches no path.
func folderOf(pattern, base string) string {
	pattern = paths.ExpandTilde(strings.TrimSuffix(strings.TrimSuffix(pattern, "/**"), "/*"))
	if filepath.IsAbs(pattern) {
		return filepath.Clean(pattern)
	}
	return filepath.Join(base, pattern)
}
