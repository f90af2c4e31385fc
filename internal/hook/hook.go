// Package hook answers one event. Start with [Handle].
//
// The session's record is loaded, the gear and the agent decide on a copy of it, and the copy is
// saved if it changed. Then the camp and the autonomous run have their say.
//
// # Failure
//
// Gears fail open: the request leaves as it was, and the person gets one notice. Guards fail closed:
// while a session has a marker, a tool call that can't be judged is refused.
package hook

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"marchas/internal/agent/agentfile"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/host"
	"marchas/internal/host/tool"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

// call is the handling of one event.
type call struct {
	ev  *event.Event
	out *event.Answer
	id  session.ID
	rec session.Record
	now time.Time
	// command is the slash command that the event carries, if any.
	command command

	// afterwards is the work on other files that follows once the record is saved.
	afterwards []func()
	// brief is the active agent's, once it has been read or made anew.
	brief *session.Brief
	// confinement is how the kernel must hold the shell command, if it runs.
	confinement confinement

	settings func() settings
	catalog  func() agentfile.Catalog
	log      io.Writer
}

// Handle answers an event. With MARCHAS_DEBUG set, it explains each decision on log.
func Handle(ev *event.Event, log io.Writer) (answer *event.Answer) {
	c := newCall(ev)
	if debug := os.Getenv("MARCHAS_DEBUG"); debug != "" && debug != "0" {
		c.log = log
	}
	defer func() {
		if cause := recover(); cause != nil {
			answer = c.crashed(cause)
		}
	}()
	if decide := c.decider(); decide != nil {
		c.transact(decide)
	}
	wasLive := c.command.name == "hwip-auto" && runLive(c)
	campPart(c)
	autoPart(c)
	if c.command.name == "hwip-auto" && !wasLive && runLive(c) {
		c.warnOfRun()
	}
	c.finish()
	return c.out
}

func newCall(ev *event.Event) *call {
	c := &call{ev: ev, out: &event.Answer{}, id: session.ID(ev.SessionID), now: clock.Now(), command: commandOf(ev)}
	c.settings = sync.OnceValue(func() settings { return loadSettings(ev.Cwd) })
	c.catalog = sync.OnceValue(func() agentfile.Catalog {
		return agentfile.Load(agentfile.Search{Host: host.Named(ev.Host), Cwd: ev.Cwd, Trusted: !ev.Get("untrusted").Bool()})
	})
	return c
}

// decider is what the gear and the agent do with the event, or nil if it does not concern the record.
func (c *call) decider() func() {
	if c.command.name != "" {
		return c.runCommand
	}
	switch c.ev.Name {
	case event.TurnStep:
		return c.step
	case event.PreToolUse:
		return c.guard
	case event.SessionStart:
		return c.start
	case event.SessionLoad:
		return c.loadConversation
	case event.SessionEnd:
		return c.end
	case event.UserPromptSubmit:
		return c.prompt
	case event.PreCompact:
		return c.beforeCompaction
	case event.SubagentStart:
		return c.startSubagent
	case event.SubagentStop:
		return c.stopSubagent
	case event.ToolList:
		return c.listTools
	case event.CommandOutput:
		return c.hostOutput
	case event.Attachment:
		return c.attachment
	case event.Autonomy:
		return c.warnOfRun
	case event.Refresh:
		return c.tellLong
	case event.Usage:
		return func() {}
	}
	return nil
}

// finish does what depends on the whole answer.
func (c *call) finish() {
	switch c.ev.Name {
	case event.PreToolUse:
		c.confine()
		c.debugf("%s: %s %s", c.ev.Text("tool_name"), [...]string{"pass", "allow", "ask", "deny"}[c.out.Ruling.Decision], c.out.Ruling.Reason)
	case event.Stop, event.StopFailure, event.SubagentStop, event.UserPromptSubmit, event.SessionEnd, event.Interrupt, event.TurnEnd:
		c.settleTickets()
	case event.Usage:
		c.countUsage()
	}
	c.show()
}

func (c *call) crashed(cause any) *event.Answer {
	answer := &event.Answer{}
	if c.ev.Name == event.PreToolUse && (c.id.Marked() || runLive(c)) {
		answer.Rule(tool.Refuse(fmt.Sprintf("marchas failed (%v), so this restricted session's call is refused.", cause)))
	} else {
		answer.Notify(fmt.Sprintf("marchas failed on %s (%v) and changed nothing.", c.ev.Name, cause))
	}
	return answer
}

func (c *call) later(work func()) { c.afterwards = append(c.afterwards, work) }

func (c *call) debugf(format string, args ...any) {
	if c.log != nil {
		_, _ = fmt.Fprintf(c.log, "marchas-hook: %s %s: %s\n", c.ev.Name, c.id, text.Line(fmt.Sprintf(format, args...)))
	}
}
