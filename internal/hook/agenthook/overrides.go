package agenthook

import (
	"cmp"
	"fmt"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/gearhook"
	"marchas/internal/host/effort"
	"marchas/internal/sys/text"
)

const forThisSession = " (session)"

// overridable returns the active agent's definition, or says why there is none to override.
func overridable(d *decision.Decision, what, own string) (agent.Definition, bool) {
	def, ok := roster(d).Find(d.Record.Agent)
	if d.Record.Agent == "" {
		d.Answer.Reply(fmt.Sprintf("No agent is active, so the %s is the session's own: %s. Choose an agent first, with /agent NAME.", what, cmp.Or(text.Line(own), "not seen yet")))
	} else if !ok {
		d.Answer.Reply("Nothing changed: the file of agent " + d.Record.Agent + " is gone or broken.")
	}
	return def, ok
}

// overrideModel answers /agent model.
func overrideModel(d *decision.Decision, ref string) {
	def, ok := overridable(d, "model", gearhook.OwnModel(d))
	if !ok {
		return
	}
	if ref != "" && !d.RequirePerson("changes an agent's model") {
		return
	}
	o := d.Record.OverrideOf(def)
	if strings.EqualFold(ref, "reset") {
		o.Model = ""
	} else if ref != "" {
		if _, err := gearhook.Models(d).Resolve(ref); err != nil {
			d.Answer.Reply(text.Line(fmt.Sprintf("Nothing changed: %v.", err)))
			return
		}
		o.Model = ref
	}
	override(d, def, o)
	d.Answer.Reply(text.Line("Active agent: " + def.Name + " · model " + effectiveModel(d) + origin(o.Model != "", d.Record.Active.Model != "")))
}

// overrideEffort answers /agent thinking.
func overrideEffort(d *decision.Decision, word string) {
	def, ok := overridable(d, "effort", string(d.Record.Baseline))
	if !ok {
		return
	}
	if word != "" && !d.RequirePerson("changes an agent's effort") {
		return
	}
	o := d.Record.OverrideOf(def)
	if chosen, known := effort.Parse(word); known || strings.EqualFold(word, "reset") {
		o.Effort = chosen
	} else if word != "" {
		d.Answer.Reply(fmt.Sprintf("Nothing changed: %q is no effort. Write %s.", text.Cut(word, 40), text.Or(append(effort.Names(), "reset"))))
		return
	}
	override(d, def, o)
	thinking := string(cmp.Or(d.Record.Active.Effort, d.Record.Baseline, "not seen yet"))
	d.Answer.Reply(text.Line("Active agent: " + def.Name + " · thinking " + thinking + origin(o.Effort != "", d.Record.Active.Effort != "")))
	if request := gearhook.Request(d); request.Agent != "" && gearhook.Gear(d).Effort(request) != request.Agent {
		d.Answer.Reply("Effort: " + gearhook.Gear(d).Explain(request) + ".")
	}
}

func override(d *decision.Decision, def agent.Definition, o agent.Override) {
	d.Record.SetOverride(def, o)
	apply(d, def)
}

func origin(overridden, agentHasOne bool) string {
	switch {
	case overridden:
		return forThisSession
	case agentHasOne:
		return ", from its file or your config"
	}
	return ", as in the plain session"
}
