package hook

import (
	"os"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"marchas/internal/gear"
	"marchas/internal/guard/sandbox"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/hook/usage"
)

// start answers the start of a session, and the end of a compaction.
func (c *call) start() {
	source := c.ev.Text("source")
	if source == "compact" {
		c.restore()
		return
	}
	c.later(c.prune)
	c.findConversation()
	if source != "reload" {
		c.rec.Ultracode = gear.UltracodeOff
		c.rec.Subagents.StopAll()
	}
	if source == "clear" && c.ev.Host == event.Claude {
		c.rec.Ultracode = gear.UltracodeUnknown
	}
	if source != "startup" {
		if ended, ok := c.takeOver(); ok {
			c.tellEnded(ended.Agent, ended.Agent != "", "this is a new session")
			c.later(func() { _ = c.handover().Remove() }) // at worst the person is told twice
		}
	}
	if model := c.ev.Text("model"); c.rec.Model == "" {
		c.rec.Model = model
	}
	c.readAgents(source)
	c.reportConfig()
	if c.ev.FromAdapter {
		c.reportAgentFiles()
	}
	c.rec = c.stamped()
	if c.ev.HooksOnly() && (c.rec.EverShifted() || c.rec.Active.Model != "" || c.rec.Active.Effort != "") {
		c.out.Notify(notRewritten)
	}
	// An adapter may yet say what the conversation holds, so its sessions are told at the prompt.
	if !c.ev.HasAdapter() {
		c.tellModel()
	}
}

// loadConversation answers an adapter's news of a conversation that was resumed, forked or rewound.
func (c *call) loadConversation() {
	c.findConversation()
	if c.ev.Get("swapped").Bool() {
		c.rec.Ultracode = gear.UltracodeUnknown
	}
	c.rereadAgent()
	c.reportAgentFiles()
}

// findConversation brings the record into agreement with the conversation: what the model
// was told, and for a session without a past of its own, whose fork it is.
func (c *call) findConversation() {
	marks, known := c.marks()
	parents := []session.ID{c.parent()}
	for _, mark := range slices.Backward(marks) {
		parents = append(parents, mark.Session)
	}
	if c.rec.Orphan {
		c.inherit(parents)
	}
	if known {
		c.rec.Told, c.rec.Orphan = session.ToldBy(marks), false
		c.rec = c.stamped()
	}
	if c.ev.Name != event.UserPromptSubmit && c.ev.Name != event.PreToolUse {
		c.rec.ToolChanges.Rewound()
	}
}

// marks returns those in the conversation: from the adapter, or else, for an orphan, from the transcript.
func (c *call) marks() (marks []session.Mark, known bool) {
	if c.ev.Get("marks").Exists() {
		for _, spelled := range c.ev.List("marks") {
			if mark, ok := session.ParseMark(spelled); ok {
				marks = append(marks, mark)
			}
		}
		return marks, true
	}
	if !c.rec.Orphan || c.ev.HasAdapter() {
		return nil, false
	}
	marks, err := session.TranscriptMarks(c.ev.Text("transcript_path"))
	return marks, err == nil // a fork's transcript appears only after its first prompt
}

// parent is the session that the host names as this one's origin, or "".
func (c *call) parent() session.ID {
	if id := c.ev.Text("parent_session_id"); id != "" {
		return session.ID(id)
	}
	file, err := os.Open(c.ev.Text("parent_session_file"))
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	header := make([]byte, 4<<10)
	n, _ := file.Read(header)
	return session.ID(gjson.GetBytes(header[:n], "id").Str)
}

