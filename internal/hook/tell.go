package hook

import (
	"cmp"
	"strings"

	"marchas/internal/gear"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
)

const (
	agentRevocation = "The agent instructions given earlier in this conversation no longer apply, and neither do that agent's limits on tools."
	readOnlyNote    = "You are read-only: you can't edit or write files, and only shell commands that change nothing will run."
)

// tellModel sends what the conversation lacks, so that the model's last instructions are those in force.
func (c *call) tellModel() {
	if c.rec.Compacting {
		c.rec.Told, c.rec.Compacting = session.Told{}, false
	}
	posture, instruction := c.posture(), c.agentInstruction()
	if !c.ev.FromAdapter && c.ev.HasAdapter() && tooLongForAHook(posture, instruction) {
		return // the adapter's Refresh follows
	}
	c.tell(session.GearMark, &c.rec.Told.Gear, posture, gear.Revocation)
	c.tell(session.AgentMark, &c.rec.Told.Agent, instruction, agentRevocation)
}

// tooLongForAHook reports whether a command hook might not get the instructions across.
// Claude Code cuts its context to a preview past 10,000 characters, which a run's notes share.
func tooLongForAHook(posture, instruction string) bool {
	const room = 4000
	return len(posture)+len(instruction) > room
}

// tellLong sends through the adapter what the command hook has left to it.
func (c *call) tellLong() {
	if c.ev.Get("tell").Bool() && tooLongForAHook(c.posture(), c.agentInstruction()) {
		c.tellModel()
	}
}

// tell sends message unless the conversation's last mark of that kind stands for it.
// An empty message revokes what is there, once.
func (c *call) tell(kind session.Kind, told *string, message, revocation string) {
	if c.command.name != "" && c.ev.Name != event.Command {
		return // a prompt that was a command is held back, and takes no context along
	}
	last, holds := session.ParseMark(*told)
	mark := session.Mark{Kind: kind, Session: c.id, Digest: session.Digest(message)}
	if message == "" {
		if !holds || last.Digest == session.Revoked {
			return
		}
		message, mark.Digest = revocation, session.Revoked
	}
	switch {
	case last == mark:
		return
	case last.Digest == mark.Digest: // a fork holds the text, and needs only a mark for its own forks
		c.out.Tell(mark.String())
	default:
		c.out.Tell(message + "\n" + mark.String())
	}
	c.debugf("told the model %s", mark)
	*told = mark.String()
}

func (c *call) posture() string {
	s := c.settings()
	if !c.rec.EverShifted() || s.gearsOff() != "" {
		return ""
	}
	g, _ := s.withPosture(c.gear())
	return g.Instruction()
}

func (c *call) agentInstruction() string {
	if c.rec.Agent == "" {
		return ""
	}
	lines := []string{"The person has made you the agent " + c.rec.Agent + ". This replaces any earlier agent's instructions and limits."}
	if c.rec.Active.ReadOnly {
		lines = append(lines, readOnlyNote)
	}
	for _, limits := range c.rec.Active.Limits {
		if limits.Allowlist {
			lines = append(lines, "Use only these tools: "+cmp.Or(strings.Join(limits.Allow, ", "), "none")+".")
		}
	}
	if prompt := c.agentBrief().Prompt; prompt != "" && c.systemPrompt().Prompt == "" {
		lines = append(lines, "", prompt)
	}
	return strings.Join(lines, "\n")
}

// systemPrompt is the part of the active agent that the adapter puts in the system prompt.
// pi builds that anew for each prompt. Claude Code keeps its first, so there an agent speaks in a message,
// unless the conversation began with it and it replaces the prompt.
func (c *call) systemPrompt() session.Brief {
	if c.rec.Agent == "" || !c.ev.HasAdapter() || c.ev.Host == event.Claude && !c.rec.Active.Opened {
		return session.Brief{}
	}
	brief := c.agentBrief()
	if c.ev.Host == event.Claude && !brief.Replace {
		brief.Prompt = ""
	}
	return brief
}

// agentBrief is the active agent's brief: as stored, or from the files if that is gone.
func (c *call) agentBrief() session.Brief {
	if c.brief == nil {
		brief, _ := c.id.Brief().Load()
		c.brief = &brief
	}
	if c.brief.Agent != c.rec.Agent {
		if d, ok := c.roster().Find(c.rec.Agent); ok {
			c.keepBrief(briefOf(d))
		}
	}
	return *c.brief
}

func (c *call) keepBrief(brief session.Brief) {
	c.brief = &brief
	c.later(func() { keep(c.id.Brief(), brief) })
}
