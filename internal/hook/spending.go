package hook

import (
	"marchas/internal/hook/autohook"
	"marchas/internal/hook/budgethook"

	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/usage"
)

// response answers Usage: it counts the response, and then holds the session and its run to their budgets.
func response(d *decision.Decision, ev *event.Usage) {
	counted := budgethook.Count(d, ev)
	onRecord(d, func() {
		budgethook.AfterResponse(d, ev, counted)
		if counted.Counts != (usage.Counts{}) && ev.Response.Child == "" { // nobody would see a child's notices
			budgethook.Review(d)
		}
	})
	autohook.OnUsage(d, counted.Counts)
}

// checkBudget comes before each step. It returns why the request must not leave, or "".
func checkBudget(d *decision.Decision) (reason string) {
	if reason = budgethook.Halt(d); reason == "" {
		budgethook.Review(d)
	}
	return reason
}
