package agenthook

import (
	"cmp"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/sys/text"
)

func list(d *decision.Decision) {
	rows := [][]string{{"  agent", "model", "thinking", "source", "role"}}
	for _, def := range roster(d) {
		o := d.Record.OverrideOf(def)
		rows = append(rows, []string{
			bulleted(d, def), setting(o.Model, def.Model), setting(string(o.Effort), string(def.Effort)), string(def.Source), roleOf(def),
		})
	}
	d.Answer.Reply("Active agent: " + cmp.Or(text.Line(d.Record.Agent), "none") + "\n" + text.Columns(rows))
	if n := len(d.Facts.Agents().Warnings); n > 0 {
		d.Answer.Reply(text.Count(n, "warning") + " on agent files: marchas-hook agents shows them.")
	}
	for _, line := range fileReport(d) { // a list always says what it lacks
		d.Answer.ToUser(line)
	}
}

func bulleted(d *decision.Decision, def agent.Definition) string {
	if d.Record.Is(def) {
		return "● " + text.Line(def.Name)
	}
	return "  " + text.Line(def.Name)
}

func setting(override, files string) string {
	if override != "" {
		return text.Line(override) + forThisSession
	}
	return cmp.Or(text.Line(files), "inherit")
}

func roleOf(def agent.Definition) string {
	role := "all tools"
	if def.ReadOnly {
		role = "read-only"
	} else if def.Role().Restricts() {
		role = "limited tools"
	}
	if paths := def.Role().EditablePaths(); len(paths) > 0 {
		role += " except " + text.Cut(text.Line(strings.Join(paths, ", ")), 40)
	}
	if !def.Advertise {
		role += ", hidden"
	}
	return role
}

func offerPicker(d *decision.Decision) {
	var rows [][]string
	var choices []event.Choice
	for _, def := range roster(d).Advertised() {
		about := text.Cut(text.Line(def.Description), 70)
		if def.ReadOnly {
			about = roleOf(def) + " · " + about
		}
		rows, choices = append(rows, []string{bulleted(d, def), about}), append(choices, event.Choice{Value: "use " + def.Name})
	}
	rows, choices = append(rows, []string{"  off", "The plain session, with no agent"}), append(choices, event.Choice{Value: "off"})
	for i, label := range strings.Split(text.Columns(rows), "\n")[:len(choices)] {
		choices[i].Label = label
	}
	d.Answer.Picker = choices
}
