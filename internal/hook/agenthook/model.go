package agenthook

import (
	"cmp"
	"fmt"

	"marchas/internal/agent"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
)

// effectiveModel names the model on which the next request will run.
func effectiveModel(d *decision.Decision) string {
	return cmp.Or(gearhook.NextModel(d), "inherited")
}

// shapeOf adds the agent's part of a request's start, where the host lets a switch change that.
func shapeOf(d *decision.Decision) gearhook.Shape {
	shape := gearhook.ShapeOf(d)
	if d.Event.Host.LiveSystemPrompt {
		prompt := SystemPrompt(d)
		prompt.Agent = ""
		shape.Prompt, shape.Tools = fmt.Sprint(prompt), fmt.Sprint(d.Record.Active.ReadOnly, d.Record.Active.Limits)
	}
	return shape
}

// HostModel notes a change of model made with the host's own controls.
func HostModel(d *decision.Decision, ev *event.Command) {
	d.Record.ModelCommand()
	gearhook.NoteSelection(d)
	if !ev.ByPerson {
		return
	}
	d.Record.ChoseModel()
	gearhook.ChoseModel(d)
	if own := d.Record.Active.Model; own != "" && !agent.SameModel(own, ev.Args) {
		d.Answer.Reply(fmt.Sprintf("Agent %s has its own model, %s, which returns at the next prompt. /agent model MODEL changes it.", d.Record.Agent, own))
	}
}

// SelectModel has the adapter put the session on the model that should run, where a request can't be sent to another.
func SelectModel(d *decision.Decision) {
	record, hosts := &d.Record, d.Event.Selection.Model
	if d.Event.Host.RewritesModel || !d.Event.FromAdapter || hosts == "" {
		return
	}
	gearhook.NoteSelection(d)
	level := record.Baseline
	onAgentsModel := record.UserModel.Own(hosts) != hosts
	if onAgentsModel && record.UserModel.Effort != "" {
		level = record.UserModel.Effort
	}
	record.SelectedFor = gearhook.Model(d)
	if wanted := record.Route(hosts, record.SelectedFor); wanted != hosts {
		record.UserModel.Effort = level
		d.Answer.Select = &event.Selected{Model: wanted, Effort: level}
	}
}
