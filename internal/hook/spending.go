package hook

import (
	"cmp"

	"marchas/internal/git/checkout"
	"marchas/internal/hook/autohook"
	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/conversation"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/usage"
	"marchas/internal/sys/text"
)

// response answers Usage: it counts the response, and then holds the session and its run to their budgets.
func response(d *decision.Decision, ev *event.Usage) {
	counted := count(d, ev)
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

// count adds a response to the session's usage, under the gear and the agent with which its request left.
// It is no decider: it writes, and so must run once, before [budgethook.AfterResponse].
func count(d *decision.Decision, ev *event.Usage) budgethook.Counted {
	r := ev.Response
	if ev.Opening {
		// A total that the model's shell has made up would hide all spending below it.
		if r.Reading == nil || !ev.ByPerson {
			return budgethook.Counted{}
		}
		return budgethook.Counted{Err: usage.StartMeter(ev.SessionID, *r.Reading)}
	}
	var label event.UsageLabel
	if ev.Label != nil {
		label = *ev.Label
	}
	if label.Gear == "" {
		record, _ := d.Facts.Record(d.Session()) // a session without one is in medium
		label.Gear, label.Agent = record.InForce(), cmp.Or(label.Agent, record.Agent)
	}
	if label.Rewritten {
		r.Rewritten = r.Requests
	}
	r.Gear, r.Agent, r.Model = label.Gear, cmp.Or(r.Agent, label.Agent), text.Cut(r.Model, 200)
	r.Project, r.Worktree = placeOf(ev)
	added, err := usage.Add(ev.SessionID, r, d.Now, d.Facts.Settings().User.Budget.Day > 0)
	d.Answer.Logf("counted %+v; error: %v", added, err)
	return budgethook.Counted{Counts: added, Model: r.Model, Err: err}
}

// placeOf counts a subagent that has a worktree of its own where its session is.
func placeOf(ev *event.Usage) (project, worktree string) {
	dir := ev.Cwd
	if ev.InSubagent() {
		dir = ev.ProjectDir
	}
	found, inGit := checkout.Find(dir)
	switch {
	case !inGit:
		return dir, ""
	case found.Linked():
		return cmp.Or(found.Main(), found.CommonDir), found.Root
	}
	return found.Root, ""
}

// beforeCompaction refuses one that a budget forbids, since it is a request too.
func beforeCompaction(d *decision.Decision) {
	onRecord(d, func() {
		if d.Answer.Reply(budgethook.Stopped(d).Notice); d.Answer.Text == "" {
			conversation.BeforeCompaction(d)
		}
	})
}
