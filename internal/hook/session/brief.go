package session

import (
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

const briefsFolder = "briefs"

// Brief is what the agent files said when they were last read. It is kept beside the record,
// since every step reads that, and a prompt can be long.
type Brief struct {
	Agent       string `json:"agent,omitempty"` // whose prompt this is
	Prompt      string `json:"prompt,omitempty"`
	Replace     bool   `json:"replace,omitempty"`
	HideContext bool   `json:"hide_context,omitempty"`
	HideSkills  bool   `json:"hide_skills,omitempty"`
}

// Brief is the place of the session's brief.
func (id ID) Brief() store.File[Brief] {
	return store.File[Brief]{Path: paths.State(briefsFolder, string(id)+".json"), Version: formatVersion}
}
