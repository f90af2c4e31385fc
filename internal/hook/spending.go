package hook

import (
	"marchas/internal/hook/autohook"
	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/conversation"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
)

// response answers Usage: it counts the response, and then holds the session and its run to their budgets.
func response(d *decision.Decision, ev *event.Usage) {
	counted := budgethook.Count(d, ev)
	if ev.Opening {
		return // it may overtake the session's start, which must be the first to see the record
	}
	onRecord(d, func() {
		budgethook.AfterResponse(d, ev, counted)
		if ev.Response.Child != "" {
			return // nobody would see its notices
		}
		if shifted := budgethook.Review(d); shifted {
			conversation.TellModel(d)
		}
	})
	autohook.OnUsage(d, counted.Counts)
}

// beforeCompaction refuses one that a budget forbids, since it is a request too.
func beforeCompaction(d *decision.Decision) {
	onRecord(d, func() {
		if d.Answer.Reply(budgethook.Stopped(d).Notice); d.Answer.Text == "" {
			conversation.BeforeCompaction(d)
		}
	})
}
