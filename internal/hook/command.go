package hook

import (
	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/autohook"
	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/conversation"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/readonlyhook"
	"marchas/internal/hook/view"
	"marchas/internal/hook/vxhook"
)

// command answers a slash command, a shortcut, or a prompt that is a command.
func command(d *decision.Decision, ev *event.Command) {
	onRecordForCommand(d, func() { decideCommand(d, ev) })
	if ev.HeldBack {
		vxhook.RecordPresence(d)
		readonlyhook.EndTurn(d)
	}
	if ev.Command == event.HwipAuto {
		autohook.Command(d, ev, gearhook.RunWarning(d))
	}
}

func marcha(d *decision.Decision, ev *event.Command) {
	switch {
	case view.AsksForGearHelp(d, ev.Args):
		d.Answer.Reply(view.GearHelp(d))
	case budgethook.Takes(d, ev.Args):
		budgethook.Command(d, ev.Args)
	default:
		if shifted := gearhook.Command(d, ev); shifted {
			agenthook.SelectModel(d)
			conversation.TellModel(d)
		}
	}
}

func decideCommand(d *decision.Decision, ev *event.Command) {
	switch ev.Command {
	case event.Marcha:
		gearhook.NoteSelection(d)
		marcha(d, ev)
	case event.Agent, event.Agents:
		gearhook.NoteSelection(d)
		agenthook.Command(d, ev)
		conversation.TellModel(d)
	case event.HwipAuto:
		gearhook.NoteSelection(d) // --escalate may name a gear with a model
		budgethook.ReportSlip(d)
		return
	case event.HostEffort:
		gearhook.HostEffort(d, ev)
		return
	case event.HostModel:
		agenthook.HostModel(d, ev)
		return
	default:
		return
	}
	gearhook.ReportConfig(d)
	if ev.HeldBack && !ev.HasAdapter && ev.Host.CommandHooks {
		d.Answer.Reply(gearhook.NotRewritten)
	}
}
