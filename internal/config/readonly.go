package config

import (
	"path/filepath"
	"strings"
)

// ReadOnly tunes the read-only role.
type ReadOnly struct {
	Allow   []string `toml:"allow"`
	Deny    []string `toml:"deny"`
	Sandbox string   `toml:"sandbox" oneof:"auto require off"`
	Unknown string   `toml:"unknown" oneof:"refuse sandbox"`
}

// Tightening is what a repository may add to the read-only role.
type Tightening struct {
	Deny    []string `toml:"deny"`
	Sandbox string   `toml:"sandbox" oneof:"require"`
	Unknown string   `toml:"unknown" oneof:"refuse"`
}

// LoadReadOnly is the user's read-only settings, tightened by the repository at each root.
// Every guarded call asks for them, so a file that can't hold any is not parsed.
func LoadReadOnly(roots ...string) ReadOnly {
	user, _ := parseUser(readIfReadOnly(UserPath()))
	settings := user.ReadOnly
	for _, root := range roots {
		if source := readIfReadOnly(filepath.Join(root, ProjectFile)); source != "" {
			project, _ := ParseProject(ProjectFile, []byte(source))
			settings = settings.tightened(project.ReadOnly)
		}
	}
	return settings
}

func readIfReadOnly(path string) string {
	source, _ := read(path) // a session's start reports it
	if !mayNameReadOnly(source) {
		return ""
	}
	return source
}

// mayNameReadOnly counts any backslash, since a quoted key can spell a letter with an escape.
func mayNameReadOnly(source string) bool {
	return strings.Contains(source, `\`) || strings.Contains(strings.ToLower(source), "readonly")
}

func (r ReadOnly) tightened(by Tightening) ReadOnly {
	r.Deny = append(r.Deny[:len(r.Deny):len(r.Deny)], by.Deny...)
	if by.Sandbox != "" {
		r.Sandbox = by.Sandbox
	}
	if by.Unknown != "" {
		r.Unknown = by.Unknown
	}
	return r
}
