package agent

import (
	"marchas/internal/host/effort"
	"marchas/internal/host/tool"
)

// Source is the rank of the folder in which an agent's file was found.
type Source string

// The sources, from lowest precedence to highest.
const (
	Plugin  Source = "plugin"
	Bundled Source = "bundled"
	User    Source = "user"
	Project Source = "project"
)

// Definition is what one agent file says.
type Definition struct {
	File        string
	Source      Source
	Name        string
	Stem        string // the file's name without .md, which also names the agent
	Description string
	Aliases     []string
	Advertise   bool
	Shortcuts   []string // in lower case, such as "f5" or "ctrl+shift+p"

	Model  string       // as written; "" for the session's own
	Effort effort.Level // "" for the session's own

	Prompt        string
	ReplacePrompt bool // systemPromptMode: replace
	HideContext   bool // inheritProjectContext: false
	HideSkills    bool // inheritSkills: false

	// Handoff names the agent that takes over when the person approves a plan, or is "" if none does.
	// One that would let a project's file loosen a restriction has been dropped.
	Handoff string

	ReadOnly bool
	// Limits must each admit a call. The first is the file's own; any others are those of the
	// files that a project's file replaced, which it may tighten but never loosen.
	Limits []Limits
	// Unenforced names each restriction in the file that marchas can't hold the agent to.
	Unenforced []string
	// Caveats are what else the person should hear at a switch.
	Caveats []string
}

// Limits is one file's say on tools. An entry is a tool's name in lower case, from any host,
// perhaps with a pattern: "bash(git log:*)".
type Limits struct {
	Source    Source   `json:"source,omitempty"`
	Allowlist bool     `json:"allowlist,omitempty"` // only what Allow names may run
	Allow     []string `json:"allow,omitempty"`
	Deny      []string `json:"deny,omitempty"`
	Rules     []Rule   `json:"rules,omitempty"` // the last that matches wins
	// EditsPaths lets a read-only agent change the files that [Limits.EditablePaths] names.
	EditsPaths bool `json:"edits_paths,omitempty"`
}

// Rule is one of opencode's permissions.
type Rule struct {
	Tool     string        `json:"tool"`              // in lower case; may hold *
	Pattern  string        `json:"pattern,omitempty"` // a command or path with *; "" for any call
	Decision tool.Decision `json:"decision"`          // opencode's allow is Pass
}
