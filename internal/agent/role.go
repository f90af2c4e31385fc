package agent

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"marchas/internal/host"
	"marchas/internal/host/tool"
	"marchas/internal/shell"
	"marchas/internal/sys/text"
)

// Role is what an agent may do.
type Role struct {
	Name     string   `json:"name"`
	ReadOnly bool     `json:"read_only,omitempty"`
	Limits   []Limits `json:"limits,omitempty"`
}

// Restricts reports whether the role can refuse any call.
func (r Role) Restricts() bool { return r.ReadOnly || len(r.Limits) > 0 }

// Same reports whether two roles allow the same under the same name.
func (r Role) Same(other Role) bool { return reflect.DeepEqual(r, other) }

// Role is what the agent may do.
func (d Definition) Role() Role {
	role := Role{Name: d.Name, ReadOnly: d.ReadOnly}
	for _, l := range d.Limits {
		// Denying what a read-only agent can't do anyway would only cost each call a second judgement.
		var denied []string
		for _, entry := range l.Deny {
			if !d.ReadOnly || d.Limits[0].EditsPaths || !host.JobOf(entry).ChangesFiles() {
				denied = append(denied, entry)
			}
		}
		if l.Deny = denied; l.Allowlist || len(l.Deny) > 0 || len(l.Rules) > 0 {
			role.Limits = append(role.Limits, l)
		}
	}
	return role
}

// Permit judges a call by the agent's own lists. The read-only rule is package readonly's.
func (r Role) Permit(call tool.Call, place Place) tool.Ruling {
	if len(r.Limits) == 0 || isPlumbing(call.Name) {
		return tool.Ruling{}
	}
	targets := targetsOf(call, place)
	var ruling tool.Ruling
	for _, limits := range r.Limits {
		if limits.Allowlist && call.Job == tool.Delegate && call.Unguarded {
			return tool.Refuse(fmt.Sprintf("Agent %s has a list of tools, and %s would start a child that it does not bind. Do the work yourself.", r.Name, call.Name))
		}
		searches := limits.admitsSearch(call, place)
		for _, target := range targets {
			implied := searches || isConversation(call) || limits.admitsFilter(call, target, place) || limits.movesNowhere(call, target, place)
			switch limits.decide(call, target, implied) {
			case tool.Deny:
				return tool.Refuse(r.refusal(call, limits.culprit(call, target, targets, place), limits, place))
			case tool.Ask:
				ruling = tool.Ruling{Decision: tool.Ask, Reason: fmt.Sprintf("Agent %s asks before it uses %s.", r.Name, call.Name)}
			case tool.Pass, tool.Allow:
			}
		}
		// A line that passes only as a search must show what it reads. For any other, the shell itself was granted.
		onlyAsSearch := searches && slices.ContainsFunc(targets, func(t target) bool { return limits.decide(call, t, false) == tool.Deny })
		ruling = tool.Strictest(ruling, r.guardReads(limits, call, place, onlyAsSearch))
	}
	return ruling
}

func (r Role) refusal(call tool.Call, target target, limits Limits, place Place) string {
	what := call.Name
	maySearch := call.Job == tool.Shell && r.SearchesByShell(place.SearchesInShell)
	if target.shown != "" && (maySearch || !limits.shuts(call)) {
		what += " for `" + text.Cut(text.Line(target.shown), 200) + "`"
	}
	reason := fmt.Sprintf("Agent %s may not use %s.", r.Name, what)
	if limits.Allowlist && len(limits.Allow) > 0 {
		reason += " Its tools are: " + text.Cut(strings.Join(limits.Allow, ", "), 400) + "."
	}
	if maySearch {
		reason += " " + SearchNote
	}
	return reason + " Only the person can switch agents, with /agent."
}

// decide judges one target of a call. An implied one needs no entry of its own: only what names its tool counts against it.
func (l Limits) decide(call tool.Call, target target, implied bool) tool.Decision {
	denies := func(entry string) bool {
		name, pattern := splitEntry(entry)
		// A path that must not be edited must not be overwritten either.
		guardsPath := pattern != "" && call.Job.ChangesFiles() && host.JobOf(name).ChangesFiles()
		return (guardsPath || covers(name, call, true)) && target.mayMatch(pattern)
	}
	allows := func(entry string) bool {
		name, pattern := splitEntry(entry)
		return covers(name, call, false) && target.matches(pattern)
	}
	// A list that names some skills has said which.
	needsEntry := !target.indirect && (!implied || (isConversation(call) && l.names(call)))
	if (l.Allowlist && needsEntry && !slices.ContainsFunc(l.Allow, allows)) || slices.ContainsFunc(l.Deny, denies) {
		return tool.Deny
	}
	if rule := l.lastRule(call, target, implied); rule != nil {
		return rule.Decision
	}
	return tool.Pass
}

