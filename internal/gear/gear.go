// Package gear decides how hard the model thinks. A [Gear] bounds the effort of each main request
// and tells the model a posture; a session's [State] says which gear is in, and whether the person
// has overridden it by hand.
package gear

import (
	"cmp"
	"slices"
	"strings"

	"marchas/internal/host/effort"
)

// The built-in gears. Every new session starts in Medium unless the user says otherwise.
const (
	Lazy      = "lazy"
	Medium    = "medium"
	Proactive = "proactive"
	Eco       = "eco"
)

// Gear is a bound on effort, perhaps a model, and a way of working.
type Gear struct {
	Name     string
	Min, Max effort.Level // "" for no bound
	Model    string       // as the user wrote it; "" for the session's own
	Posture  string
	Color    string
	Shortcut string

	SubagentMax   effort.Level
	SubagentModel string
	// OnlyCheaper is true if the gear's models replace only dearer ones at the same provider.
	OnlyCheaper bool
	// OffCycle is true of a gear that "next" passes over.
	OffCycle bool
}

// Set is the gears on offer, in the order in which they cycle.
type Set []Gear

// BuiltIn returns the three gears that need no config.
func BuiltIn() Set {
	return Set{
		{Name: Lazy, Max: effort.Medium, Posture: lazyPosture, Color: "ide"},
		{Name: Medium, Posture: mediumPosture, Color: "success"},
		{Name: Proactive, Min: effort.XHigh, Posture: proactivePosture, Color: "warning"},
	}
}

// Economy returns eco, the gear that costs less than either host's defaults: opus at medium.
func Economy() Gear {
	return Gear{
		Name: Eco, Max: effort.Low, Model: "sonnet", SubagentMax: effort.Low, SubagentModel: "haiku",
		OnlyCheaper: true, OffCycle: true, Posture: ecoPosture, Color: "green",
	}
}

// Find returns the gear of that name, in any letter case.
func (s Set) Find(name string) (Gear, bool) {
	if at := s.index(name); at >= 0 {
		return s[at], true
	}
	return Gear{}, false
}

// Get is Find with Medium in place of a gear that the config no longer has.
func (s Set) Get(name string) Gear {
	if g, ok := s.Find(name); ok {
		return g
	}
	g, _ := s.Find(Medium)
	return g
}

// After returns the gears of the cycle, starting with the one that follows name.
func (s Set) After(name string) Set {
	next := s.index(s.Get(name).Name) + 1
	return slices.DeleteFunc(slices.Concat(s[next:], s[:next]), func(g Gear) bool { return g.OffCycle })
}

// Names lists the gears' names.
func (s Set) Names() []string {
	names := make([]string, len(s))
	for i, g := range s {
		names[i] = g.Name
	}
	return names
}

// With changes the gear of the same name by the fields that change sets, or adds it.
// A new bound displaces an opposite one that it crosses.
func (s Set) With(change Gear) Set {
	at := s.index(change.Name)
	if at < 0 {
		return append(slices.Clip(s), change)
	}
	s = slices.Clone(s)
	g := &s[at]
	if change.Min != "" {
		if g.Min = change.Min; g.Max != "" && g.Max.Below(g.Min) {
			g.Max = ""
		}
	}
	if change.Max != "" {
		if g.Max = change.Max; g.Min != "" && g.Max.Below(g.Min) {
			g.Min = ""
		}
	}
	g.Model, g.Posture = cmp.Or(change.Model, g.Model), cmp.Or(change.Posture, g.Posture)
	g.Color, g.Shortcut = cmp.Or(change.Color, g.Color), cmp.Or(change.Shortcut, g.Shortcut)
	g.SubagentMax, g.SubagentModel = cmp.Or(change.SubagentMax, g.SubagentMax), cmp.Or(change.SubagentModel, g.SubagentModel)
	return s
}

func (s Set) index(name string) int {
	return slices.IndexFunc(s, func(g Gear) bool { return strings.EqualFold(g.Name, name) })
}

// Bounds words the gear's bounds: "max effort: medium".
func (g Gear) Bounds() string {
	var parts []string
	add := func(label, value string) {
		if value != "" {
			parts = append(parts, label+": "+value)
		}
	}
	add("min effort", string(g.Min))
	add("max effort", string(g.Max))
	add("model", g.Model)
	add("subagents' max effort", string(g.SubagentMax))
	add("subagents' model", g.SubagentModel)
	return cmp.Or(strings.Join(parts, ", "), "the session's effort, untouched")
}

// BoundsEffort reports whether the gear has a floor or a cap for the main requests.
func (g Gear) BoundsEffort() bool { return g.Min != "" || g.Max != "" }

// BoundsSubagents reports whether the gear touches subagents' requests.
func (g Gear) BoundsSubagents() bool { return g.SubagentMax != "" || g.SubagentModel != "" }

// Title names the gear with its bounds: "Gear: lazy (max effort: medium)".
func (g Gear) Title() string { return "Gear: " + g.Name + " (" + g.Bounds() + ")" }
