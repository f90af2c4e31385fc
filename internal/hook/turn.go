package hook

import (
	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/autohook"
	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/conversation"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/planhook"
	"marchas/internal/hook/readonlyhook"
	"marchas/internal/hook/vxhook"
)

// These are the starts and ends of sessions and turns, in which several subjects have a part.

func sessionStart(d *decision.Decision) {
	if _, err := transact(d, func() { conversation.Start(d) }); err != nil {
		d.Answer.ToUser(cannotKeep(err))
	}
	vxhook.RecordPresence(d)
	autohook.OnRun(d, autohook.Rejoin)
}

func prompt(d *decision.Decision, ev *event.Prompt) {
	onRecord(d, func() {
		planhook.Withdraw(d)
		budgethook.BeforePrompt(d)
		gearhook.StartTurn(d, ev.Text)
		gearhook.FollowRun(d)
		conversation.Prompt(d)
	})
	vxhook.RecordPresence(d)
	vxhook.TellDone(d)
	autohook.Prompt(d, ev)
	readonlyhook.EndTurn(d)
}

func refresh(d *decision.Decision, ev *event.Refresh) {
	onRecord(d, func() {
		if ev.Tell && conversation.LeftToAdapter(d) {
			conversation.TellModel(d)
		}
	})
}

// turnStart covers a turn whose prompt no hook has seen.
func turnStart(d *decision.Decision, ev *event.TurnStart) {
	handOver(d, func() bool {
		lent := gearhook.StartTurn(d, ev.Text)
		isUntold := d.Event.Host.CommandHooks && conversation.LeftToAdapter(d)
		return planhook.StartTurn(d, ev) || lent || isUntold
	})
}

// turnEnd is the end of a turn, however it came about.
func turnEnd(d *decision.Decision) {
	onRecord(d, func() {
		if returned := gearhook.EndTurn(d); returned {
			agenthook.SelectModel(d)
		}
	})
	readonlyhook.EndTurn(d)
}

func stop(d *decision.Decision, ev *event.Stop) {
	if budgethook.IsNotice(ev.Reply) { // no work is done, and no plan is written
		autohook.OnRun(d, autohook.EndTurn(false))
		readonlyhook.EndTurn(d)
		return
	}
	var resumed bool
	onRecord(d, func() {
		if resumed = gearhook.Resume(d); !resumed {
			planhook.KeepReply(d, ev.Reply)
			gearhook.EndReply(d)
		}
	})
	if resumed {
		autohook.OnRun(d, autohook.CarryOn)
		return
	}
	vxhook.MarkDone(d, ev)
	autohook.OnRun(d, autohook.EndTurn(ev.Background))
	readonlyhook.EndTurn(d)
}

// handOver tells the model of its new agent, if an approved plan has brought one.
func handOver(d *decision.Decision, switched func() bool) {
	onRecordForCommand(d, func() {
		if switched() {
			conversation.TellModel(d)
		}
	})
	if failure := d.Answer.Text; failure != "" { // there is no command to reply to
		d.Answer.Text = ""
		d.Answer.ToUser(failure)
	}
}

func sessionEnd(d *decision.Decision, ev *event.SessionEnd) {
	onRecord(d, func() { conversation.End(d, ev) })
	vxhook.Leave(d)
	if ev.Next != event.Reloaded {
		autohook.OnRun(d, autohook.Leave)
	}
	readonlyhook.EndTurn(d)
}
