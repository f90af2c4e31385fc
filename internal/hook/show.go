package hook

import (
	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/readonlyhook"
	"marchas/internal/hook/view"
)

// show adds the band to a command's answer, and to an adapter's as much of the view as the event can have changed.
func show(d *decision.Decision, ev event.Event) {
	command, isCommand := ev.(*event.Command)
	if isCommand && !command.HeldBack {
		d.Answer.Band = view.BandLine(d)
	}
	if !d.Event.FromAdapter || d.Event.InSubagent() {
		return
	}
	switch ev.(type) {
	case *event.Step, *event.CommandOutput:
		d.Answer.View = &event.View{Band: view.Band(d)}
	case *event.Prompt, *event.Refresh, *event.TurnStart:
		showAgent(d)
	case *event.SessionStart, *event.SessionLoad:
		showAgent(d)
		showChoices(d)
	case *event.Command:
		showAgent(d)
		if command.Command == event.Agent || command.Command == event.Agents {
			showChoices(d) // the agent files have just been read again
		}
	}
}

func showAgent(d *decision.Decision) {
	d.Answer.View = &event.View{
		Band:        view.Band(d),
		Agent:       new(agenthook.SystemPrompt(d)),
		ShellPrefix: new(readonlyhook.ShellPrefix(d)),
	}
}

func showChoices(d *decision.Decision) {
	d.Answer.View.Shortcuts, _ = view.Shortcuts(d)
	d.Answer.View.Completions = view.Completions(d)
}
