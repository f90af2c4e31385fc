package gearhook

import (
	"fmt"
	"strings"

	"marchas/internal/gear"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/sys/text"
)

// HostEffort notes a change of effort made with the host's own controls.
func HostEffort(d *decision.Decision, ev *event.Command) { noteEffort(d, ev.Args, ev.Pending) }

// ReadEffortOutput learns the outcome of /effort, which Claude Code gives only as English text.
func ReadEffortOutput(d *decision.Decision, ev *event.CommandOutput) {
	if !d.Record.Menu {
		return
	}
	rest, setsLevel := strings.CutPrefix(ev.Text, "Set effort level to ")
	switch {
	case setsLevel:
		picked, _ := text.FirstWord(rest)
		noteEffort(d, strings.TrimRight(picked, ":."), false)
	case strings.HasPrefix(ev.Text, "Effort level set to auto"):
		noteEffort(d, "auto", false)
	case strings.HasPrefix(ev.Text, "Cancelled"), strings.HasPrefix(ev.Text, "Kept effort level"):
		d.Record.MenuCancelled()
	}
}

func noteEffort(d *decision.Decision, args string, pending bool) {
	if word, rest := text.FirstWord(strings.ToLower(args)); word == "ultracode" {
		chooseUltracode(d, rest != "off")
		return
	}
	NoteSelection(d)
	if pending {
		args = "" // the host may yet reject it, or ask; its output tells, as for the menu
	}
	record, byPerson := &d.Record, d.Event.ByPerson
	agentHasItsOwn := record.Active.Effort != ""
	setsLevel := record.EffortCommand(args, byPerson && !agentHasItsOwn)
	d.Answer.Logf("effort %q: set by hand %v", args, record.Manual)
	if !byPerson {
		return
	}
	// A host that is on an agent's model just now resets the effort when it returns to the person's.
	if setsLevel && record.UserModel.Model != "" && !d.Event.Host.RewritesModel {
		record.UserModel.Effort = record.Baseline
	}
	if agentHasItsOwn && (setsLevel || args == "") {
		d.Answer.Reply(fmt.Sprintf("Agent %s has its own effort, %s, which applies at the next prompt. /agent thinking EFFORT changes it.", record.Agent, record.Active.Effort))
	}
}

func chooseUltracode(d *decision.Decision, on bool) {
	if on && d.Record.Ultracode != gear.UltracodeOn && worksAlone(d) {
		d.Answer.ToUser(gear.CostWarning(Gear(d).Name == gear.Proactive, gear.UltracodeOn))
	}
	setUltracode(d, on)
}

// FollowUltracode follows the host's reminders, which never warn by themselves.
func FollowUltracode(d *decision.Decision, ev *event.Ultracode) { setUltracode(d, ev.On) }

func setUltracode(d *decision.Decision, on bool) {
	d.Record.Ultracode = gear.UltracodeOff
	if on {
		d.Record.Ultracode = gear.UltracodeOn
	}
}
