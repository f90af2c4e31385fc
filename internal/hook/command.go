package hook

import (
	"strings"
	"unicode"

	"marchas/internal/hook/event"
	"marchas/internal/host/tool"
)

const notRewritten = "Effort and model are not being rewritten: this Claude Code runs no plugin modules. Postures, agent prompts and guards still apply."

// command is a slash command, without its slash.
type command struct{ name, args string }

// commandOf is the command that an event carries. Where Claude Code runs no modules, one arrives as a prompt.
func commandOf(ev *event.Event) command {
	switch ev.Name {
	case event.Command:
		return command{strings.ToLower(strings.Trim(ev.Text("command"), "/ ")), strings.TrimSpace(ev.Text("args"))}
	case event.UserPromptSubmit:
		// Where an adapter runs, it takes the person's plain spelling; such a prompt is someone else's text.
		if prompt := ev.Text("prompt"); !ev.HasAdapter() || ev.Host == event.Claude && strings.HasPrefix(prompt, "/marchas:") {
			return ourCommand(prompt)
		}
	}
	return command{}
}

// schedulesOurCommand reports whether a call would have the host type one of our commands later,
// which not every Claude Code tells apart from the person's typing.
func schedulesOurCommand(call tool.Call) bool {
	return (call.Name == "CronCreate" || call.Name == "ScheduleWakeup") && ourCommand(call.Arg("prompt")).name != ""
}

// ourCommand reads a prompt that is one of marchas's commands, in either spelling.
func ourCommand(prompt string) command {
	line, slashed := strings.CutPrefix(strings.TrimSpace(prompt), "/")
	name, args := firstWord(line)
	name = strings.TrimPrefix(strings.ToLower(name), "marchas:")
	if slashed && (name == "marcha" || name == "agent" || name == "agents" || name == "hwip-auto") {
		return command{name, args}
	}
	return command{}
}

func firstWord(line string) (word, rest string) {
	if at := strings.IndexFunc(line, unicode.IsSpace); at >= 0 {
		return line[:at], strings.TrimSpace(line[at:])
	}
	return line, ""
}

func (c *call) runCommand() {
	switch c.command.name {
	case "marcha":
		c.noteSelection()
		c.marcha(c.command.args)
	case "agent":
		c.noteSelection()
		c.agentCommand(c.command.args)
	case "agents":
		c.agentCommand("list")
	case "effort":
		c.hostEffort(c.command.args)
		return
	case "model":
		c.hostModel()
		return
	default:
		return
	}
	c.reportConfig()
	if c.ev.Name != event.Command && !c.ev.HasAdapter() && c.ev.Host == event.Claude {
		c.out.Say(notRewritten)
	}
}

// mayChoose refuses a shift or a switch that is not the person's.
func (c *call) mayChoose(what string) bool {
	if !c.ev.ByPerson() {
		c.out.Say("Nothing changed: only the person " + what + ".")
	}
	return c.ev.ByPerson()
}
