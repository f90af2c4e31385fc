package agenthook

import (
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/guard/readonly"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/readonlyhook"
	"marchas/internal/host/tool"
	"marchas/internal/shell"
	"marchas/internal/sys/text"
)

// bundledPlanner is the bundled planner as Claude Code names it when it runs it as a subagent.
const bundledPlanner = "marchas:planner"

// Guard holds a tool call to every role that binds its caller.
func Guard(d *decision.Decision, call tool.Call) {
	if d.Record.Blocked != "" {
		d.Answer.Refuse("No tool runs in this session: " + d.Record.Blocked + ". The person must choose an agent again, with /agent NAME or /agent off.")
		return
	}
	if schedulesOurCommand(call) {
		d.Answer.Refuse("Only the person gives marchas's commands, so one can't be scheduled.")
	}
	own := callersOwnRoles(d)
	roles := own
	if active := d.Record.Role(); active.Restricts() && !slices.ContainsFunc(own, active.Same) {
		roles = append([]agent.Role{active}, own...)
	}
	unreadable := call.Name == "" || (call.Job == tool.Shell && call.Command == "")
	if len(roles) > 0 && unreadable {
		d.Answer.Refuse("Agent " + roles[0].Name + " is restricted, and this call can't be read, so it is refused.")
	}
	for _, role := range roles {
		enforce(d, role, call)
	}
	if call.Job == tool.Delegate && !call.Unguarded {
		refuseBrokenSubagent(d, call.Arg("subagent_type"))
	}
	if call.Job == tool.Delegate && !d.Answer.Refused() {
		d.Record.Subagents.Expect(own, d.Now)
	}
}

func enforce(d *decision.Decision, role agent.Role, call tool.Call) {
	isHostsOwnFile := writesHostsOwnFile(d, call)
	if isHostsOwnFile {
		role = role.PathRules()
	}
	if role.ReadOnly {
		holdReadOnly(d, role, call, isHostsOwnFile)
	}
	if len(role.Limits) == 0 || d.Answer.Refused() {
		return
	}
	if call.Job == tool.Shell && drivesMarchas(call.Command) {
		d.Answer.Refuse("Agent " + role.Name + " may not drive marchas-hook. Only the person can switch agents, with /agent.")
	}
	ruling := role.Permit(call, placeOf(d))
	if ruling.Decision == tool.Ask && !d.Event.CanAsk() {
		ruling = tool.Refuse(ruling.Reason + " Nobody can be asked here.")
	}
	d.Answer.Rule(ruling)
}

// holdReadOnly applies the read-only rule, if all of its settings could be read.
func holdReadOnly(d *decision.Decision, role agent.Role, call tool.Call, isHostsOwnFile bool) {
	if refusal := d.Facts.ReadOnly().Refusal(); refusal != "" {
		d.Answer.Refuse("Agent " + role.Name + " is stopped: " + refusal + ". Tell the person.")
		d.ToUserOnce(lostSettingsNotice(d))
		return
	}
	if isHostsOwnFile || role.MayEdit(call, placeOf(d)) {
		call.Job = tool.Read // so that only a denial of the tool in the settings refuses it
	} else if paths := role.EditablePaths(); len(paths) > 0 && call.Job.ChangesFiles() {
		d.Answer.Refuse("Agent " + role.Name + " may change only these files: " + text.Line(strings.Join(paths, ", ")) + ". Only the person can switch agents, with /agent.")
		return
	}
	readonlyhook.Judge(d, role, call)
}

// lostSettingsNotice tells the person why a read-only agent can do nothing, or is "".
func lostSettingsNotice(d *decision.Decision) string {
	if lost := d.Facts.ReadOnly().Lost; lost != nil {
		return "A read-only agent runs no tool until you mend this, since it may hide a restriction: " + lost.String()
	}
	return ""
}

func placeOf(d *decision.Decision) agent.Place {
	policy := readonly.Policy{Dir: d.Event.Cwd, Shell: d.Event.Env.LoginShell}
	return agent.Place{
		Root: d.Facts.Root(), Home: d.Facts.Home, SearchesInShell: d.Event.Host.SearchesInShell,
		OnlyReads: func(line string) bool { return readonly.Judge(line, policy).Class == readonly.Reads },
	}
}

// refuseBrokenSubagent keeps the host from running, as a writer, a file that was meant to be read-only.
func refuseBrokenSubagent(d *decision.Decision, name string) {
	if def, found := roster(d).Find(name); name == "" || (found && def.ReadOnly) {
		return
	}
	if fault, meantReadOnly := d.Facts.Agents().Broken(name); meantReadOnly {
		d.Answer.Refuse("That agent can't be held to read-only until the person mends " + fault.String())
	}
}

// schedulesOurCommand reports whether a call would have the host type one of our commands later,
// which not every Claude Code tells apart from the person's typing.
func schedulesOurCommand(call tool.Call) bool {
	if call.Name != "CronCreate" && call.Name != "ScheduleWakeup" {
		return false
	}
	_, ours := event.ParseSlash(call.Arg("prompt"))
	return ours
}

// drivesMarchas reports whether a line runs marchas-hook for more than a look.
func drivesMarchas(line string) bool {
	if !strings.Contains(line, "marchas") {
		return false
	}
	script, err := shell.Parse(line)
	return err != nil || slices.ContainsFunc(script.Commands, func(command *shell.Command) bool {
		return command.Name() == "marchas-hook" && readonly.Judge(command.String(), readonly.Policy{}).Class != readonly.Reads
	})
}

// callersOwnRoles are those that bind the caller whichever agent is active: a subagent's from its start,
// and that of the agent which the host itself runs as.
func callersOwnRoles(d *decision.Decision) []agent.Role {
	if d.Event.InSubagent() {
		roles, _ := d.Record.Subagents.Roles(d.Event.AgentID)
		return roles
	}
	if name := d.Event.AgentType; name != "" && name != d.Record.RunsAs.Name {
		d.Record.RunsAs = hostAgentRole(d, name)
	}
	if d.Record.RunsAs.ReadOnly {
		return []agent.Role{d.Record.RunsAs}
	}
	return nil
}

// hostAgentRole is the role of one of the host's own agent types. The host enforces its list of tools.
func hostAgentRole(d *decision.Decision, name string) agent.Role {
	role := agent.Role{Name: name, ReadOnly: name == bundledPlanner}
	if name == "" || role.ReadOnly {
		return role
	}
	if def, found := hostAgent(d, name); found && def.ReadOnly {
		role.ReadOnly, role.Limits = true, def.Role().Limits
	}
	return role
}

// hostAgent finds a type as the host does, by its name alone: an alias such as "plan" must not capture its own Plan.
func hostAgent(d *decision.Decision, name string) (def agent.Definition, found bool) {
	if name == "" {
		return def, false
	}
	def, found = roster(d).Find(name)
	byItsName := strings.EqualFold(def.Name, name) || (def.Source != agent.Plugin && strings.EqualFold(def.Stem, name))
	return def, found && byItsName
}

// StartSubagent binds a subagent to the roles in force, which then hold after a switch too.
func StartSubagent(d *decision.Decision) {
	if d.Event.InSubagent() {
		roles := []agent.Role{d.Record.Role(), d.Record.RunsAs, hostAgentRole(d, d.Event.AgentType)}
		d.Record.Subagents.Start(d.Event.AgentID, roles, d.Now)
		if def, found := hostAgent(d, d.Event.AgentType); found && def.Model != "" {
			d.Record.Subagents.NoteOwnModel(d.Event.AgentID)
		}
	}
}
