package agent

import (
	"slices"
	"strings"

	"marchas/internal/host"
	"marchas/internal/host/tool"
)

// EditablePaths lists the patterns to which the limits allow changes, such as docs/**. One that names everything is no limit.
func (l Limits) EditablePaths() []string {
	var paths []string
	add := func(name, pattern string) {
		if host.JobOf(name).ChangesFiles() && strings.Trim(pattern, "*./") != "" && !slices.Contains(paths, pattern) {
			paths = append(paths, pattern)
		}
	}
	for _, entry := range l.Allow {
		add(splitEntry(entry))
	}
	for _, rule := range l.Rules {
		if rule.Decision != tool.Deny {
			add(rule.Tool, rule.Pattern)
		}
	}
	return paths
}

// EditablePaths lists the patterns of the files that a read-only agent may change all the same.
func (r Role) EditablePaths() []string {
	if len(r.Limits) == 0 || !r.Limits[0].EditsPaths {
		return nil
	}
	return r.Limits[0].EditablePaths()
}

// MayEdit reports whether a call changes one of the [Role.EditablePaths]. [Role.Permit] must pass it too.
func (r Role) MayEdit(call tool.Call, place Place) bool {
	paths := r.EditablePaths()
	if len(paths) == 0 || !call.Job.ChangesFiles() || call.Path == "" {
		return false
	}
	return !slices.ContainsFunc(targetsOf(call, place), func(t target) bool {
		return !slices.ContainsFunc(paths, func(pattern string) bool { return t.matches(pattern) && !t.isInUnnamedSettings(pattern) })
	})
}

// isInUnnamedSettings keeps *.md from reaching the agent's own file, and the like, by which it could lift its role.
func (t target) isInUnnamedSettings(pattern string) bool {
	folders := []string{".git", ".marchas.toml"}
	for _, h := range host.All() {
		folders = append(folders, h.ProjectDir)
	}
	parts := strings.Split(strings.ToLower(t.name()), "/")
	return slices.ContainsFunc(folders, func(name string) bool { return slices.Contains(parts, name) && !strings.Contains(pattern, name) })
}
