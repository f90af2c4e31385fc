package agenthook

import (
	"slices"

	"marchas/internal/agent"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/host/tool"
)

// ListTools says which of the host's tools to offer to the model, or why one that it called is missing.
func ListTools(d *decision.Decision, ev *event.ToolList) {
	role := d.Record.Role()
	callOf := func(name string) tool.Call { return ev.Host.Call(name, ev.Cwd) }
	hide := func(name string) bool { return hides(role, callOf(name)) }
	add := func(name string) bool { return role.Lists(callOf(name)) }

	var offered []string
	switch {
	case ev.Missing != "":
		if hide(ev.Missing) {
			enforce(d, role, callOf(ev.Missing))
		}
		return
	case ev.ListsActive:
		offered = d.Record.ToolChanges.Arrange(ev.Tools, ev.Active, hide, add)
	default:
		offered = slices.DeleteFunc(slices.Clone(ev.Tools), hide)
	}
	d.Answer.Tools = append([]string{}, offered...) // an empty list is an answer too
}

// hides reports whether the role would refuse every call of a tool.
func hides(role agent.Role, call tool.Call) bool {
	escapesTheGuard := call.Job == tool.PowerShell || (call.Job == tool.Delegate && call.Unguarded)
	canWrite := (call.Job.ChangesFiles() && len(role.EditablePaths()) == 0) || escapesTheGuard
	return role.Shuts(call) || (role.ReadOnly && canWrite)
}
