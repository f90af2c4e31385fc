package gearhook

import (
	"cmp"
	"fmt"

	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/gear"
	"marchas/internal/hook/decision"
	"marchas/internal/sys/text"
)

// Models is what the host can run, as far as the event says.
func Models(d *decision.Decision) agent.Models {
	selection := d.Event.Selection
	return agent.Models{Host: d.Event.Host, Current: OwnModel(d), Usable: selection.Models, Locked: selection.LockedModels}
}

// OwnModel is the model that the person chose for the session, or "" if that is not known yet.
func OwnModel(d *decision.Decision) string {
	return d.Record.UserModel.Own(cmp.Or(d.Event.Selection.Model, d.Record.Model))
}

// NextModel is the model on which the next main request will run, or "" if that is not known yet.
func NextModel(d *decision.Decision) string {
	return cmp.Or(d.Record.Active.Model, Model(d), OwnModel(d))
}

// Model is the model that the gear gives the main requests, or "". An agent's own wins over it.
func Model(d *decision.Decision) string {
	if d.Record.ManualModel && d.Record.Loans.Gear() == "" {
		return ""
	}
	g := Gear(d)
	return replacement(d, g, g.Model, OwnModel(d))
}

// replacement is the model that the gear's ref puts in the place of another, or "".
func replacement(d *decision.Decision, g gear.Gear, ref, replaced string) string {
	if ref == "" {
		return ""
	}
	model, err := resolve(d, ref)
	if err != nil || (g.OnlyCheaper && !agent.Cheaper(model, replaced)) {
		return ""
	}
	return model
}

func listsModels(d *decision.Decision) bool {
	return len(d.Event.Selection.Models)+len(d.Event.Selection.LockedModels) > 0
}

// resolve turns a gear's reference into what the host takes. A step does not list the host's models, so it uses what was noted.
func resolve(d *decision.Decision, ref string) (string, error) {
	if d.Event.Host.RewritesModel || !d.Event.FromAdapter || listsModels(d) {
		return Models(d).Resolve(ref)
	}
	if model, noted := d.Record.GearModels[ref]; noted {
		return model, nil
	}
	return "", fmt.Errorf("model %s was not among those that %s can use when it last listed them", ref, d.Event.Host.Title)
}

// noteModels keeps every gear's models, since a budget or a run may shift at a step.
func noteModels(d *decision.Decision) {
	if !listsModels(d) {
		return
	}
	found, tried := map[string]string{}, map[string]bool{"": true}
	for _, g := range d.Facts.Settings().Gears {
		for _, ref := range [...]string{g.Model, g.SubagentModel} {
			if tried[ref] {
				continue
			}
			tried[ref] = true
			if model, err := Models(d).Resolve(ref); err == nil {
				found[ref] = model
			}
		}
	}
	if d.Record.GearModels = found; len(found) == 0 {
		d.Record.GearModels = nil
	}
}

// ModelFault says why a model that the user gave the gear can't be used, and where to mend it. It is "" if all can.
func ModelFault(d *decision.Decision, g gear.Gear) string {
	for _, setting := range [...]struct{ key, ref string }{{"model", g.Model}, {"subagent_model", g.SubagentModel}} {
		if setting.ref == "" || g.OnlyCheaper {
			continue
		}
		if _, err := resolve(d, setting.ref); err != nil {
			return text.Line(fmt.Sprintf("%v. It is the key %s under [gears.%s] in %s", err, setting.key, g.Name, config.UserPath()))
		}
	}
	return ""
}

// modelNote says why the gear's model is not the one that runs, or is "".
func modelNote(d *decision.Decision) string {
	switch g, own := Gear(d), OwnModel(d); {
	case g.Model == "":
	case d.Record.Active.Model != "":
		return text.Line(fmt.Sprintf("Agent %s has its own model, %s, which wins over the gear's.", d.Record.Agent, d.Record.Active.Model))
	case Model(d) != "":
	case d.Record.ManualModel && d.Record.Loans.Gear() == "":
		return "The model that you chose by hand wins over the gear's until the next shift."
	case g.OnlyCheaper && own != "":
		return text.Line(fmt.Sprintf("The model stays %s: %s takes %s only in place of a dearer Claude model.", own, g.Name, g.Model))
	}
	return ""
}

// ChoseModel notes that the person picked a model with the host's own controls.
func ChoseModel(d *decision.Decision) {
	d.Record.ManualModel = true
	if d.Record.Active.Model == "" {
		d.Answer.Reply(modelNote(d))
	}
}

// BoundSubagent chooses the model and the effort of a subagent's request. Without the keys for that, it is left alone.
func BoundSubagent(d *decision.Decision) {
	g, selection := Gear(d), d.Event.Selection
	if model := replacement(d, g, g.SubagentModel, selection.Model); model != "" && !agent.Serves(selection.Model, model) && !hasOwnModel(d) {
		d.Answer.Model = model
	}
	levels := selection.Levels
	if len(levels) == 0 {
		levels = d.Event.Host.Efforts
	}
	level := selection.Effort
	if d.Answer.Model != "" && !selection.NamesEffort {
		level = assumedEffort
	}
	if sent := g.SubagentEffort(level, levels); sent != level {
		d.Answer.Effort = sent
	}
	d.Answer.Logf("a subagent's request: model %q and effort %q, where empty is untouched", d.Answer.Model, d.Answer.Effort)
}

// hasOwnModel reports whether the subagent's own file chose its model.
// Where the host does not announce subagents, one that is not on the session's model is taken to have.
func hasOwnModel(d *decision.Decision) bool {
	record, model := &d.Record, d.Event.Selection.Model
	if d.Event.Host.GuardsSubagents {
		return record.Subagents.HasOwnModel(d.Event.AgentID)
	}
	return record.Model != "" && model != record.Model && model != record.UserModel.Model
}
