package hook

import (
	"os"

	"marchas/internal/agent"
	"marchas/internal/guard/readonly"
	"marchas/internal/guard/sandbox"
	"marchas/internal/hook/event"
	"marchas/internal/host"
	"marchas/internal/host/tool"
)

// confinement is how the kernel holds a shell command. A later one is stricter.
type confinement int

const (
	unconfined    confinement = iota
	confinedIfAny             // where the kernel and the host allow
	confined                  // or else refused
	closed                    // with no network, signals or sockets, or else refused
)

// holdReadOnly holds a call to the first barrier, and says how the second must hold it.
func (c *call) holdReadOnly(role agent.Role, call tool.Call) {
	settings := c.readOnlySettings()
	verdict := judgeReadOnly(role, call, settings, c.ev.Host)
	switch {
	case verdict.Class == readonly.Unknown && !verdict.Unreadable && settings.Unknown == "sandbox" && settings.Sandbox != "off":
		c.confinement = closed
	case verdict.Class != readonly.Reads:
		c.out.Rule(tool.Refuse(verdict.Refusal(role.Name)))
	case call.Job != tool.Shell:
	case settings.Sandbox == "require":
		c.confinement = max(c.confinement, confined)
	case settings.Sandbox == "auto":
		c.confinement = max(c.confinement, confinedIfAny)
	}
}

// confine arranges for a shell command that may run to do so under the kernel barrier.
func (c *call) confine() {
	if c.out.Ruling.Decision == tool.Deny || host.JobOf(c.ev.Text("tool_name")) != tool.Shell {
		return
	}
	command := c.ev.Call().Command
	if c.confinement == unconfined {
		if c.ev.Host == event.Claude {
			sandbox.ExpectUnrestricted(c.caller(), command)
		}
		return
	}
	err := c.barrierObstacle(c.confinement == closed)
	if err == nil {
		err = c.wrap(command, c.confinement == closed)
	}
	c.debugf("kernel barrier: %v", err == nil)
	if err != nil && c.confinement > confinedIfAny {
		c.out.Rule(tool.Refuse("This read-only agent may run that command only under the kernel barrier, and " + err.Error() +
			". The person can switch agents with /agent."))
	}
}

func (c *call) wrap(command string, closed bool) error {
	if c.ev.Host == event.Claude {
		switch {
		case sandbox.IsPrefix(os.Getenv("CLAUDE_CODE_SHELL_PREFIX")):
			return sandbox.Expect(c.caller(), command, closed)
		case c.ev.HasAdapter() || os.Getenv("CLAUDECODE") != "":
			return errNoPrefix
		}
		return nil // an event typed by hand runs nothing
	}
	binary, err := os.Executable()
	if err == nil {
		c.out.Rewrite = sandbox.Wrap(binary, command, closed)
	}
	return err
}

type obstacle string

func (o obstacle) Error() string { return string(o) }

const (
	errNoModules obstacle = "this Claude Code runs no plugin modules, which the barrier needs"
	errNoPrefix  obstacle = "Claude Code's shell prefix is not marchas's just now"
)

func (c *call) barrierObstacle(closed bool) error {
	if c.ev.HooksOnly() {
		return errNoModules
	}
	return sandbox.Support().Check(closed)
}

// barriers says which barriers hold a read-only agent here.
func (c *call) barriers() string {
	const first = "Read-only: the command guard is on, "
	settings := c.readOnlySettings()
	err := c.barrierObstacle(false)
	switch {
	case settings.Sandbox == "off":
		return first + `and the kernel barrier is off (sandbox = "off").`
	case err == nil:
		return first + "and so is the kernel barrier (Landlock)."
	case settings.Sandbox == "require":
		return first + `and no shell command will run: sandbox = "require", but ` + err.Error() + "."
	}
	return first + "and stands alone: " + err.Error() + "."
}

// shellPrefix is the program through which Claude Code must run its shell, or "" when nothing needs confining.
// It is set only then, since a prefix that fails takes every shell command with it.
func (c *call) shellPrefix() string {
	needed := c.rec.Active.ReadOnly || c.rec.RunsAs.ReadOnly || c.rec.Subagents.AnyRestricted()
	if !needed || c.ev.Host != event.Claude || c.readOnlySettings().Sandbox == "off" || c.barrierObstacle(false) != nil {
		return ""
	}
	path, err := sandbox.PrefixPath()
	c.debugf("shell prefix %s; error: %v", path, err)
	return path
}

func (c *call) caller() sandbox.Caller {
	return sandbox.Caller{Session: c.ev.SessionID, Agent: c.ev.AgentID}
}

// settleTickets says that the caller's announced commands which have not run were denied.
func (c *call) settleTickets() {
	if c.ev.Host == event.Claude {
		sandbox.Expire(c.caller())
	}
}
