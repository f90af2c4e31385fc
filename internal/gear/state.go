package gear

import (
	"cmp"
	"strings"

	"marchas/internal/host/effort"
)

// State is one session's gear. The zero State is a session that never shifted.
type State struct {
	Gear     string       `json:"gear"`
	Shifted  bool         `json:"shifted,omitempty"`     // tells a chosen medium from a session's first
	Baseline effort.Level `json:"baseline,omitempty"`    // the session's own level, as last seen
	Model    string       `json:"model,omitempty"`       // the model on which it was seen
	Manual   bool         `json:"manual,omitempty"`      // set by hand since the last shift
	Menu     bool         `json:"menu_opened,omitempty"` // the /effort menu's outcome is not known yet

	// ManualModel is true if the person has chosen a model by hand since the last shift.
	ManualModel bool `json:"manual_model,omitempty"`
	// Loans are the gears that are in, or will be, for less than the rest of the session.
	Loans Loans `json:"loans,omitzero"`
}

// Name is the gear that the session is in, and to which a loan returns.
func (s State) Name() string {
	if s.Gear == "" {
		return Medium
	}
	return strings.ToLower(s.Gear)
}

// EverShifted reports whether the model is owed a posture.
func (s State) EverShifted() bool { return s.Shifted || s.Name() != Medium || s.Loans.Gear() != "" }

// InForce is the gear of the next request.
func (s State) InForce() string { return cmp.Or(s.Loans.Gear(), s.Name()) }

// Shift puts a gear in, the present one included, and so ends any override.
func (s *State) Shift(name string) {
	s.Gear, s.Shifted, s.Manual, s.ManualModel, s.Menu = name, true, false, false, false
	s.Loans.Turn = ""
}

// Step notes the model and level of a main request, as the host would send it.
// A level that differs after the menu was opened was picked there.
func (s *State) Step(model string, effort effort.Level) {
	sameModel := s.Model == "" || model == "" || s.Model == model
	if s.Menu && sameModel && s.Baseline != "" && effort != "" && effort != s.Baseline {
		s.Manual = true
	}
	s.Menu, s.Baseline = false, effort
	if model != "" {
		s.Model = model
	}
}

// EffortCommand notes the host's /effort with its arguments, and reports whether it set a level.
// Only one that counts as the person's own choice becomes an override.
func (s *State) EffortCommand(args string, counts bool) (setsLevel bool) {
	args = strings.ToLower(strings.TrimSpace(args))
	if args == "" {
		s.Menu = s.Menu || counts
		return false
	}
	chosen, known := effort.Parse(args)
	if !known && args != "auto" && args != "unset" {
		return false
	}
	s.Baseline, s.Menu, s.Manual = chosen, false, s.Manual || counts
	return true
}

// MenuCancelled notes that the /effort menu closed with nothing picked.
func (s *State) MenuCancelled() { s.Menu = false }

// ModelCommand notes a change of model. Its baseline is recorded anew, and an override stays.
func (s *State) ModelCommand() { s.Baseline, s.Model = "", "" }