// inherit carries on from the first of parents that is known. A mark of the session's own means that it is no new fork.
func (c *call) inherit(parents []session.ID) {
	const expired = "the record of the session that this one was forked from has expired"
	for _, parent := range slices.Compact(parents) {
		if parent == c.id {
			return
		}
		if !parent.Valid() {
			continue
		}
		record, err := parent.Load()
		ended, noNote := parent.Expiry().Load()
		switch {
		case err == nil && record.Exists() && !record.Expired(c.now):
			c.debugf("a fork of %s", parent)
			c.rec = c.rec.ForkOf(record, c.now)
			if brief, err := parent.Brief().Load(); err == nil && brief.Agent == c.rec.Agent {
				c.keepBrief(brief)
			}
		case record.Exists():
			c.tellEnded(record.Agent, record.Restricted(), expired)
		case noNote == nil:
			c.tellEnded(ended.Agent, true, expired)
		case parent.Marked() && !c.rec.Chosen:
			c.rec.Blocked = recordLost
		default:
			continue
		}
		return
	}
}

func (c *call) prompt() {
	if c.rec.Orphan || c.ev.Get("marks").Exists() {
		c.findConversation()
	}
	c.reportConfig()
	switch {
	case c.rec.Blocked == "":
	case c.ev.Host == event.Claude && !c.ev.Attended() && c.rec.Blocked != recordLost:
		c.out.Say(c.blockedNotice()) // claude -p shows no notice, but it does show why a prompt was held back
		return
	case c.ev.Attended():
		c.out.Notify(c.blockedNotice())
	}
	c.selectModel()
	c.tellModel()
}

func (c *call) beforeCompaction() {
	if c.ev.AgentID == "" && (c.rec.EverShifted() || c.rec.Agent != "") {
		c.rec.Compacting = true
	}
}

// restore tells the model again what a compaction has taken.
func (c *call) restore() {
	if c.ev.AgentID != "" {
		return
	}
	marks, _ := c.marks()
	c.rec.Told, c.rec.Compacting, c.rec.Orphan = session.ToldBy(marks), false, false
	c.tellModel()
}

// end leaves word for the session that replaces this one in the same process.
func (c *call) end() {
	ended := session.Ended{At: c.now, Subagents: c.rec.Subagents.Restricted()}
	switch c.ev.Text("reason") {
	case "clear":
		if c.rec.Restricted() {
			ended.Agent = c.rec.Agent
		}
		if c.ev.Host == event.Claude {
			ended.UserModel = c.rec.UserModel
		}
	case "resume":
	default:
		return
	}
	if ended.Agent != "" || len(ended.Subagents) > 0 || ended.UserModel.Model != "" {
		c.later(func() { c.debugf("handover: %v", c.handover().Save(ended)) })
	}
}

// takeOver takes on what the session before this one in the process left, and reports whether it left anything.
func (c *call) takeOver() (session.Ended, bool) {
	ended, err := c.handover().Load()
	if err != nil || c.now.Sub(ended.At).Abs() > time.Hour { // an older one is of a process whose id was reused
		return session.Ended{}, false
	}
	for _, held := range ended.Subagents {
		c.rec.Subagents.Start(held.ID, held.Roles, c.now)
	}
	if ended.UserModel.Model != "" {
		c.rec.UserModel = ended.UserModel
	}
	return ended, true
}

func (c *call) handover() session.Note { return session.Handover(c.ev.HostPID(), c.ev.ProjectDir()) }

// readAgents reads the agent files at the start of a session, if anything needs them.
func (c *call) readAgents(source string) {
	flag, variable := c.ev.Text("start_agent"), strings.TrimSpace(os.Getenv(agentVariable))
	switch {
	case flag != "":
		c.startAs(flag, "--agent")
	case variable != "" && variable != c.rec.StartedAs && (source == "resume" || source == "fork"):
		c.startAs(variable, agentVariable)
	default:
		c.rereadAgent()
	}
	c.rec.RunsAs = c.definedRole(c.ev.Text("agent_type"))
	c.selectModel()
}

func (c *call) prune() {
	if session.Prune(c.now, c.id) {
		usage.Prune(c.now)
		sandbox.Prune()
	}
}
