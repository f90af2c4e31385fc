package readonlyhook

import (
	"slices"
	"strings"

	"marchas/internal/guard/readonly"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

// NoteHints keeps which MCP tools say that they only read, for the call that follows: Claude Code's
// PreToolUse does not show it. It warns of an allowance that takes in a server's other tools too.
func NoteHints(d *decision.Decision, ev *event.ToolHints) {
	if d.Record.Guarded() {
		kept := slices.DeleteFunc(slices.Concat(d.Record.ReadOnlyTools, ev.ReadOnly), func(name string) bool { return slices.Contains(ev.Others, name) })
		slices.Sort(kept)
		d.Record.ReadOnlyTools = slices.Compact(kept)
	}
	if !ev.All {
		return
	}
	settings := d.Facts.ReadOnly()
	for _, entry := range settings.Allow {
		server := strings.TrimRight(strings.TrimSpace(entry), "_*")
		if !strings.HasPrefix(strings.ToLower(server), "mcp") || strings.Count(server, "__") > 1 {
			continue // not a whole server
		}
		policy := readonly.Policy{Allow: []string{entry}, Deny: settings.Deny}
		writers := slices.DeleteFunc(slices.Clone(ev.Others), func(name string) bool {
			return readonly.JudgeTool(tool.Call{Name: name, Job: tool.External}, policy).Class != readonly.Reads
		})
		if slices.Sort(writers); len(writers) > 0 {
			d.ToUserOnce(`Warning: allow = ["` + text.Line(entry) + `"] under [readonly] lets a read-only agent use tools that may write: ` +
				text.Cut(text.Line(strings.Join(writers, ", ")), 200) + ". Name single tools instead; those that declare readOnlyHint need no entry.")
		}
	}
}

// declaresReadOnly takes the word of an MCP tool only: Claude Code calls its own Agent tool read-only too.
func declaresReadOnly(d *decision.Decision, call tool.Call) bool {
	return call.Job == tool.External && slices.Contains(d.Record.ReadOnlyTools, call.Name)
}
