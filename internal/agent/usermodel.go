package agent

import (
	"cmp"
	"slices"
	"strings"

	"marchas/internal/host/effort"
)

// UserModel remembers the model that the person chose, since both hosts let an agent's or a gear's model become the
// session's: pi at the switch, and Claude Code at a resume, which adopts the last response's model.
type UserModel struct {
	Model       string       `json:"model,omitempty"`
	Effort      effort.Level `json:"thinking,omitempty"` // pi resets the level with the model
	AgentModels []string     `json:"borrowed,omitempty"` // agents' models that the host may have adopted
}

// Own is the person's model, given the one that the host now calls the session's.
func (h UserModel) Own(hosts string) string {
	if h.Model != "" && (hosts == "" || h.isAnAgents(hosts)) {
		return h.Model
	}
	return hosts
}

func (h UserModel) isAnAgents(model string) bool {
	return slices.ContainsFunc(h.AgentModels, func(ref string) bool { return SameModel(ref, model) })
}

// Route returns the model for the next request, given the one that the host would use and the gear's, if it has one.
func (s *State) Route(hosts, gears string) string {
	own := s.UserModel.Own(hosts)
	wanted := cmp.Or(s.Active.Model, gears, own)
	switch {
	case hosts == "":
	case wanted == own && own == hosts:
		s.UserModel = UserModel{}
	case wanted != own && !s.UserModel.isAnAgents(wanted):
		s.UserModel.Model, s.UserModel.AgentModels = own, append(slices.Clip(s.UserModel.AgentModels), wanted)
	}
	return wanted
}

// ChoseModel notes that the person picked the session's model with the host's own controls.
func (s *State) ChoseModel() { s.UserModel = UserModel{} }

// SameModel reports whether ref, perhaps an alias such as sonnet, names the model id.
func SameModel(ref, id string) bool {
	plain := func(name string) string { return strings.TrimSuffix(strings.ToLower(name), "[1m]") }
	ref, id = plain(ref), plain(id)
	return ref == id || (isFamily(ref) && strings.Contains(id, ref))
}

// Serves reports whether a request to the model id is one to ref already. It is not if only ref asks for the long context.
func Serves(id, ref string) bool {
	isLong := func(name string) bool { return strings.HasSuffix(strings.ToLower(name), "[1m]") }
	return SameModel(ref, id) && (isLong(id) || !isLong(ref))
}
