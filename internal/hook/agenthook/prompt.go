package agenthook

import (
	"cmp"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
)

const readOnlyNote = "You are read-only: you can't edit or write files, and only shell commands that change nothing will run."

// Instruction is what the model is to be told of its agent in a message, or "" if there is no agent.
func Instruction(d *decision.Decision) string {
	record := &d.Record
	if record.Agent == "" {
		return ""
	}
	lines := []string{"The person has made you the agent " + record.Agent + ". This replaces any earlier agent's instructions and limits."}
	if paths := record.Role().EditablePaths(); len(paths) > 0 {
		lines = append(lines, "You may edit only these files: "+strings.Join(paths, ", ")+". Only shell commands that change nothing will run.")
	} else if record.Active.ReadOnly {
		lines = append(lines, readOnlyNote)
	}
	for _, limits := range record.Active.Limits {
		if limits.Allowlist {
			lines = append(lines, "Use only these tools: "+cmp.Or(strings.Join(limits.Allow, ", "), "none")+".")
		}
	}
	if record.Role().SearchesByShell(d.Event.Host.SearchesInShell) {
		lines = append(lines, agent.SearchNote)
	}
	if prompt := activePrompt(d).Prompt; prompt != "" && SystemPrompt(d).Prompt == "" {
		lines = append(lines, "", prompt)
	}
	if plan := planReminder(d); plan != "" {
		lines = append(lines, "", plan)
	}
	return strings.Join(lines, "\n")
}

// SystemPrompt is the part of the active agent that the adapter puts in the system prompt.
// Where the host keeps its first, an agent speaks in a message instead,
// unless the conversation began with it and it replaces the prompt.
func SystemPrompt(d *decision.Decision) session.AgentPrompt {
	isLive := d.Event.Host.LiveSystemPrompt
	shapesStart := isLive || d.Record.Active.Opened
	if d.Record.Agent == "" || !d.Event.HasAdapter || !shapesStart {
		return session.AgentPrompt{}
	}
	prompt := allowed(d, activePrompt(d))
	if !isLive && !prompt.Replace {
		prompt.Prompt = ""
	}
	return prompt
}

// activePrompt is the active agent's: as stored, or from the files if that is gone.
func activePrompt(d *decision.Decision) session.AgentPrompt {
	if d.AgentPrompt == nil {
		stored, _ := d.Facts.AgentPrompt(d.Session())
		d.AgentPrompt = &stored
	}
	if d.AgentPrompt.Agent != d.Record.Agent {
		if def, ok := roster(d).Find(d.Record.Agent); ok {
			KeepPrompt(d, promptOf(def))
		}
	}
	return *d.AgentPrompt
}

// KeepPrompt makes prompt the session's. It can be made again from the agent files, so a failure to store it costs only time.
func KeepPrompt(d *decision.Decision, prompt session.AgentPrompt) {
	d.AgentPrompt = &prompt
	d.Then(func(*event.Answer) {
		file := d.Session().AgentPrompt()
		if stored, err := file.Load(); err == nil && stored == prompt {
			return
		}
		if file.Save(prompt) != nil {
			_ = file.Save(prompt) // the first try has set a damaged one aside
		}
	})
}

func promptOf(def agent.Definition) session.AgentPrompt {
	return session.AgentPrompt{
		Agent: def.Name, Prompt: def.Prompt,
		Replace: def.ReplacePrompt && def.Prompt != "", HideContext: def.HideContext, HideSkills: def.HideSkills,
	}
}
