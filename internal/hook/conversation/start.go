package conversation

import (
	"cmp"
	"time"

	"marchas/internal/gear"
	"marchas/internal/guard/sandbox"
	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/module"
	"marchas/internal/hook/session"
	"marchas/internal/hook/usage"
	"marchas/internal/hook/view"
)

// Start answers the start of a session, and the end of a compaction.
func Start(d *decision.Decision) {
	ev, record, source := d.Event, &d.Record, d.Event.Conversation.Source
	if source == event.Compaction {
		afterCompaction(d)
		return
	}
	d.Then(func(*event.Answer) { prune(d.Now, d.Session()) })
	find(d)
	gearhook.ForgetTurns(d)
	record.ToolChanges.Rewound()
	if source != event.Reloaded {
		record.Ultracode = gear.UltracodeOff
		record.Subagents.StopAll()
	}
	if source == event.Cleared && ev.Host.ClearKeepsSelection {
		record.Ultracode = gear.UltracodeUnknown
	}
	if source != event.Startup {
		acceptHandover(d)
	}
	record.Model = cmp.Or(record.Model, ev.Selection.Model)

	agenthook.Start(d)
	gearhook.ReportConfig(d)
	if ev.FromAdapter {
		agenthook.ReportFiles(d)
		view.Welcome(d)
	}
	d.Stamp()
	if ev.AdapterMayCome {
		record.StartUnreported = true
		return
	}
	reportHooksOnly(d)
	// An adapter may yet say what the conversation holds, so its sessions are told at the prompt.
	if !ev.HasAdapter {
		TellModel(d)
	}
}

func reportHooksOnly(d *decision.Decision) {
	record := &d.Record
	needsRewriting := record.EverShifted() || record.Active.Model != "" || record.Active.Effort != ""
	if d.Event.HooksOnly && needsRewriting {
		d.Answer.ToUser(gearhook.NotRewritten)
	}
}

// Load answers an adapter's news of a conversation that was resumed, forked or rewound.
func Load(d *decision.Decision, ev *event.SessionLoad) {
	find(d)
	takeOver(d) // this may overtake the session's start, and the subagents of the last one still need the sandbox
	gearhook.ForgetTurns(d)
	d.Record.ToolChanges.Rewound()
	if ev.Swapped {
		d.Record.Ultracode = gear.UltracodeUnknown
	}
	agenthook.Reread(d)
	agenthook.ReportFiles(d)
	view.Welcome(d)
}

// Prompt sends with a prompt what the model has not been told.
func Prompt(d *decision.Decision) {
	ev := d.Event
	if d.Record.ParentUnknown || ev.Conversation.ListsTags {
		find(d)
	}
	gearhook.ReportConfig(d)
	if d.Record.StartUnreported {
		d.Record.StartUnreported = false
		reportHooksOnly(d)
		agenthook.ReportStart(d)
	}
	switch {
	case d.Record.Blocked == "":
	case ev.Attended:
		d.ToUserOnce(agenthook.BlockedNotice(d))
	case ev.Host.CommandHooks && d.Record.Blocked != recordLost:
		// With nobody attending, a command hook's notice is not shown, but why it held a prompt back is.
		d.Answer.Reply(agenthook.BlockedNotice(d))
		return
	}
	agenthook.SelectModel(d)
	TellModel(d)
}

// BeforeCompaction notes that what the model was told is about to go.
func BeforeCompaction(d *decision.Decision) {
	wasTold := d.Record.EverShifted() || d.Record.Agent != ""
	if wasTold && !d.Event.InSubagent() {
		d.Record.Compacting = true
	}
	if !d.Event.InSubagent() {
		losePlan(d)
	}
}

// afterCompaction tells the model again what the compaction has taken.
func afterCompaction(d *decision.Decision) {
	if d.Event.InSubagent() {
		return
	}
	losePlan(d)
	tags, _ := tagsOf(d)
	d.Record.Told, d.Record.Compacting, d.Record.ParentUnknown = session.ToldBy(tags), false, false
	TellModel(d)
}

func losePlan(d *decision.Decision) { d.Record.Planning.Compacted = d.Record.Planning.KeptBy != "" }

func prune(now time.Time, except session.ID) {
	if daily := session.Prune(now, except); daily {
		usage.Prune(now)
		sandbox.Prune()
		module.Prune(now)
	}
}
