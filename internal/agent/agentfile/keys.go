package agentfile

import (
	"strings"

	"marchas/internal/sys/text"
)

// keyKind is how much a key matters.
type keyKind int

const (
	unknown     keyKind = iota
	ignored             // some host's key that has no bearing on a switch
	setting             // read by marchas
	restriction         // may limit what the agent can do
)

func kindOf(id string) keyKind {
	switch id {
	case "tools", "allowedtools", "disallowedtools", "excludetools", "permission", "permissions", "permissionmode",
		"acceptancerole", "readonly", "isolation", "sandbox", "hooks":
		return restriction
	case "name", "description", "aliases", "alias", "advertise", "hidden", "mode", "shortcut", "shortcuts", "handoff", "disable", "disabled", "enabled",
		"model", "thinking", "effort", "variant", "reasoningeffort", "defaultthinking",
		"systempromptmode", "promptmode", "inheritprojectcontext", "inheritskills", "mcpservers", "initialprompt":
		return setting
	case "color", "temperature", "topp", "steps", "maxsteps", "maxturns", "skills", "skill", "memory", "extensions", "background",
		"defaultcontext", "defaultreads", "defaultprogress", "fallbackmodels", "output", "id", "version", "tags", "category",
		"displayname", "author", "license", "metadata", "options":
		return ignored
	}
	return unknown
}

// nearRestriction returns the restricting key of which id looks like a misspelling, or "".
func nearRestriction(id string) string {
	if text.Resembles(id, "permissions") {
		return "permission"
	}
	for _, key := range [...]string{"acceptanceRole", "disallowedTools", "allowedTools", "excludeTools", "permissionMode", "permission", "readonly", "tools"} {
		if text.Resembles(id, strings.ToLower(key)) {
			return key
		}
	}
	return ""
}

// nearTool returns the built-in tool of which name looks like a misspelling, or "".
func nearTool(name string) string {
	if isKnown(name) {
		return ""
	}
	for _, known := range [...]string{"Read", "Write", "Edit", "Bash", "Grep", "Glob", "WebFetch", "WebSearch", "NotebookEdit", "Agent", "Task", "shell", "subagent"} {
		if text.Resembles(name, strings.ToLower(known)) {
			return known
		}
	}
	return ""
}

// soundsRestrictive catches the keys by which other hosts restrict an agent.
func soundsRestrictive(id string) bool {
	for _, word := range [...]string{"tool", "deny", "denied", "allow", "block", "forbid", "restrict", "permi", "sandbox", "readonly"} {
		if strings.Contains(id, word) {
			return true
		}
	}
	return false
}
