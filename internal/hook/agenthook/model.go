package agenthook

import (
	"cmp"
	"fmt"

	"marchas/internal/agent"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
)

func models(d *decision.Decision) agent.Models {
	selection := d.Event.Selection
	return agent.Models{Host: d.Event.Host, Current: ownModel(d), Usable: selection.Models, Locked: selection.LockedModels}
}

// ownModel is the model that the person chose for the session, or "" if that is not known yet.
func ownModel(d *decision.Decision) string {
	return d.Record.UserModel.Own(cmp.Or(d.Event.Selection.Model, d.Record.Model))
}

// effectiveModel names the model on which the next request will run.
func effectiveModel(d *decision.Decision) string {
	return cmp.Or(d.Record.Active.Model, ownModel(d), "inherited")
}

// HostModel notes a change of model made with the host's own controls.
func HostModel(d *decision.Decision, ev *event.Command) {
	d.Record.ModelCommand()
	gearhook.NoteSelection(d)
	if !ev.ByPerson {
		return
	}
	d.Record.ChoseModel()
	if own := d.Record.Active.Model; own != "" && !agent.SameModel(own, ev.Args) {
		d.Answer.Reply(fmt.Sprintf("Agent %s has its own model, %s, which returns at the next prompt. /agent model REF changes it.", d.Record.Agent, own))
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
	if wanted := record.Route(hosts); wanted != hosts {
		record.UserModel.Effort = level
		d.Answer.Select = &event.Selected{Model: wanted, Effort: level}
	}
}
