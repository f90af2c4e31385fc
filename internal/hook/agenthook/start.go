package agenthook

import (
	"fmt"
	"strings"

	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/sys/text"
)

// Three keys of an agent's file shape the start of a request. These functions say how much of that a host allows.

// startKeys names those of the keys that are set, or is "".
func startKeys(prompt session.AgentPrompt) string {
	var keys []string
	if prompt.Replace {
		keys = append(keys, "systemPromptMode: replace")
	}
	if prompt.HideContext {
		keys = append(keys, "inheritProjectContext: false")
	}
	if prompt.HideSkills {
		keys = append(keys, "inheritSkills: false")
	}
	return strings.Join(keys, " and ")
}

// allowed is prompt without the keys that a managed host keeps from us.
func allowed(d *decision.Decision, prompt session.AgentPrompt) session.AgentPrompt {
	if d.Event.Managed {
		prompt.Replace = false
		prompt.HideContext = prompt.HideContext && !d.Facts.Policy().HasInstructions()
	}
	return prompt
}

// startCaveats says which of the keys have no effect, and why.
func startCaveats(d *decision.Decision, prompt session.AgentPrompt) (caveats []string) {
	if d.Event.AdapterMayCome {
		return nil // ReportStart says it, once that is known
	}
	title, possible := d.Event.Host.Title, allowed(d, prompt)
	if prompt.Replace && !possible.Replace {
		caveats = append(caveats, "A managed "+title+" keeps its own system prompt, so this agent's prompt is sent as a message instead of replacing it.")
	}
	if prompt.HideContext && !possible.HideContext {
		caveats = append(caveats, "CLAUDE.md is still sent: here inheritProjectContext: false would hide your organisation's instructions too.")
	}
	shapesStart := d.Event.Host.LiveSystemPrompt || (d.Record.Active.Opened && d.Event.HasAdapter)
	if keys := startKeys(possible); keys != "" && !shapesStart {
		caveats = append(caveats, fmt.Sprintf("%s can't honour %s mid-conversation; that needs a session that starts with this agent (%s=%s, or /clear and switch).",
			title, keys, event.AgentVariable, text.Line(prompt.Agent)))
	}
	return caveats
}

// ReportStart gives the caveats that the session's start could not.
func ReportStart(d *decision.Decision) {
	if d.Record.Agent != "" {
		for _, caveat := range startCaveats(d, activePrompt(d)) {
			d.ToUserOnce(caveat)
		}
	}
}

// lingeringNotice says what the host keeps of the agent with which the conversation began, or is "".
func lingeringNotice(d *decision.Decision, first session.AgentPrompt) string {
	keys := startKeys(first)
	startIsFixed := !d.Event.Host.LiveSystemPrompt && d.Event.Conversation.Underway
	if keys == "" || !startIsFixed || d.Record.Active.Opened {
		return ""
	}
	return fmt.Sprintf("%s keeps the effect of %s's %s until /compact or /clear.", d.Event.Host.Title, text.Line(first.Agent), keys)
}
