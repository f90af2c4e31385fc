package gearhook

import (
	"marchas/internal/agent"
	"marchas/internal/hook/decision"
)

// Restart ends the turn in place of a request, if a shift that a run or a budget has made would not reach it,
// and reports whether it did. Where a model takes its effort per message, one that comes with tool results alone
// is not sent, and what is added to the conversation misses the request. Both go with a Stop's continuation.
func Restart(d *decision.Decision, runShifted bool) (ended bool) {
	record, budgetShifted := &d.Record, d.Record.ShiftedMidTurn
	record.ShiftedMidTurn = false
	if d.Event.Host.LiveEffort || !d.Event.FromAdapter {
		return false
	}
	forRun := runShifted && d.Facts.InRun()
	forBudget := budgetShifted && missesEffort(d)
	if forRun || forBudget {
		record.Restarting = true
		d.Answer.EndTurn = "Shifting to " + Gear(d).Name + "."
	}
	return forRun || forBudget
}

func missesEffort(d *decision.Decision) bool {
	next, last := ShapeOf(d), d.Record.LastSent
	return last.Effort != "" && next.Effort != last.Effort && agent.TakesEffortPerMessage(next.Model)
}

// Resume sends the model back to work from the Stop of a turn that [Restart] has ended, and reports whether this is one.
func Resume(d *decision.Decision) (resumed bool) {
	if !d.Record.Restarting || d.Event.InSubagent() {
		return false
	}
	d.Record.Restarting = false
	d.Answer.ToModel("The turn was interrupted only to change the gear. Go on where you were.")
	return true
}
