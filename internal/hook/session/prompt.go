package session

import (
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

const promptsFolder = "briefs"

// AgentPrompt is what the agent files said when they were last read. It is kept beside the record,
// since every step reads that, and a prompt can be long.
type AgentPrompt struct {
	Agent       string `json:"agent,omitempty"` // whose prompt this is
	Prompt      string `json:"prompt,omitempty"`
	Replace     bool   `json:"replace,omitempty"`
	HideContext bool   `json:"hide_context,omitempty"`
	HideSkills  bool   `json:"hide_skills,omitempty"`
}

// AgentPrompt is the place of the session's agent prompt.
func (id ID) AgentPrompt() store.File[AgentPrompt] {
	return store.File[AgentPrompt]{Path: paths.State(promptsFolder, string(id)+".json"), Version: formatVersion}
}
