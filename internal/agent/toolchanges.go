package agent

import "slices"

// ToolChanges is what agents have done to the host's active tools, so that it can be undone exactly.
type ToolChanges struct {
	Hidden []string `json:"hidden,omitempty"`
	Added  []string `json:"added,omitempty"`
	// pi stores its active tools in the conversation, so a rewind can bring back an earlier agent's.
	EverHidden []string `json:"ever_hidden,omitempty"`
	EverAdded  []string `json:"ever_added,omitempty"`
}

// Rewound notes that the active tools may be those of any earlier moment.
func (l *ToolChanges) Rewound() { l.Hidden, l.Added = l.EverHidden, l.EverAdded }

// Arrange returns the tools that should be active. Those that anything else has switched on or off stay so.
func (l *ToolChanges) Arrange(all, active []string, hide, add func(name string) bool) []string {
	var arranged, hidden, added []string
	for _, name := range all {
		plain := (slices.Contains(active, name) && !slices.Contains(l.Added, name)) || slices.Contains(l.Hidden, name)
		switch {
		case hide(name) && plain:
			hidden = append(hidden, name)
		case hide(name):
		case plain:
			arranged = append(arranged, name)
		case add(name):
			arranged, added = append(arranged, name), append(added, name)
		}
	}
	*l = ToolChanges{hidden, added, union(l.EverHidden, hidden), union(l.EverAdded, added)}
	if len(arranged) == len(active) && len(union(active, arranged)) == len(active) {
		return active // in its own order, which the prompt cache depends on
	}
	return arranged
}

func union(a, b []string) []string {
	for _, name := range b {
		if !slices.Contains(a, name) {
			a = append(slices.Clip(a), name)
		}
	}
	return a
}
