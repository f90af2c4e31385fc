package view

import (
	"fmt"
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/host/hotkey"
	"marchas/internal/sys/text"
)

const cycleKey = "f7"

// Shortcuts lists the keys that shift and switch, and a notice for each that had to be dropped.
func Shortcuts(d *decision.Decision) (bound []event.Shortcut, dropped []string) {
	indexOf := func(key string) int {
		return slices.IndexFunc(bound, func(s event.Shortcut) bool { return s.Key == key })
	}
	bind := func(written, command, args, owner string) {
		var why string
		switch key, ok := hotkey.Parse(written); {
		case !ok:
			why = "that key can't be a shortcut; write a function key or a chord, such as f8 or alt+1"
		case d.Event.Host.Takes(key):
			why = "the host uses it; choose another"
		case indexOf(key) >= 0:
			why = "it belongs to " + bound[indexOf(key)].Description + "; choose another"
		default:
			bound = append(bound, event.Shortcut{Key: key, Command: command, Args: args, Description: text.Line(owner)})
			return
		}
		dropped = append(dropped, text.Line(fmt.Sprintf("The shortcut %s of %s is dropped: %s.", text.Cut(written, 30), owner, why)))
	}
	for _, g := range d.Facts.Settings().Gears {
		for key := range strings.FieldsFuncSeq(g.Shortcut, func(r rune) bool { return r == ',' }) {
			bind(strings.TrimSpace(key), event.Marcha, g.Name, "gear "+g.Name)
		}
	}
	if indexOf(cycleKey) < 0 {
		bind(cycleKey, event.Marcha, "next", "the gear cycle")
	}
	for _, def := range d.Facts.Agents().Agents {
		for _, key := range def.Shortcuts {
			bind(key, event.Agent, "use "+def.Name, "agent "+def.Name)
		}
	}
	return bound, dropped
}

// Completions lists the arguments of each command.
func Completions(d *decision.Decision) map[string][]event.Choice {
	var gears, agents []event.Choice
	for _, g := range d.Facts.Settings().Gears {
		gears = append(gears, event.Choice{Value: g.Name, Description: g.Bounds()})
	}
	for _, def := range agent.Roster(d.Facts.Agents().Agents).Advertised() {
		agents = append(agents, event.Choice{Value: text.Line(def.Name), Description: text.Cut(text.Line(def.Description), 70)})
		for _, alias := range def.Aliases {
			agents = append(agents, event.Choice{Value: text.Line(alias), Description: "alias of " + text.Line(def.Name)})
		}
	}
	if !budgethook.HiddenByGear(d) {
		gears = append(gears, event.Choice{Value: budgethook.Budget, Description: "show, set or lift this session's budget"})
	}
	return map[string][]event.Choice{
		event.Marcha: append(gears, []event.Choice{
			{Value: "next", Description: "the next gear"},
			{Value: "stats", Description: "this session's tokens and dollars"},
			{Value: "help", Description: "what /marcha does"},
		}...),
		event.Agent: append(agents, []event.Choice{
			{Value: "list", Description: "every agent"},
			{Value: "model", Description: "show or override the agent's model"},
			{Value: "thinking", Description: "show or override the agent's effort"},
			{Value: "next", Description: "the next agent"},
			{Value: "off", Description: "the plain session"},
			{Value: "help", Description: "what /agent does"},
		}...),
	}
}
