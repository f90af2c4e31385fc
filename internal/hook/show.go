package hook

import (
	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/readonlyhook"
	"marchas/internal/hook/view"
)

// show adds the band to a command's answer, and to an adapter's as much of the view as the event can have changed.
func show(d *decision.Decision, ev event.Event) {
	command, isCommand := ev.(*event.Command)
	if isCommand && !command.HeldBack {
		d.Answer.Band = view.BandLine(d)
	}
	if !d.Event.FromAdapter {
		return
	}
	if used, isUsage := ev.(*event.Usage); isUsage {
		showSpend(d, used)
	}
	if d.Event.InSubagent() {
		return
	}
	switch ev.(type) {
	case *event.Step, *event.CommandOutput, *event.TurnEnd, *event.Interrupt:
		showGear(d, ev)
	case *event.Prompt, *event.Refresh, *event.TurnStart:
		showAgent(d, ev)
	case *event.SessionStart, *event.SessionLoad:
		showAgent(d, ev)
		showChoices(d)
	case *event.Command:
		showAgent(d, ev)
		if command.Command == event.Agent || command.Command == event.Agents {
			showChoices(d) // the agent files have just been read again
		}
	}
}

// showSpend keeps the band up to date while subagents work too, unless one's worktree would give another band.
func showSpend(d *decision.Decision, ev *event.Usage) {
	elsewhere := ev.Response.Child != "" || (ev.InSubagent() && ev.Cwd != ev.ProjectDir)
	if !ev.Opening && !elsewhere && len(budgethook.Band(d)) > 0 {
		d.Answer.View = &event.View{Band: view.Band(d, gearhook.Request(d))}
	}
}

func showGear(d *decision.Decision, ev event.Event) {
	request := gearhook.Request(d)
	if step, isStep := ev.(*event.Step); isStep && step.Routed {
		request = gearhook.RoutedRequest(d)
	}
	d.Answer.View = &event.View{
		Band:            view.Band(d, request),
		OnePrompt:       new(d.Record.Loans.Turn != ""),
		BoundsSubagents: new(gearhook.Gear(d).BoundsSubagents() || budgethook.InForce(d)),
	}
}

func showAgent(d *decision.Decision, ev event.Event) {
	showGear(d, ev)
	d.Answer.View.Agent, d.Answer.View.ShellPrefix = new(agenthook.SystemPrompt(d)), new(readonlyhook.ShellPrefix(d))
}

func showChoices(d *decision.Decision) {
	d.Answer.View.Shortcuts, _ = view.Shortcuts(d)
	d.Answer.View.Completions = view.Completions(d)
}
