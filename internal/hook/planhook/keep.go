package planhook

import (
	"fmt"
	"strings"

	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
)

// KeepReply keeps the reply with which a planner ends its turn, unless that would put
// a remark in the place of a plan.
func KeepReply(d *decision.Decision, reply string) {
	if strings.TrimSpace(reply) == "" || !plans(d) {
		return
	}
	if keptBy := d.Record.Planning.KeptBy; keptBy != "" && !looksLikeAPlan(reply) {
		if kept, err := d.Facts.Plan(keptBy); err == nil && (kept.Offered || looksLikeAPlan(kept.Text)) {
			return
		}
	}
	keep(d, session.Plan{Text: reply})
}

// plans reports whether the event is the main conversation's, under an agent that hands its plans on.
func plans(d *decision.Decision) bool {
	return !d.Event.InSubagent() && agenthook.Successor(d) != ""
}

// looksLikeAPlan is true of a text that calls itself one, or that has steps or sections.
func looksLikeAPlan(reply string) bool {
	firstLine, _, _ := strings.Cut(strings.ToLower(strings.TrimLeft(reply, "#* \r\n")), "\n")
	if strings.HasPrefix(firstLine, "plan") || strings.Contains(firstLine, "plan:") {
		return true
	}
	parts := 0
	for line := range strings.Lines(reply) {
		line = strings.TrimLeft(line, " *")
		afterNumber := strings.TrimLeft(line, "0123456789")
		isNumbered := afterNumber != line && (strings.HasPrefix(afterNumber, ".") || strings.HasPrefix(afterNumber, ")"))
		if isNumbered || strings.HasPrefix(line, "#") || strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "Step ") {
			parts++
		}
	}
	return parts >= 2
}

func keep(d *decision.Decision, plan session.Plan) {
	if plan.Text = strings.TrimSpace(plan.Text); plan.Text == "" {
		return
	}
	plan.Project, plan.At = d.Facts.Root(), d.Now.UTC()
	d.Record.Planning.KeptBy, d.Record.Planning.Compacted = d.Session(), false
	d.Then(func(answer *event.Answer) {
		if err := d.Session().Plan().Save(plan); err != nil {
			answer.ToUser(fmt.Sprintf("marchas could not keep this plan, so it is only in the conversation: %v.", err))
		}
	})
}
