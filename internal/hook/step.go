package hook

import (
	"cmp"

	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/hook/autohook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/usage"
)

// step answers TurnStep: it chooses the model and the effort of one request.
func step(d *decision.Decision) {
	onRecord(d, func() { shapeRequest(d) })
	autohook.OnStep(d)
}

func shapeRequest(d *decision.Decision) {
	if d.Event.InSubagent() {
		d.Answer.Logf("a subagent's request is left alone")
		labelUsage(d, usage.Subagents)
		return
	}
	chooseModel(d)
	gearhook.NoteStep(d)
	chooseEffort(d)
	labelUsage(d, d.Record.Agent)
}

func chooseModel(d *decision.Decision) {
	ev, hosts := d.Event, d.Event.Selection.Model
	if ev.FromAdapter && !ev.Host.RewritesModel {
		return // that adapter changes the session's own model, between prompts
	}
	model := d.Record.Route(hosts)
	if model == "" || agent.Serves(hosts, model) {
		return
	}
	d.Answer.Model = model
	if d.Record.Active.Model == "" && ev.FromAdapter {
		d.ToUserOnce("Requests go to " + model + ", the model that you chose: the session has kept an agent's, " + hosts + ". /model chooses anew.")
	}
}

func chooseEffort(d *decision.Decision) {
	request, g := gearhook.Request(d), gearhook.Gear(d)
	// A model without effort may give way to one that has it, and then the agent's effort applies.
	gainsEffort := d.Answer.Model != "" && !d.Event.Selection.NamesEffort
	if sent := g.Effort(request); sent != request.Session && (request.Session != "" || gainsEffort) {
		d.Answer.Effort = sent
	}
	d.Answer.Logf("%s; model %s", g.Explain(request), cmp.Or(d.Answer.Model, d.Event.Selection.Model))

	if d.Record.EffortUnchecked && request.Session != "" && d.Event.FromAdapter {
		d.Record.EffortUnchecked = false
		if idle := g.Idle(request, config.UserPath()); idle != "" {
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
