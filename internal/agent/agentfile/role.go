package agentfile

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/host"
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

// readPermission reads opencode's map from a tool to an action, or to a map from patterns to actions.
func (f *file) readPermission() {
	v := f.field("permission")
	if v == nil {
		return
	}
	value, err := v.yaml()
	switch {
	case err != nil:
		f.fail(v.line, "%s cannot be read: %v", v.key, err)
	case value.items != nil:
		f.fail(v.line, "%s must map each tool to allow, ask or deny", v.key)
	case value.text != "":
		f.addRule(v.line, "*", "*", value)
	}
	for _, byTool := range value.entries {
		if !byTool.value.isMap {
			f.addRule(v.line+byTool.line, byTool.key, "*", byTool.value)
		}
		for _, byPattern := range byTool.value.entries {
			f.addRule(v.line+byPattern.line, byTool.key, byPattern.key, byPattern.value)
		}
	}
}

func (f *file) addRule(line int, name, pattern string, action node) {
	rule := agent.Rule{Tool: toolEntry(name)}
	if pattern != "*" && pattern != "**" {
		rule.Pattern = pattern
	}
	switch strings.ToLower(action.text) {
	case "allow", "true":
		rule.Decision = tool.Pass
	case "ask":
		rule.Decision = tool.Ask
	case "deny", "false":
		rule.Decision = tool.Deny
	default:
		f.fail(line, "permission: %q for %q is not known; use allow, ask or deny", text.Cut(action.text, 40), text.Cut(name, 40))
		return
	}
	if rule.Tool != "external_directory" && rule.Tool != "doom_loop" {
		f.Limits[0].Rules = append(f.Limits[0].Rules, rule)
	} else if rule.Decision != tool.Pass && !slices.Contains(f.Unenforced, "permission."+rule.Tool) {
		f.unenforced(line, "permission."+rule.Tool, "only opencode has that check")
	}
}

// readRole finds the read-only role in any of its spellings. None of them can undo another.
func (f *file) readRole() {
	limits := f.Limits[0]
	role := f.choice("acceptancerole", "read-only", "writer")
	mode := f.choice("permissionmode", "plan", "default", "manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "delegate", "ignore")
	f.ReadOnly = f.flag("readonly", false) || role == "read-only" || mode == "plan" ||
		slices.Contains(limits.Deny, "edit") && slices.Contains(limits.Deny, "write") || deniesEveryEdit(limits.Rules)

	switch mode {
	case "dontAsk":
		f.unenforced(f.line("permissionmode"), "permissionMode: dontAsk", "a switch leaves the host's permission mode alone")
	case "acceptEdits", "auto", "bypassPermissions":
		f.warn(f.line("permissionmode"), "permissionMode: %s is never acted on by a switch", mode)
	}
	changesFiles := func(entry string) bool {
		name, _, _ := strings.Cut(entry, "(")
		return host.JobOf(name).ChangesFiles()
	}
	if role == "" && !f.ReadOnly && slices.Contains(limits.Allow, "bash") && !slices.ContainsFunc(limits.Allow, changesFiles) {
		f.warn(f.line("tools"), "tools has no edit or write, but its bash can still write; add acceptanceRole: read-only to stop that")
	}
}

// deniesEveryEdit reports whether the last word on edits is a denial of all paths.
func deniesEveryEdit(rules []agent.Rule) bool {
	for _, rule := range slices.Backward(rules) {
		if matches, _ := path.Match(rule.Tool, "edit"); !matches {
			continue
		}
		if rule.Decision != tool.Deny || rule.Pattern == "" {
			return rule.Decision == tool.Deny
		}
	}
	return false
}
