package agentfile

import (
	"slices"
	"strings"
	"unicode"

	"marchas/internal/agent"
	"marchas/internal/host"
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

func (f *file) readTools() {
	lists := 0
	for _, id := range [...]string{"tools", "allowedtools"} {
		v := f.field(id)
		if v == nil {
			continue
		}
		if lists++; lists > len(f.Limits) { // a call must pass both
			f.Limits = append(f.Limits, agent.Limits{Source: f.Source})
		}
		if v.looksLikeMap() {
			f.readToolMap(v, &f.Limits[lists-1])
		} else {
			f.readAllowlist(v, &f.Limits[lists-1])
		}
	}
	for _, id := range [...]string{"disallowedtools", "excludetools"} {
		v := f.field(id)
		if v != nil && v.looksLikeMap() {
			f.fail(v.line, "%s must be a list, such as \"Write, Edit\"", v.key)
		} else if v != nil && !strings.EqualFold(v.word(), "none") {
			f.Limits[0].Deny = append(f.Limits[0].Deny, f.denyList(v, v.commaList())...)
		}
	}
}

func (f *file) denyList(v *field, list string) []string {
	entries := f.toolList(v, list)
	for i, entry := range entries {
		f.refuseMisspelt(v.line, entry)
		if name, _, _ := strings.Cut(entry, "("); i > 0 && !isKnown(entries[i-1]) && isKnownOrNear(entries[i-1]+name) {
			f.fail(v.line, "%s: %q and %q look like one tool's name cut in two; join them", v.key, text.Cut(entries[i-1], 40), text.Cut(name, 40))
		}
	}
	return entries
}

func isKnownOrNear(name string) bool {
	return !strings.Contains(name, "(") && (isKnown(name) || nearTool(name) != "")
}

// refuseMisspelt is for a denial, where a name that matches no tool would leave the real one open.
func (f *file) refuseMisspelt(line int, entry string) {
	name, pattern, hasPattern := strings.Cut(entry, "(")
	isUnclosed := hasPattern && !strings.HasSuffix(pattern, ")")
	if near := nearTool(name); near != "" && !strings.EqualFold(near, name) {
		f.fail(line, "no tool is named %q, so nothing would be denied; did you mean %s?", text.Cut(name, 40), near)
	} else if strings.ContainsAny(name, " \"'“”[]{}=") || name == "" || isUnclosed {
		f.fail(line, "%q is no tool's name, so nothing would be denied; check the signs around it", text.Cut(name, 40))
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

func (f *file) readAllowlist(v *field, limits *agent.Limits) {
	const allBut = "all tools except "
	list := strings.TrimSpace(v.commaList())
	switch lower := strings.ToLower(unquote(list)); {
	case lower == "all" || lower == "all tools" || lower == "inherit" || lower == "true":
		return
	case len(list) > len(allBut) && strings.EqualFold(list[:len(allBut)], allBut):
		limits.Deny = f.denyList(v, list[len(allBut):])
		return
	case lower == "none" || lower == "false":
		list = ""
	}
	allow := f.toolList(v, list)
	if slices.Contains(allow, "false") {
		f.fail(v.line, "%s is neither a list nor a map; write each switch as \"write: false\"", v.key)
	}
	if slices.Contains(allow, "*") {
		return
	}
	limits.Allowlist, limits.Allow = true, allow
	if len(allow) == 0 {
		f.warn(v.line, "%s is empty, so the agent has no tools; remove the key to give it all of them", v.key)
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
		case depth != 0 || (r != ',' && r != ';' && !unicode.IsSpace(r)):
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
		case name == "multiedit" || name == "notebookread" || (name == "ls" && strings.Contains(list, "LS")): // pi's ls is current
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
