package agentfile

import (
	"cmp"
	"maps"
	"slices"

	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/host/effort"
)

// configure applies the user's [agents.NAME] tables.
func (c *Catalog) configure(changes map[string]config.Agent) {
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		found, ok := agent.Roster(c.Agents).Find(name)
		if !ok {
			c.Warnings = append(c.Warnings, config.UserProblem("names no agent here; the nearest is "+agent.Roster(c.Agents).Nearest(name), "agents", name))
			continue
		}
		change := changes[name]
		keys := change.Shortcuts()
		for i := range c.Agents {
			def := &c.Agents[i]
			if def.Name == found.Name {
				reconfigure(def, change)
			} else {
				def.Shortcuts = slices.DeleteFunc(def.Shortcuts, func(key string) bool { return slices.Contains(keys, key) })
			}
		}
	}
}

func reconfigure(def *agent.Definition, change config.Agent) {
	model, level, _ := effort.SplitModel(change.Model)
	if change.Model != "" {
		def.Model = model
	}
	def.Effort = cmp.Or(change.Effort, level, def.Effort)
	if change.Shortcut != "" {
		def.Shortcuts = change.Shortcuts()
	}
}
