package agent

import (
	"cmp"
	"maps"
	"strings"

	"marchas/internal/host/effort"
)

// State is one session's agent. The zero State is the plain session.
// Its methods never change a map or slice in place, so a copy of a State is a snapshot.
type State struct {
	Agent  string `json:"agent,omitempty"`
	Active Active `json:"active,omitzero"`
	// Chosen is true once the person has switched, even to no agent.
	Chosen bool `json:"agent_chosen,omitempty"`
	// Blocked says why no tool runs until the person chooses.
	Blocked     string              `json:"blocked,omitempty"`
	Overrides   map[string]Override `json:"overrides,omitempty"`
	UserModel   UserModel           `json:"home,omitzero"`
	Subagents   Subagents           `json:"subagents,omitzero"`
	ToolChanges ToolChanges         `json:"loadout,omitzero"`
}

// Active is what applies to each request and call of the active agent.
type Active struct {
	Model    string       `json:"model,omitempty"` // as the host takes it; "" for the session's own
	Effort   effort.Level `json:"thinking,omitempty"`
	ReadOnly bool         `json:"read_only,omitempty"`
	Limits   []Limits     `json:"limits,omitempty"`
	// Opened is true if the conversation began with this agent, when Claude Code can still shape its start.
	Opened bool `json:"opened,omitempty"`
}

// Override is the person's choice for one agent in one session, with what the file said at the time.
type Override struct {
	Model      string       `json:"model,omitempty"`
	FileModel  string       `json:"file_model,omitempty"`
	Effort     effort.Level `json:"thinking,omitempty"`
	FileEffort effort.Level `json:"file_thinking,omitempty"`
}

// Role is what the active agent may do.
func (s State) Role() Role {
	return Role{Name: s.Agent, ReadOnly: s.Active.ReadOnly, Limits: s.Active.Limits}
}

// Restricted reports whether the session's own tool calls are limited.
func (s State) Restricted() bool { return s.Blocked != "" || s.Role().Restricts() }

// Is reports whether d is the active agent.
func (s State) Is(d Definition) bool { return strings.EqualFold(s.Agent, d.Name) }

// OverrideOf is the person's override for d, less any part that an edit of the file has outdated.
func (s State) OverrideOf(d Definition) Override {
	o := s.Overrides[strings.ToLower(d.Name)]
	if o.Model == "" || o.FileModel != d.Model {
		o.Model, o.FileModel = "", ""
	}
	if o.Effort == "" || o.FileEffort != d.Effort {
		o.Effort, o.FileEffort = "", ""
	}
	return o
}

// SetOverride keeps o for d. Call Apply for it to take effect.
func (s *State) SetOverride(d Definition, o Override) {
	overrides := map[string]Override{}
	maps.Copy(overrides, s.Overrides)
	o.FileModel, o.FileEffort = d.Model, d.Effort
	if overrides[strings.ToLower(d.Name)] = o; o.Model == "" && o.Effort == "" {
		delete(overrides, strings.ToLower(d.Name))
	}
	if s.Overrides = overrides; len(overrides) == 0 {
		s.Overrides = nil
	}
}

// Switch makes d the active agent by the person's choice. The error is Apply's.
func (s *State) Switch(d Definition, models Models, emptyConversation bool) error {
	s.Active.Opened = emptyConversation || (s.Is(d) && s.Active.Opened)
	s.Chosen, s.Blocked = true, ""
	return s.Apply(d, models)
}

// Apply takes d's present settings, with the override. An error says why its model can't be used;
// the rest applies all the same.
func (s *State) Apply(d Definition, models Models) (err error) {
	o := s.OverrideOf(d)
	s.SetOverride(d, o)
	s.Agent = d.Name
	s.Active = Active{Effort: cmp.Or(o.Effort, d.Effort), ReadOnly: d.ReadOnly, Limits: d.Role().Limits, Opened: s.Active.Opened}
	if ref := cmp.Or(o.Model, d.Model); ref != "" {
		s.Active.Model, err = models.Resolve(ref)
	}
	return err
}

// Leave returns to the plain session by the person's choice.
func (s *State) Leave() { s.Agent, s.Active, s.Chosen, s.Blocked = "", Active{}, true, "" }
