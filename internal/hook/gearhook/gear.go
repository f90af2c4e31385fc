// Package gearhook decides what gears do in a session: /marcha, the host's own controls of effort,
// and the count of what was used. A request's effort is chosen in package hook's step.go.
package gearhook

import (
	"fmt"
	"slices"
	"strings"

	"marchas/internal/gear"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/host/effort"
	"marchas/internal/sys/text"
)

// NotRewritten says what a session without an adapter lacks.
const NotRewritten = "Effort and model are not being rewritten: this Claude Code runs no plugin modules. Postures, agent prompts and guards still apply."

// assumedEffort is where a model starts that takes the place of one without effort.
const assumedEffort = effort.Medium

// Gear is the gear that applies: medium where gears are off.
func Gear(d *decision.Decision) gear.Gear {
	settings := d.Facts.Settings()
	g := settings.Gears.Get(d.Record.InForce())
	// Plain medium is the same either way, so most sessions never look for the files that turn gears off.
	isPlain := g.Name == gear.Medium && !g.BoundsEffort() && g.Model == "" && !g.BoundsSubagents()
	if !isPlain && settings.GearsOff() != "" {
		return gear.BuiltIn().Get(gear.Medium)
	}
	return g
}

// Request is what decides the effort of the session's next request.
func Request(d *decision.Decision) gear.Request {
	record := &d.Record
	levels := record.Levels
	if len(levels) == 0 {
		levels = d.Event.Host.Efforts
	}
	request := gear.Request{Session: record.Baseline, Agent: record.Active.Effort, Manual: record.Manual && record.Loans.Gear() == "", Levels: levels}
	if record.Virtual {
		request.Session, request.Routed = "", true
	}
	return request
}

// RoutedRequest is what decides the effort of a virtual model's request, now that the router has chosen.
func RoutedRequest(d *decision.Decision) gear.Request {
	request := Request(d)
	request.Session, request.Levels, request.Routed = d.Event.Selection.Effort, d.Event.Selection.Levels, false
	return request
}

// EffortOnNewModel is the level to send where a model without effort gives way to another, or "" for that model's own.
func EffortOnNewModel(d *decision.Decision) effort.Level {
	request, g := Request(d), Gear(d)
	if g.BoundsEffort() {
		request.Session, request.Manual = assumedEffort, false
	}
	return g.Effort(request)
}

// NoteStep records the model and the effort with which the host would send a request.
func NoteStep(d *decision.Decision) {
	d.Record.Levels, d.Record.Virtual = d.Event.Selection.Levels, d.Event.Selection.Virtual
	d.Record.Step(d.Event.Selection.Model, selectedEffort(d))
}

// NoteSelection records the effort, the model's levels and the host's models, from any other event that carries them.
func NoteSelection(d *decision.Decision) {
	if levels := d.Event.Selection.Levels; len(levels) > 0 {
		d.Record.Levels, d.Record.Virtual = levels, d.Event.Selection.Virtual
	}
	noteModels(d)
	if level := selectedEffort(d); level != "" {
		d.Record.Baseline = level
	}
}

// selectedEffort is the event's effort, or "" if the host has no such level.
func selectedEffort(d *decision.Decision) effort.Level {
	level := d.Event.Selection.Effort
	if len(d.Record.Levels) == 0 && !slices.Contains(d.Event.Host.Efforts, level) {
		return ""
	}
	return level
}

// Instruction is what the model is to be told of its gear, or "" if nothing.
func Instruction(d *decision.Decision) string {
	if !d.Record.EverShifted() || d.Facts.Settings().GearsOff() != "" {
		return ""
	}
	g := Gear(d)
	g.Posture = d.Facts.Settings().Posture(g)
	return g.Instruction(LoanSpan(d))
}

// PostureLost reports whether a compaction has taken the posture, and it has not come back.
func PostureLost(d *decision.Decision) bool { return d.Record.Compacting && d.Record.EverShifted() }

// RunWarning says what the gear costs in a session that works alone, or is "".
func RunWarning(d *decision.Decision) string {
	return gear.RunWarning(Gear(d).Name, d.Record.Ultracode)
}

// worksAlone reports whether the session is in a run, or in another plugin's autonomous mode.
func worksAlone(d *decision.Decision) bool { return d.Event.Autonomous || d.Facts.InRun() }

// ReportConfig tells the person, once, what is wrong in the config files.
func ReportConfig(d *decision.Decision) {
	settings := d.Facts.Settings()
	var lines []string
	for _, problem := range settings.Problems() {
		lines = append(lines, problem.String())
	}
	d.ToUserOnce(strings.Join(lines, "\n"))
	if _, ok := settings.Gears.Find(d.Record.Name()); !ok {
		d.ToUserOnce("The config no longer has the gear " + d.Record.Name() + ", so this session runs in medium.")
	}
	if fault := ModelFault(d, Gear(d)); fault != "" && (d.Event.Host.RewritesModel || listsModels(d)) {
		d.ToUserOnce(fmt.Sprintf("Gear %s goes without its model, since %s.", Gear(d).Name, fault))
	}
}

// Begin puts a new session in the gear that the environment or the config names.
func Begin(d *decision.Decision) {
	settings, name := d.Facts.Settings(), d.Event.Env.Gear
	if _, ok := settings.Gears.Find(name); !ok {
		if name != "" {
			d.ToUserOnce(fmt.Sprintf("%s is ignored: %q is no gear. Set it to %s.", event.GearVariable, text.Cut(name, 40), text.Or(settings.Gears.Names())))
		}
		name = strings.TrimSpace(settings.User.DefaultGear)
	}
	if g := settings.Gears.Get(name); g.Name != gear.Medium {
		d.Record.Shift(g.Name)
		d.Record.Touch(d.Now)
	}
}
