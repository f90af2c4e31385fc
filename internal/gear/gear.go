// Package gear decides how hard the model thinks. A [Gear] bounds the effort of each main request
// and tells the model a posture; a session's [State] says which gear is in, and whether the person
// has overridden it by hand.
package gear

import (
	"slices"
	"strings"

	"marchas/internal/host/effort"
)

// The built-in gears. Every new session starts in Medium unless the user says otherwise.
const (
	Lazy      = "lazy"
	Medium    = "medium"
	Proactive = "proactive"
)

// Gear is a bound on effort and a way of working.
type Gear struct {
	Name     string
	Min, Max effort.Level // "" for no bound
	Posture  string
	Color    string
	Shortcut string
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

// After returns the gear that follows name in the cycle.
func (s Set) After(name string) Gear { return s[(s.index(s.Get(name).Name)+1)%len(s)] }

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
	for _, field := range [...]struct{ to, from *string }{{&g.Posture, &change.Posture}, {&g.Color, &change.Color}, {&g.Shortcut, &change.Shortcut}} {
		if *field.from != "" {
			*field.to = *field.from
		}
	}
	return s
}

func (s Set) index(name string) int {
	return slices.IndexFunc(s, func(g Gear) bool { return strings.EqualFold(g.Name, name) })
}

// Bounds words the gear's bounds: "max effort: medium".
func (g Gear) Bounds() string {
	switch {
	case g.Min != "" && g.Max != "":
		return "min effort: " + string(g.Min) + ", max effort: " + string(g.Max)
	case g.Min != "":
		return "min effort: " + string(g.Min)
	case g.Max != "":
		return "max effort: " + string(g.Max)
	}
	return "the session's effort, untouched"
}

// Title names the gear with its bounds: "Gear: lazy (max effort: medium)".
func (g Gear) Title() string { return "Gear: " + g.Name + " (" + g.Bounds() + ")" }
