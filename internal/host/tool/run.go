package tool

import (
	"slices"
	"strings"
)

// RunTools lists the tools that the model has during a run.
func RunTools() []string {
	return []string{"hwip_start", "hwip_unit", "hwip_commit", "hwip_ask", "hwip_notify", "hwip_finish"}
}

// RunTool returns which of a run's tools a host means by name, or "".
// Another server's tool of the same name is not the run's.
func RunTool(name string) string {
	if name = strings.TrimPrefix(name, "mcp__marchas__"); slices.Contains(RunTools(), name) {
		return name
	}
	return ""
}
