package config

import (
	"cmp"
	"slices"
	"strings"

	"marchas/internal/host"
	"marchas/internal/host/tool"
)

// ReadOnly tunes the read-only role.
type ReadOnly struct {
	Allow   []string `toml:"allow"`
	Deny    []string `toml:"deny"`
	Sandbox string   `toml:"sandbox" oneof:"auto require off"`
	Unknown string   `toml:"unknown" oneof:"refuse sandbox"` // "" if it was not given
	// Lost is the fault, if any, that may have cost these settings a restriction. See [ReadOnly.Refusal].
	Lost *Problem
}

// Tightening is what a repository may add to the read-only role.
type Tightening struct {
	Deny    []string `toml:"deny"`
	Sandbox string   `toml:"sandbox" oneof:"require"`
	Unknown string   `toml:"unknown" oneof:"refuse"`
}

// LoadReadOnly is the user's read-only settings, tightened by the repository at each root.
func LoadReadOnly(roots ...string) ReadOnly {
	user, _ := LoadUser()
	settings := user.ReadOnly
	for _, root := range roots {
		project, problems := LoadProject(root)
		settings = settings.tightened(project.ReadOnly)
		settings.Lost = cmp.Or(settings.Lost, Lost(problems, ReadOnlySection))
	}
	return settings
}

// Refusal is why no call of a read-only agent may run, or "" if the settings are whole.
func (r ReadOnly) Refusal() string {
	if r.Lost == nil {
		return ""
	}
	return "the [readonly] settings can't be read whole, so a read-only agent runs no tool until the person mends " + r.Lost.String()
}

// denyList reads each entry as it was meant, since one that matches nothing would deny nothing.
func (d *decoder) denyList(written []string) []string {
	var entries []string
	for _, item := range written {
		for _, entry := range splitList(item) {
			name, pattern, hasPattern := strings.Cut(entry, "(")
			switch name = strings.TrimSpace(name); {
			case !hasPattern || strings.Contains(name, " "):
				entries = append(entries, entry)
			case host.JobOf(name) == tool.Shell && strings.HasSuffix(pattern, ")"):
				entries = append(entries, "Bash("+pattern)
			default:
				d.lose(ReadOnlySection, []string{"readonly", "deny"},
					"takes commands and whole tools, not %s; a tool's pattern goes in an agent's disallowedTools", describe(entry))
			}
		}
	}
	return entries
}

// splitList takes "git log, WebFetch" for two entries. A comma with no space after it may
// also be part of one command, so then the whole counts too.
func splitList(item string) []string {
	parts := strings.FieldsFunc(item, func(r rune) bool { return r == ',' || r == ';' || r == '\n' })
	if strings.Count(item, ",") > strings.Count(item, ", ") {
		parts = append(parts, item)
	}
	var entries []string
	for _, part := range parts {
		if part = strings.Trim(part, " \t`“”‘’"); part != "" {
			entries = append(entries, part)
		}
	}
	return entries
}

func (r ReadOnly) tightened(by Tightening) ReadOnly {
	r.Deny = slices.Concat(r.Deny, by.Deny)
	if by.Sandbox != "" {
		r.Sandbox = by.Sandbox
	}
	if by.Unknown != "" {
		r.Unknown = by.Unknown
	}
	return r
}
