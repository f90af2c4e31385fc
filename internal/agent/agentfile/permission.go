package agentfile

import (
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

// readPermission reads opencode's rules, under either key. Version 1 maps each tool to an effect,
// or to a map from patterns to effects. Version 2 has a list.
func (f *file) readPermission(id string) {
	v := f.field(id)
	if v == nil || v.saysReadOnly() {
		return
	}
	value, err := v.yaml()
	switch {
	case err != nil:
		f.fail(v.line, "%s cannot be read: %v", v.key, err)
	case value.text != "":
		f.addRule(v.line, "*", "*", value)
	}
	for _, item := range value.items {
		f.addListedRule(v, item)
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

func (f *file) addListedRule(v *field, item node) {
	const form = "each rule has one action, one resource and one effect, as in { action: edit, resource: \"*\", effect: deny }"
	line, parts := v.line, map[string]node{}
	for i, e := range item.entries {
		if i == 0 {
			line += e.line
		}
		parts[keyID(e.key)] = e.value
	}
	action, resource := parts["action"].text, parts["resource"].text
	if len(item.entries) != 3 || action == "" || resource == "" || parts["effect"].text == "" {
		f.fail(line, "%s: %s", v.key, form)
		return
	}
	f.addRule(line, action, resource, parts["effect"])
}

func (f *file) addRule(line int, name, pattern string, effect node) {
	rule := agent.Rule{Tool: toolEntry(name)}
	if rule.Tool == "shell" {
		rule.Tool = "bash"
	}
	pattern = unquote(strings.TrimSpace(pattern))
	if strings.Count(pattern, `"`)%2 == 1 || strings.ContainsAny(pattern, "“”") {
		f.fail(line, "permission: %s has a quote that is not matched", text.Cut(pattern, 40))
	}
	if strings.Contains(name, "(") {
		f.fail(line, "permission: %q is no tool's name; a pattern goes below the tool, or in resource", text.Cut(name, 40))
	}
	if pattern != "*" && pattern != "**" {
		rule.Pattern = pattern
	}
	switch strings.ToLower(effect.text) {
	case "allow", "true":
		rule.Decision = tool.Pass
	case "ask":
		rule.Decision = tool.Ask
	case "deny", "false":
		rule.Decision = tool.Deny
	default:
		f.fail(line, "permission: %q for %q is not known; use allow, ask or deny", text.Cut(effect.text, 40), text.Cut(name, 40))
		return
	}
	if rule.Decision != tool.Pass {
		f.refuseMisspelt(line, rule.Tool)
	}
	if rule.Tool != "external_directory" && rule.Tool != "doom_loop" {
		f.Limits[0].Rules = append(f.Limits[0].Rules, rule)
	} else if rule.Decision != tool.Pass && !slices.Contains(f.Unenforced, "permission."+rule.Tool) {
		f.unenforced(line, "permission."+rule.Tool, "only opencode has that check")
	}
}

// readToolMap reads opencode's switches, which are an allowlist only with "*": false. The last that matches wins.
func (f *file) readToolMap(v *field, limits *agent.Limits) {
	value, err := v.yaml()
	if err == nil && !value.isMap {
		err = errNotYAML
	}
	if err != nil {
		f.fail(v.line, "%s cannot be read: %v", v.key, err)
		return
	}
	for _, e := range value.entries {
		name, line := toolEntry(e.key), v.line+e.line
		enabled, ok := parseBool(e.value.text)
		overruled := func(earlier string) bool { return agent.Wildcard(name, earlier) }
		if (enabled && slices.ContainsFunc(limits.Deny, overruled)) || (!enabled && slices.ContainsFunc(limits.Allow, overruled)) {
			f.warn(line, "%s: %q overrules a line above it, since the last match wins; put the wider one first", v.key, text.Cut(e.key, 40))
		}
		limits.Allow, limits.Deny = slices.DeleteFunc(limits.Allow, overruled), slices.DeleteFunc(limits.Deny, overruled)
		limits.Rules = slices.DeleteFunc(limits.Rules, func(rule agent.Rule) bool { return overruled(rule.Tool) })
		switch {
		case !ok:
			f.fail(line, "%s: %q must be true or false; finer rules go under permission", v.key, text.Cut(e.key, 40))
		case name == "*":
			limits.Allowlist = !enabled
		case enabled:
			limits.Allow = append(limits.Allow, name)
			exempt(limits, name)
		default:
			f.refuseMisspelt(line, name)
			limits.Deny = append(limits.Deny, name)
		}
	}
	if !limits.Allowlist {
		limits.Allow = nil
	}
}

// exempt lets one tool through the wider denials before it. They become rules, since nothing beats a denial.
func exempt(limits *agent.Limits, name string) {
	limits.Deny = slices.DeleteFunc(limits.Deny, func(wider string) bool {
		covers := agent.Wildcard(wider, name)
		if covers {
			limits.Rules = append(limits.Rules, agent.Rule{Tool: wider, Decision: tool.Deny})
		}
		return covers
	})
	if len(limits.Rules) > 0 {
		limits.Rules = append(limits.Rules, agent.Rule{Tool: name})
	}
}
