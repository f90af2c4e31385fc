package agenthook

import (
	"fmt"
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/view"
	"marchas/internal/sys/text"
)

func roster(d *decision.Decision) agent.Roster { return d.Facts.Agents().Agents }

// activate makes def the active agent. The error says why its model can't be used.
func activate(d *decision.Decision, def agent.Definition) error {
	// Without an adapter, only a session's start is known to have no messages yet.
	wouldKnow := d.Event.FromAdapter || d.Event.Conversation.Source == event.Startup
	isEmpty := wouldKnow && !d.Event.Conversation.Underway
	err := d.Record.Switch(def, gearhook.Models(d), isEmpty)
	d.Record.Touch(d.Now)
	KeepPrompt(d, promptOf(def))
	return err
}

// Begin gives a new session the agent that the environment names, or else the config.
func Begin(d *decision.Decision) {
	conversation, name := d.Event.Conversation, d.Event.Env.Agent
	switch {
	case conversation.Source == event.Cleared:
		d.Record.StartedAs = name // so that a later resume does not apply it either
		startAsDefault(d)
	case conversation.StartAgent != "":
	case name != "":
		startAs(d, name, event.AgentVariable)
	default:
		startAsDefault(d)
	}
}

func startAsDefault(d *decision.Decision) {
	switch user := d.Facts.Settings().User; {
	case user.DefaultAgentLost != nil:
		block(d, "default_agent can't be read ("+user.DefaultAgentLost.String()+")")
	case user.DefaultAgent != "":
		startAs(d, user.DefaultAgent, "default_agent")
	}
}

// block stops every tool until the person chooses an agent.
func block(d *decision.Decision, why string) {
	d.Record.Leave()
	d.Record.Blocked = why
	d.ToUserOnce(BlockedNotice(d))
}

// Start reads the agent files at the start of a session, if anything needs them.
func Start(d *decision.Decision) {
	conversation, variable := d.Event.Conversation, d.Event.Env.Agent
	carriesOn := conversation.Source == event.Resumed || conversation.Source == event.Forked
	switch {
	case conversation.StartAgent != "":
		startAs(d, conversation.StartAgent, "--agent")
	case carriesOn && variable != "" && variable != d.Record.StartedAs:
		startAs(d, variable, event.AgentVariable)
	default:
		Reread(d)
	}
	if d.Record.Blocked != "" {
		// An adapter's first event may have told it already, but a resumed session has a new screen.
		if isNews := d.NoteTold(BlockedNotice(d)); isNews || conversation.Source != event.Startup {
			d.Answer.ToUser(BlockedNotice(d))
		}
	}
	d.Record.RunsAs = hostAgentRole(d, d.Event.AgentType)
	SelectModel(d)
}

// StartAgain applies an --agent flag that the session's start could not store.
func StartAgain(d *decision.Decision) {
	if name := d.Event.Conversation.UnsavedAgent; name != "" {
		startAs(d, name, "--agent")
	}
}

// startAs starts the session with the agent that a flag, a variable or a setting names.
func startAs(d *decision.Decision, name, where string) {
	if where == event.AgentVariable {
		d.Record.StartedAs = name
	}
	def, ok := roster(d).Find(strings.TrimSpace(name))
	if !ok {
		why := fmt.Sprintf("%s names the unknown agent %q (the nearest is %s)", where, text.Cut(name, 60), text.Line(roster(d).Nearest(name)))
		if fault, _ := d.Facts.Agents().Broken(strings.TrimSpace(name)); fault != nil {
			why = fmt.Sprintf("%s names an agent whose file is broken (%s)", where, fault)
			d.NoteTold(notLoaded(fault))
		}
		block(d, why)
		ReportFiles(d)
		return
	}
	modelErr := activate(d, def)
	for _, caveat := range caveats(d, def, modelErr) {
		d.Answer.ToUser(caveat)
	}
}

// BlockedNotice tells the person why no tool runs, and the way out.
func BlockedNotice(d *decision.Decision) string {
	return "No tool runs in this session: " + d.Record.Blocked + ". Choose an agent with /agent NAME, or none with /agent off."
}

// Reread takes up an edit of the active agent's file. If the file is gone or broken, its last reading stands.
func Reread(d *decision.Decision) {
	record := &d.Record
	if record.Agent == "" {
		return
	}
	def, ok := roster(d).Find(record.Agent)
	if !ok || !record.Is(def) {
		d.ToUserOnce("The file of agent " + record.Agent + " is gone or broken, so its last settings hold until you switch.")
		return
	}
	role, override := record.Role(), record.Overrides[strings.ToLower(def.Name)]
	apply(d, def)
	if record.OverrideOf(def).Model == "" && override.Model != "" {
		d.Answer.ToUser("The model in the file of agent " + def.Name + " has changed, so the file wins over this session's override.")
	}
	if role.Restricts() && !role.Same(record.Role()) {
		d.Answer.ToUser(fmt.Sprintf("The restrictions of agent %s have changed, since %s was edited. It now has: %s.", def.Name, def.File, roleOf(def)))
	}
	KeepPrompt(d, promptOf(def))
}

// apply takes the present settings of the agent that is active already.
func apply(d *decision.Decision, def agent.Definition) {
	if err := d.Record.Apply(def, gearhook.Models(d)); err != nil {
		d.ToUserOnce(modelCaveat(def, err))
	}
}

// caveats lists what of def does not apply as its file says. The caller tells the person, so no notice repeats them.
func caveats(d *decision.Decision, def agent.Definition, modelErr error) []string {
	caveats := slices.Clone(def.Caveats)
	if def.ReadOnly && lostSettingsNotice(d) != "" {
		caveats = append(caveats, lostSettingsNotice(d))
	}
	if modelErr != nil {
		caveats = append(caveats, modelCaveat(def, modelErr))
	}
	for _, restriction := range def.Unenforced {
		caveats = append(caveats, "Not enforced: "+text.Line(restriction))
	}
	caveats = append(caveats, startCaveats(d, promptOf(def))...)
	for _, caveat := range caveats {
		d.NoteTold(caveat)
	}
	return caveats
}

func modelCaveat(def agent.Definition, err error) string {
	return text.Line(fmt.Sprintf("Agent %s runs on the session's model, since %v.", def.Name, err))
}

// ReportFiles tells the person, once, of the broken agent files and the dropped shortcuts.
func ReportFiles(d *decision.Decision) {
	for _, line := range fileReport(d) {
		d.ToUserOnce(line)
	}
}

func notLoaded(problem fmt.Stringer) string { return "Not loaded: " + problem.String() }

func fileReport(d *decision.Decision) []string {
	const mostNamed = 5
	var lines []string
	broken := d.Facts.Agents().Errors
	for _, problem := range broken[:min(len(broken), mostNamed)] {
		lines = append(lines, notLoaded(problem))
	}
	if more := len(broken) - mostNamed; more > 0 {
		lines = append(lines, fmt.Sprintf("…and %d more; marchas-hook agents lists them.", more))
	}
	_, dropped := view.Shortcuts(d)
	return append(lines, dropped[:min(len(dropped), mostNamed)]...)
}
