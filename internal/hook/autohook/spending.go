package autohook

import (
	"marchas/internal/auto"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/usage"
)

// OnUsage adds what a response has cost to the run. A failure is left to the next tool call, which tells of it once.
func OnUsage(d *decision.Decision, added usage.Counts) {
	if added == (usage.Counts{}) {
		return
	}
	onRun(d, func(d *decision.Decision, run *auto.Run) (changed bool) {
		return run.AddCost(d.Now, added.Cost, added.Unpriced() > 0)
	}, func(*event.Answer, error) {})
}

// CutOff ends a run whose session may send no more requests.
func CutOff(reason string) Decider {
	return func(d *decision.Decision, run *auto.Run) (changed bool) { return run.CutOff(d.Now, reason) }
}
