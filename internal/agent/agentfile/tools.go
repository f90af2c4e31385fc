package agentfile

import (
	"slices"
	"strings"
	"unicode"

	"marchas/internal/host"
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

func (f *file) readTools() {
	limits := &f.Limits[0]
	v := f.field("tools")
	if other := f.field("allowedtools"); v == nil {
		v = other
	} else if other != nil {
		f.unenforced(other.line, other.key, "the file also has tools; merge the two")
	}
	if v != nil && v.looksLikeMap() {
		f.readToolMap(v)
	} else if v != nil {
		f.readAllowlist(v)
	}
	for _, id := range [...]string{"disallowedtools", "excludetools"} {
		v := f.field(id)
		if v != nil && v.looksLikeMap() {
			f.fail(v.line, "%s must be a list, such as \"Write, Edit\"", v.key)
		} else if v != nil && !strings.EqualFold(v.word(), "none") {
			limits.Deny = append(limits.Deny, f.toolList(v, v.commaList())...)
		}
	}
}

func (v *field) looksLikeMap() bool {
	lines := v.lines()
	if len(lines) == 0 || lines[0][0] == '-' || lines[0][0] == '[' {
		return false
	}
	name, _, _ := strings.Cut(lines[0]+" ", "(")
	return lines[0][0] == '{' || strings.Contains(name, ": ")
}

func (f *file) readAllowlist(v *field) {
	const allBut = "all tools except "
	limits, list := &f.Limits[0], strings.TrimSpace(v.commaList())
	switch lower := strings.ToLower(unquote(list)); {
	case lower == "all" || lower == "all tools" || lower == "inherit" || lower == "true":
		return
	case len(list) > len(allBut) && strings.EqualFold(list[:len(allBut)], allBut):
		limits.Deny = f.toolList(v, list[len(allBut):])
		return
	case lower == "none" || lower == "false":
		list = ""
	}
	allow := f.toolList(v, list)
	if slices.Contains(allow, "*") {
		return
	}
	limits.Allowlist, limits.Allow = true, allow
	if len(allow) == 0 {
		f.warn(v.line, "%s is empty, so the agent has no tools; remove the key to give it all of them", v.key)
	}
}

// readToolMap reads opencode's switches, which are an allowlist only with "*": false.
func (f *file) readToolMap(v *field) {
	value, err := v.yaml()
	if err == nil && !value.isMap {
		err = errNotYAML
	}
	if err != nil {
		f.fail(v.line, "%s cannot be read: %v", v.key, err)
		return
	}
	limits := &f.Limits[0]
	var on []string
	for _, e := range value.entries {
		name := toolEntry(e.key)
		switch enabled, ok := parseBool(e.value.text); {
		case !ok:
			f.fail(v.line+e.line, "%s: %q must be true or false; finer rules go under permission", v.key, text.Cut(e.key, 40))
		case name == "*":
			limits.Allowlist = limits.Allowlist || !enabled
		case enabled:
			on = append(on, name)
		default:
			limits.Deny = append(limits.Deny, name)
		}
	}
	if limits.Allowlist {
		limits.Allow = on
	}
}

// toolList splits a list at commas and spaces, but never inside brackets.
func (f *file) toolList(v *field, list string) []string {
	var entries, strange []string
	start, depth := 0, 0
	for i, r := range list + "," {
		switch {
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case depth != 0 || r != ',' && r != ';' && !unicode.IsSpace(r):
		case unicode.IsSpace(r) && opensPattern(list[i:]): // "Bash (ls)" must not become all of bash
		default:
			if entry := toolEntry(list[start:i]); entry != "" {
				entries = append(entries, entry)
			}
			start = i
			if !unicode.IsSpace(r) {
				start++
			}
		}
	}
	if depth != 0 {
		f.fail(v.line, "%s has a bracket that is not matched", v.key)
	}
	for _, entry := range entries {
		name, pattern, hasPattern := strings.Cut(entry, "(")
		switch {
		case hasPattern && (name == "" || !strings.HasSuffix(pattern, ")")):
			f.fail(v.line, "%s: %q is not of the form Tool(pattern)", v.key, text.Cut(entry, 40))
		case name == "multiedit" || name == "notebookread" || name == "ls" && strings.Contains(list, "LS"): // pi's ls is current
			f.warn(v.line, "%s: %s is a retired name; it counts as %s", v.key, name, host.JobOf(name))
		case !isKnown(name):
			strange = append(strange, name)
		}
	}
	if len(strange) > 0 {
		f.warn(v.line, "%s: no host has %s built in; such a name counts only if an extension provides it",
			v.key, text.Cut(text.Or(strange), 200))
	}
	return entries
}

// opensPattern looks only a little ahead, so that a run of spaces costs linear time.
func opensPattern(rest string) bool {
	return strings.HasPrefix(strings.TrimLeftFunc(rest[:min(len(rest), 64)], unicode.IsSpace), "(")
}

// toolEntry puts the tool's name in lower case, and leaves its pattern as it is.
func toolEntry(written string) string {
	name, pattern, hasPattern := strings.Cut(strings.Trim(strings.TrimSpace(written), "\"'`“”‘’"), "(")
	name = strings.ToLower(text.Line(name))
	if hasPattern {
		return name + "(" + text.Plain(pattern)
	}
	return name
}

func isKnown(name string) bool {
	switch name {
	case "skill", "lsp", "toolsearch", "enterplanmode", "exitplanmode", "enterworktree", "exitworktree", "sendmessage",
		"taskoutput", "taskstop", "bashoutput", "killshell", "killbash", "slashcommand", "listmcpresourcestool", "readmcpresourcetool":
		return true
	}
	return host.JobOf(name) != tool.Other || strings.HasPrefix(name, "ext:") || strings.Contains(name, "*")
}
