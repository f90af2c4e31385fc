package agenthook

import (
	"fmt"

	"marchas/internal/hook/decision"
	"marchas/internal/sys/text"
)

// Successor names the agent that takes over when the active one's plan is approved, or is "".
func Successor(d *decision.Decision) string {
	if d.Record.Agent == "" {
		return ""
	}
	def, _ := roster(d).Find(d.Record.Agent)
	return def.Handoff
}

// HandTo switches to the agent that is to carry out an approved plan, and reports whether there is one.
func HandTo(d *decision.Decision, name string) bool {
	def, ok := roster(d).Find(name)
	if !ok {
		d.Answer.ToUser(text.Line(fmt.Sprintf("The plan is approved, but \"handoff:\" names the unknown agent %q (the nearest is %s). Choose one with /agent NAME.",
			text.Cut(name, 60), roster(d).Nearest(name))))
		return false
	}
	if d.Record.Is(def) {
		d.Answer.ToUser("The plan is approved, and agent " + text.Line(def.Name) + " stays, as its file says. /agent NAME switches.")
		return false
	}
	modelErr := activate(d, def)
	d.Answer.ToUser("You approved the plan, so agent " + text.Line(def.Name) + " takes over.")
	for _, caveat := range caveats(d, def, modelErr) {
		d.Answer.ToUser(caveat)
	}
	return true
}

// planReminder is the session's plan, for an agent whose conversation has lost it in a compaction, or "".
func planReminder(d *decision.Decision) string {
	if !d.Record.Planning.Compacted {
		return ""
	}
	plan, err := d.Facts.Plan(d.Record.Planning.KeptBy)
	if err != nil {
		return ""
	}
	return "This is the latest plan of this conversation, from before it was summarised. Parts of it may be done by now.\n<plan>\n" + plan.Text + "\n</plan>"
}