// lastRule is the one of opencode's rules that decides, or nil.
func (l Limits) lastRule(call tool.Call, target target, implied bool) *Rule {
	target.marksOne = true
	for _, rule := range slices.Backward(l.Rules) {
		restricts := rule.Decision > tool.Allow
		if implied && rule.Tool == "*" && rule.Pattern == "" && rule.Decision == tool.Deny {
			return nil
		}
		// opencode's edit permission covers every way of changing a file.
		applies := covers(rule.Tool, call, restricts) || (rule.Tool == "edit" && call.Job.ChangesFiles())
		names := target.matches
		if restricts {
			names = target.mayMatch
		}
		if applies && names(rule.Pattern) {
			return &rule
		}
	}
	return nil
}

// Shuts reports whether the role refuses every call of a tool, which is then better not offered.
func (r Role) Shuts(call tool.Call) bool {
	if isPlumbing(call.Name) {
		return false
	}
	return slices.ContainsFunc(r.Limits, func(l Limits) bool {
		return l.shuts(call) || (l.Allowlist && call.Job == tool.Delegate && call.Unguarded)
	})
}

func (l Limits) shuts(call tool.Call) bool {
	denied := slices.ContainsFunc(l.Deny, func(entry string) bool {
		name, pattern := splitEntry(entry)
		return pattern == "" && covers(name, call, true)
	})
	return denied || (l.Allowlist && !l.names(call) && !isConversation(call))
}

func (l Limits) names(call tool.Call) bool {
	return slices.ContainsFunc(l.Allow, func(entry string) bool {
		name, _ := splitEntry(entry)
		return covers(name, call, false)
	})
}

// Lists reports whether the agent's allowlist names a tool, which a host may then switch on for it.
func (r Role) Lists(call tool.Call) bool {
	return slices.ContainsFunc(r.Limits, func(l Limits) bool { return l.Allowlist && l.names(call) })
}

// Vouches reports whether a file of the user's own names a tool. Only then may a read-only agent use
// one that marchas does not know: a project's file can't admit it.
func (r Role) Vouches(call tool.Call) bool {
	return slices.ContainsFunc(r.Limits, func(l Limits) bool {
		return l.Source == User && slices.ContainsFunc(l.Allow, func(entry string) bool {
			name, _ := splitEntry(entry)
			return strings.Trim(name, "*") != "" && covers(name, call, false)
		})
	})
}

// isPlumbing is true of the tools that do no work of their own, and of an autonomous run's.
func isPlumbing(name string) bool {
	return name == "ToolSearch" || name == "StructuredOutput" || tool.RunTool(name) != ""
}

// isConversation is true of the tools by which a main session goes on with the person. A list
// that was written for a subagent leaves them out only because a subagent has no use for them.
func isConversation(call tool.Call) bool {
	return call.Job == tool.Question || shell.Among(strings.ToLower(call.Name), "exitplanmode skill")
}

func splitEntry(entry string) (name, pattern string) {
	name, pattern, _ = strings.Cut(entry, "(")
	return strings.TrimSpace(name), strings.TrimSpace(strings.TrimSuffix(pattern, ")"))
}

// covers reports whether name, from any host, means the call's tool.
// A denial reaches further: one of bash takes PowerShell too.
func covers(name string, call tool.Call, denial bool) bool {
	called := strings.ToLower(call.Name)
	if _, extensionTool, ok := strings.Cut(name, "/"); ok && strings.HasPrefix(name, "ext:") {
		name = extensionTool
	}
	if server, ok := strings.CutPrefix(name, "mcp:"); ok {
		name = "mcp__" + strings.Replace(server, "/", "__", 1)
	}
	if Wildcard(name, called) {
		return true
	}
	if rest, ok := strings.CutPrefix(called, "mcp__"); ok {
		namesServer := strings.HasPrefix(name, "mcp__") && strings.HasPrefix(called, name+"__")
		return namesServer || Wildcard(name, strings.Replace(rest, "__", "_", 1))
	}
	job := host.JobOf(name)
	return (job != tool.Other && job == call.Job) || (job == tool.Edit && call.Job == tool.Notebook) ||
		(denial && job == tool.Shell && call.Job == tool.PowerShell)
}
