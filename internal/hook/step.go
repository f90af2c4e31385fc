package hook

import (
	"cmp"

	"marchas/internal/agent"
	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/autohook"
	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/conversation"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/session"
	"marchas/internal/hook/usage"
)

// step answers TurnStep: it chooses the model and the effort of one request, unless a budget holds it back.
func step(d *decision.Decision, ev *event.Step) {
	if ev.Routed {
		onRecord(d, func() { shapeRoutedRequest(d) })
		return
	}
	var stop budgethook.Stop
	onRecord(d, func() {
		if stop = budgethook.Stopped(d); stop.Reason != "" {
			d.Answer.Halt = stop.Notice
			return
		}
		budgethook.Review(d) // another session may have spent the day's budget
		shapeRequest(d)
	})
	if stop.Reason != "" {
		autohook.OnRun(d, autohook.CutOff(stop.Reason))
		return
	}
	autohook.OnStep(d)
}

func shapeRequest(d *decision.Decision) {
	if d.Event.InSubagent() {
		gearhook.BoundSubagent(d)
		labelUsage(d, usage.Subagents)
		return
	}
	runShifted := gearhook.FollowRun(d)
	if (runShifted || d.Record.ShiftedMidTurn) && d.Event.FromAdapter {
		conversation.TellModel(d)
	}
	if ended := gearhook.Restart(d, runShifted); ended {
		return
	}
	chooseModel(d)
	gearhook.NoteStep(d)
	chooseEffort(d)
	d.Record.LastSent = session.Sent{Model: cmp.Or(d.Answer.Model, d.Event.Selection.Model), Effort: cmp.Or(d.Answer.Effort, gearhook.Request(d).Session)}
	labelUsage(d, d.Record.Agent)
}

// shapeRoutedRequest bounds the effort that a virtual model's router has chosen.
func shapeRoutedRequest(d *decision.Decision) {
	request := gearhook.RoutedRequest(d)
	if sent := gearhook.Gear(d).Effort(request); sent != request.Session {
		d.Answer.Effort = sent
	}
	labelUsage(d, d.Record.Agent)
}

func chooseModel(d *decision.Decision) {
	ev, hosts := d.Event, d.Event.Selection.Model
	if ev.FromAdapter && !ev.Host.RewritesModel {
		// That adapter changes the session's own model: between prompts, or when a budget or a run has shifted.
		if gearhook.Model(d) != d.Record.SelectedFor {
			agenthook.SelectModel(d)
		}
		return
	}
	gears := gearhook.Model(d)
	model := d.Record.Route(hosts, gears)
	if model == "" || agent.Serves(hosts, model) {
		return
	}
	d.Answer.Model = model
	if d.Record.Active.Model == "" && gears == "" && ev.FromAdapter {
		d.ToUserOnce("Requests go to " + model + ", the model that you chose: the session has kept an agent's or a gear's, " + hosts + ". /model chooses anew.")
	}
}

func chooseEffort(d *decision.Decision) {
	request, g := gearhook.Request(d), gearhook.Gear(d)
	switch sent := g.Effort(request); {
	case request.Routed:
		d.Answer.AskRouted = g.BoundsEffort() || request.Agent != ""
	case d.Answer.Model != "" && !d.Event.Selection.NamesEffort:
		d.Answer.Effort = gearhook.EffortOnNewModel(d)
	case sent != request.Session && request.Session != "":
		d.Answer.Effort = sent
	}
	d.Answer.Logf("%s; model %s", g.Explain(request), cmp.Or(d.Answer.Model, d.Event.Selection.Model))

	if d.Record.EffortUnchecked && request.Session != "" && d.Event.FromAdapter {
		d.Record.EffortUnchecked = false
		if idle := gearhook.Idle(d); idle != "" {
			d.Answer.ToUser(g.Title() + ". " + idle)
		}
	}
}

func labelUsage(d *decision.Decision, agentName string) {
	if d.Event.FromAdapter {
		rewritten := d.Answer.Model != "" || d.Answer.Effort != ""
		d.Answer.Label = &event.UsageLabel{Gear: gearhook.Gear(d).Name, Agent: agentName, Rewritten: rewritten}
	}
}
