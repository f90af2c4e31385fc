package agenthook

import (
	"path/filepath"
	"slices"

	"marchas/internal/agent"
	"marchas/internal/hook/decision"
	"marchas/internal/host/tool"
	"marchas/internal/sys/paths"
)

// writesHostsOwnFile reports whether a call writes the plan file or a note in the memory, as the host has asked the model to.
func writesHostsOwnFile(d *decision.Decision, call tool.Call) bool {
	if !call.Job.ChangesFiles() || filepath.Ext(call.Path) != ".md" {
		return false
	}
	holdsIt := func(folder string) bool { return agent.LiesIn(folder, call.Path) }
	return isPlanFile(d, call.Path) || slices.ContainsFunc(d.Facts.MemoryFolders(), holdsIt)
}

func isPlanFile(d *decision.Decision, path string) bool {
	h := d.Event.Host
	switch {
	case !d.Event.InPlanMode():
		return false
	case agent.LiesIn(h.UserPath(h.PlanMode.Folder), path):
		return true
	// A setting has moved the plans, perhaps among the project's files. So only this session's passes.
	case path != d.Record.Planning.File:
		return false
	case paths.Within(path, d.Facts.Root()):
		return agent.LiesIn(d.Facts.Root(), path)
	}
	return agent.LiesIn(filepath.Dir(path), path)
}
