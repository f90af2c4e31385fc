package hook

import (
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/host/tool"
	"marchas/internal/sys/paths"
)

// bundledPlanner is the bundled planner as Claude Code names it when it runs it as a subagent.
const bundledPlanner = "marchas:planner"

// guard holds a tool call to every role that binds its caller.
func (c *call) guard() {
	if c.rec.Orphan {
		c.findConversation()
	}
	if c.rec.Blocked != "" {
		c.out.Rule(tool.Refuse("No tool runs in this session: " + c.rec.Blocked + ". The person must choose an agent again, with /agent NAME or /agent off."))
		return
	}
	call, own := c.ev.Call(), c.callersOwnRoles()
	if schedulesOurCommand(call) {
		c.out.Rule(tool.Refuse("Only the person gives marchas's commands, so one can't be scheduled."))
	}
	roles := own
	if role := c.rec.Role(); role.Restricts() && !slices.ContainsFunc(own, role.Same) {
		roles = append([]agent.Role{role}, own...)
	}
	if len(roles) > 0 && (call.Name == "" || call.Job == tool.Shell && call.Command == "") {
		c.out.Rule(tool.Refuse("Agent " + roles[0].Name + " is restricted, and this call can't be read, so it is refused."))
	}
	for _, role := range roles {
		c.holdTo(role, call)
	}
	if call.Job == tool.Delegate && c.out.Ruling.Decision != tool.Deny {
		c.rec.Subagents.Expect(own, c.now)
	}
}

func (c *call) holdTo(role agent.Role, call tool.Call) {
	if role.ReadOnly {
		c.holdReadOnly(role, call)
	}
	if len(role.Limits) == 0 || c.out.Ruling.Decision == tool.Deny {
		return
	}
	if call.Job == tool.Shell && drivesMarchas(call.Command) {
		c.out.Rule(tool.Refuse("Agent " + role.Name + " may not drive marchas-hook. Only the person can switch agents, with /agent."))
	}
	place := agent.Place{Root: call.Cwd, Home: paths.Home()}
	if call.Path != "" {
		place.Root = rootOf(c.ev.Cwd)
	}
	ruling := role.Permit(call, place)
	if ruling.Decision == tool.Ask && !c.ev.CanAsk() {
		ruling = tool.Refuse(ruling.Reason + " Nobody can be asked here.")
	}
	c.out.Rule(ruling)
}

// callersOwnRoles are those that bind the caller whichever agent is active: a subagent's from its start,
// and that of the agent which Claude Code itself runs as.
func (c *call) callersOwnRoles() []agent.Role {
	if c.ev.AgentID != "" {
		if _, known := c.rec.Subagents.Roles(c.ev.AgentID); !known {
			c.takeOver() // its call may have overtaken the new session's start
			c.startSubagent()
		}
		roles, _ := c.rec.Subagents.Roles(c.ev.AgentID)
		return roles
	}
	if name := c.ev.Text("agent_type"); name != "" && name != c.rec.RunsAs.Name {
		c.rec.RunsAs = c.definedRole(name)
	}
	if c.rec.RunsAs.ReadOnly {
		return []agent.Role{c.rec.RunsAs}
	}
	return nil
}

// definedRole is the role of one of Claude Code's own agent types. The host enforces its list of tools.
func (c *call) definedRole(name string) agent.Role {
	role := agent.Role{Name: name, ReadOnly: name == bundledPlanner}
	if name == "" || role.ReadOnly {
		return role
	}
	// The host finds a type by its name alone, so an alias such as "plan" must not capture its own Plan.
	if d, ok := c.roster().Find(name); ok && d.ReadOnly && (strings.EqualFold(d.Name, name) || strings.EqualFold(d.Stem, name)) {
		role.ReadOnly, role.Limits = true, d.Role().Limits
	}
	return role
}

func (c *call) startSubagent() {
	if c.ev.AgentID != "" {
		c.rec.Subagents.Start(c.ev.AgentID, []agent.Role{c.rec.Role(), c.rec.RunsAs, c.definedRole(c.ev.Text("agent_type"))}, c.now)
	}
}

func (c *call) stopSubagent() { c.rec.Subagents.Stop(c.ev.AgentID) }

// listTools says which of the host's tools to offer to the model, or why one that it called is missing.
func (c *call) listTools() {
	role := c.rec.Role()
	hide := func(name string) bool {
		call := c.ev.Tool(name)
		return role.Shuts(call) || role.ReadOnly && (call.Job.ChangesFiles() || call.Job == tool.PowerShell || call.Job == tool.Delegate && call.Unguarded)
	}
	if missing := c.ev.Text("missing"); missing != "" {
		if hide(missing) {
			c.holdTo(role, c.ev.Tool(missing))
			c.out.Set("reason", c.out.Ruling.Reason)
		}
		return
	}
	add := func(name string) bool { return role.Lists(c.ev.Tool(name)) }
	all := c.ev.List("tools")
	offered := slices.DeleteFunc(slices.Clone(all), hide)
	if c.ev.Get("active").Exists() {
		offered = c.rec.ToolChanges.Arrange(all, c.ev.List("active"), hide, add)
	}
	c.out.Set("tools", append([]string{}, offered...))
}
