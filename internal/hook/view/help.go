package view

import (
	"slices"
	"strings"

	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/sys/text"
)

// AsksForGearHelp reports whether /marcha was given "help", and the user has no gear of that name.
func AsksForGearHelp(d *decision.Decision, args string) bool {
	_, isGear := d.Facts.Settings().Gears.Find(args)
	return !isGear && IsHelp(args)
}

// IsHelp reports whether a word asks for a command's help.
func IsHelp(word string) bool {
	return slices.Contains([]string{"help", "--help", "-h"}, strings.ToLower(word))
}

// GearHelp answers /marcha help.
func GearHelp(d *decision.Decision) string {
	rows := [][]string{{"/marcha", "show the gear, and the effort that it gives"}}
	for _, g := range d.Facts.Settings().Gears {
		rows = append(rows, []string{"/marcha " + g.Name, g.Bounds()})
	}
	rows = append(rows,
		[]string{"/marcha GEAR PROMPT", "send one prompt in that gear, then return"},
		[]string{"/marcha next", "shift to the next gear"},
		[]string{"/marcha stats", "show what this session has cost; it takes --by model and --since 7d"},
	)
	if !budgethook.HiddenByGear(d) {
		rows = append(rows, []string{"/marcha budget [DOLLARS|off]", "show, set or lift this session's budget"})
	}
	return help(d, "A gear sets how hard the model thinks, and can choose the model.", rows, event.Marcha)
}

// AgentHelp answers /agent help.
func AgentHelp(d *decision.Decision) string {
	return help(d, "An agent sets who works, and what it may touch.", [][]string{
		{"/agent", "pick an agent from a list"},
		{"/agent NAME", "switch to that agent; planner only reads, and build makes the change"},
		{"/agent NAME PROMPT", "switch, and send the prompt"},
		{"/agent list", "show every agent"},
		{"/agent next", "switch to the next agent"},
		{"/agent model [MODEL]", "show or change the agent's model in this session"},
		{"/agent thinking [EFFORT]", "show or change the agent's effort in this session"},
		{"/agent off", "go back to the plain session"},
	}, event.Agent)
}

func help(d *decision.Decision, opening string, rows [][]string, command string) string {
	lines := []string{opening, strings.TrimRight(text.Columns(rows), "\n")}
	if keys := keysOf(d, command); len(keys) > 0 {
		lines = append(lines, "Keys: "+strings.Join(keys, ", ")+".")
	}
	return strings.Join(lines, "\n")
}

// keysOf names the first few keys that give a command.
func keysOf(d *decision.Decision, command string) []string {
	const mostNamed = 4
	var keys []string
	bound, _ := Shortcuts(d)
	slices.SortFunc(bound, func(a, b event.Shortcut) int { return strings.Compare(a.Key, b.Key) })
	for _, shortcut := range bound {
		if shortcut.Command == command && len(keys) < mostNamed {
			keys = append(keys, strings.ToUpper(shortcut.Key)+" for "+shortcut.Description)
		}
	}
	return keys
}

// Welcome names the keys, in the first session in which the user can press them.
func Welcome(d *decision.Decision) {
	if !d.Event.OnScreen {
		return
	}
	d.Then(func(answer *event.Answer) {
		if session.ClaimWelcome() {
			keys := slices.Concat(keysOf(d, event.Agent), keysOf(d, event.Marcha))
			answer.ToUser("Welcome to marchas. Press " + text.Or(keys) + ". /marcha help and /agent help say more.")
		}
	})
}
