// Package agenthook decides what agents do in a session: /agent, the active agent's model and prompt,
// and which tools it and its subagents may call.
package agenthook

import (
	"fmt"
	"strings"

	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/readonlyhook"
	"marchas/internal/hook/view"
	"marchas/internal/sys/text"
)

// Command answers /agent and /agents.
func Command(d *decision.Decision, ev *event.Command) {
	args := ev.Args
	if ev.Command == event.Agents {
		args = "list"
	}
	before := shapeOf(d)
	word, rest := text.FirstWord(args)
	word = strings.ToLower(word)
	switch alone := rest == ""; {
	case args == "" && ev.Picker:
		Reread(d)
		offerPicker(d)
	case args == "", word == "list" && alone:
		Reread(d)
		list(d)
	case (view.IsHelp(word) || word == "use") && alone && !exists(d, word):
		d.Answer.Reply(view.AgentHelp(d))
	case word == "model":
		Reread(d)
		overrideModel(d, rest)
	case word == "thinking", word == "effort" && !exists(d, word):
		Reread(d)
		overrideEffort(d, rest)
	case !d.RequirePerson("switches agents"):
	case word == "off" && alone:
		leave(d)
	case word == "next" && alone:
		next, _ := roster(d).After(d.Record.Agent)
		switchTo(d, ev, next.Name)
	case word == "use" && !alone: // for an agent that is named like one of the words above
		switchAndSend(d, ev, rest)
	default:
		switchAndSend(d, ev, args)
	}
	d.Answer.Reply(gearhook.Price(d, ev, before, shapeOf(d)))
	ReportFiles(d)
	SelectModel(d)
}

func exists(d *decision.Decision, name string) bool {
	_, found := roster(d).Find(name)
	return found
}

// switchAndSend takes an agent's name, and perhaps a prompt after it.
func switchAndSend(d *decision.Decision, ev *event.Command, words string) {
	name, prompt := roster(d).CutName(words)
	switchTo(d, ev, name)
	if exists(d, name) {
		d.Submit(prompt)
	}
}

func switchTo(d *decision.Decision, ev *event.Command, name string) {
	def, ok := roster(d).Find(strings.Trim(name, `"'`))
	if fault, _ := d.Facts.Agents().Broken(strings.Trim(name, `"'`)); !ok && fault != nil {
		d.Answer.Reply("Nothing changed: that agent can't be used until you mend " + fault.String())
		d.NoteTold(notLoaded(fault))
		return
	}
	if !ok {
		d.Answer.Reply(fmt.Sprintf("Unknown agent %q. Did you mean %s? /agents lists them all. Nothing changed.", text.Cut(name, 60), text.Line(roster(d).Nearest(name))))
		return
	}
	before := SystemPrompt(d)
	modelErr := activate(d, def)
	d.Answer.Reply("Active agent: " + text.Line(def.Name) + " · model " + text.Line(effectiveModel(d)))
	if def.ReadOnly {
		d.Answer.Reply(readonlyhook.Describe(d))
	}
	if paths := def.Role().EditablePaths(); len(paths) > 0 {
		d.Answer.Reply("It may still edit: " + text.Line(strings.Join(paths, ", ")))
	}
	for _, caveat := range caveats(d, def, modelErr) {
		d.Answer.Reply(caveat)
	}
	d.Answer.Reply(lingeringNotice(d, before))
	if ev.Busy {
		d.Answer.Reply("Its limits on tools hold from now on; the rest follows by the next prompt.")
	}
}

func leave(d *decision.Decision) {
	before := SystemPrompt(d)
	d.Record.Leave()
	d.Record.Touch(d.Now)
	d.Answer.Reply("No active agent: the plain session · model " + text.Line(effectiveModel(d)))
	d.Answer.Reply(lingeringNotice(d, before))
}
