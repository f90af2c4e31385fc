package agentfile

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/host"
	"marchas/internal/host/tool"
)

// saysReadOnly is true of the role under a key that is not ours, as in "role: read-only".
func (v *field) saysReadOnly() bool {
	mayMeanRole := kindOf(v.id) == unknown || slices.Contains([]string{"mode", "sandbox", "permission", "permissions"}, v.id)
	return mayMeanRole && keyID(v.word()) == "readonly"
}

// readRole finds the read-only role in any of its spellings. None of them can undo another.
func (f *file) readRole() {
	limits := f.Limits[0]
	role := f.choice("acceptancerole", "read-only", "writer")
	mode := f.choice("permissionmode", "plan", "default", "manual", "acceptEdits", "auto", "dontAsk", "bypassPermissions", "delegate", "ignore")
	declared := f.flag("readonly", false) || role == "read-only" || slices.ContainsFunc(f.fields, (*field).saysReadOnly)
	deniesBoth := slices.Contains(limits.Deny, "edit") && slices.Contains(limits.Deny, "write")
	noEdits := mode == "plan" || deniesBoth || deniesEveryEdit(limits.Rules)
	f.ReadOnly = declared || noEdits
	f.Limits[0].EditsPaths = declared && !noEdits && len(limits.EditablePaths()) > 0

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
