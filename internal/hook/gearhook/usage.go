package gearhook

import (
	"cmp"
	"errors"

	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/usage"
	"marchas/internal/sys/store"
)

// CountUsage counts one response toward the gear and the agent under which its request left.
func CountUsage(d *decision.Decision, ev *event.Usage) {
	label := event.UsageLabel{Agent: d.Record.Agent}
	if ev.Label != nil {
		label = *ev.Label
	}
	label.Gear = cmp.Or(label.Gear, d.Record.Name())
	counts := usage.Counts{Requests: 1, Input: ev.Input, Output: ev.Output, CacheRead: ev.CacheRead, CacheWrite: ev.CacheWrite}
	if label.Rewritten {
		counts.Rewritten = 1
	}
	d.Then(func(answer *event.Answer) {
		err := usage.Add(ev.SessionID, label.Gear, label.Agent, counts, d.Now)
		if _, damaged := errors.AsType[*store.DamagedError](err); damaged {
			answer.ToUser("The usage record " + err.Error() + ".")
		}
		answer.Logf("counted %+v; error: %v", counts, err)
	})
}

func showStats(d *decision.Decision) {
	summary, err := d.Facts.Usage()
	if err != nil {
		d.Answer.Reply("The usage can't be read: " + err.Error() + ".")
		return
	}
	d.Answer.Reply(summary.Table("This session"))
}
