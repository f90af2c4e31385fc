package hook

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/host"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

func (c *call) roster() agent.Roster { return c.catalog().Agents }

func (c *call) models() agent.Models {
	return agent.Models{Host: host.Named(string(c.ev.Host)), Current: c.ownModel(), Usable: c.ev.List("models"), Locked: c.ev.List("locked_models")}
}

// ownModel is the model that the person chose for the session, or "" if that is not known yet.
func (c *call) ownModel() string { return c.rec.UserModel.Own(cmp.Or(c.ev.Text("model"), c.rec.Model)) }

// effectiveModel names the model on which the next request will run.
func (c *call) effectiveModel() string {
	return cmp.Or(c.rec.Active.Model, c.ownModel(), "inherited")
}

// agentCommand answers /agent.
func (c *call) agentCommand(args string) {
	before := c.effectiveModel()
	word, rest := firstWord(args)
	switch word = strings.ToLower(word); {
	case args == "" && c.ev.Get("picker").Bool():
		c.rereadAgent()
		c.offerPicker()
	case args == "" || word == "list" && rest == "":
		c.rereadAgent()
		c.listAgents()
	case word == "model":
		c.rereadAgent()
		c.overrideModel(rest)
	case word == "thinking":
		c.rereadAgent()
		c.overrideThinking(rest)
	case !c.mayChoose("switches agents"):
	case word == "off" && rest == "":
		c.leave()
	case word == "next" && rest == "":
		next, _ := c.roster().After(c.rec.Agent)
		c.switchTo(next.Name)
	case word == "use" && rest != "": // for an agent that is named like one of the words above
		c.switchTo(rest)
	default:
		c.switchTo(args)
	}
	if after := c.effectiveModel(); !agent.SameModel(after, before) && !agent.SameModel(before, after) {
		c.sayUncached()
	}
	c.reportAgentFiles()
	c.selectModel()
	c.tellModel()
}

func (c *call) switchTo(name string) {
	d, ok := c.roster().Find(strings.Trim(name, `"'`))
	if !ok {
		c.out.Say(c.unknownAgent(name) + " Nothing changed.")
		return
	}
	wasOpened := c.systemPrompt()
	modelErr := c.activate(d)
	c.out.Say("Active agent: " + text.Line(d.Name) + " · model " + text.Line(c.effectiveModel()))
	if d.ReadOnly {
		c.out.Say(c.barriers())
	}
	for _, caveat := range c.caveats(d, modelErr) {
		c.out.Say(caveat)
	}
	c.sayLingering(wasOpened)
	if c.ev.Get("busy").Bool() {
		c.out.Say("Its limits on tools hold from now on; the rest follows by the next prompt.")
	}
}

func (c *call) unknownAgent(name string) string {
	return fmt.Sprintf("Unknown agent %q. Did you mean %s? /agents lists them all.", text.Cut(name, 60), text.Line(c.roster().Nearest(name)))
}

// activate makes d the active agent. The error says why its model can't be used.
func (c *call) activate(d agent.Definition) error {
	empty := !c.ev.Get("underway").Bool() && (c.ev.FromAdapter || c.ev.Text("source") == "startup")
	err := c.rec.Switch(d, c.models(), empty)
	c.rec.Touch(c.now)
	c.keepBrief(briefOf(d))
	return err
}

// startAs starts the session with the agent that a flag or a variable names.
func (c *call) startAs(name, where string) {
	if where == agentVariable {
		c.rec.StartedAs = name
	}
	d, ok := c.roster().Find(strings.TrimSpace(name))
	if !ok {
		c.rec.Leave()
		c.rec.Blocked = fmt.Sprintf("%s names the unknown agent %q (the nearest is %s)", where, text.Cut(name, 60), text.Line(c.roster().Nearest(name)))
		c.out.Notify(c.blockedNotice())
		c.reportAgentFiles()
		return
	}
	for _, caveat := range c.caveats(d, c.activate(d)) {
		c.out.Notify(caveat)
	}
}

func (c *call) blockedNotice() string {
	return "No tool runs in this session: " + c.rec.Blocked + ". Choose an agent with /agent NAME, or none with /agent off."
}

func (c *call) leave() {
	wasOpened := c.systemPrompt()
	c.rec.Leave()
	c.rec.Touch(c.now)
	c.out.Say("No active agent: the plain session · model " + text.Line(c.effectiveModel()))
	c.sayLingering(wasOpened)
}

// rereadAgent takes up an edit of the active agent's file. If the file is gone or broken, its last reading stands.
func (c *call) rereadAgent() {
	if c.rec.Agent == "" {
		return
	}
	d, ok := c.roster().Find(c.rec.Agent)
	if !ok || !c.rec.Is(d) {
		c.notifyOnce("The file of agent " + c.rec.Agent + " is gone or broken, so its last settings hold until you switch.")
		return
	}
	was, overridden := c.rec.Role(), c.rec.Overrides[strings.ToLower(d.Name)]
	if err := c.rec.Apply(d, c.models()); err != nil {
		c.notifyOnce(modelCaveat(d, err))
	}
	if c.rec.OverrideOf(d).Model == "" && overridden.Model != "" {
		c.out.Notify("The model in the file of agent " + d.Name + " has changed, so the file wins over this session's override.")
	}
	if was.Restricts() && !was.Same(c.rec.Role()) {
		c.out.Notify(fmt.Sprintf("The restrictions of agent %s have changed, since %s was edited. It now has: %s.", d.Name, d.File, roleOf(d)))
	}
	c.keepBrief(briefOf(d))
}

// caveats lists what of d does not apply as its file says.
func (c *call) caveats(d agent.Definition, modelErr error) []string {
	var caveats []string
	if modelErr != nil {
		caveats = append(caveats, modelCaveat(d, modelErr))
	}
	for _, restriction := range d.Unenforced {
		caveats = append(caveats, "Not enforced: "+text.Line(restriction))
	}
	if keys := startKeys(briefOf(d)); len(keys) > 0 && c.ev.Host == event.Claude && (!c.rec.Active.Opened || !c.ev.HasAdapter()) {
		caveats = append(caveats, fmt.Sprintf("Claude Code can't honour %s mid-conversation; that needs a session that starts with this agent (MARCHAS_AGENT=%s, or /clear and switch).",
			strings.Join(keys, " and "), text.Line(d.Name)))
	}
	return caveats
}

func modelCaveat(d agent.Definition, err error) string {
	return text.Line(fmt.Sprintf("Agent %s runs on the session's model, since %v.", d.Name, err))
}

// startKeys names the keys of a brief that shape the start of a request.
func startKeys(brief session.Brief) []string {
	var keys []string
	for i, set := range []bool{brief.Replace, brief.HideContext, brief.HideSkills} {
		if set {
			keys = append(keys, [...]string{"systemPromptMode: replace", "inheritProjectContext: false", "inheritSkills: false"}[i])
		}
	}
	return keys
}

// sayLingering says what Claude Code keeps of the agent with which the conversation began.
func (c *call) sayLingering(opened session.Brief) {
	if keys := startKeys(opened); len(keys) > 0 && c.ev.Host == event.Claude && !c.rec.Active.Opened && c.ev.Get("underway").Bool() {
		c.out.Say(fmt.Sprintf("Claude Code keeps the effect of %s's %s until /compact or /clear.", text.Line(opened.Agent), strings.Join(keys, " and ")))
	}
}

func (c *call) sayUncached() {
	const inexact = 1000
	tokens := c.ev.Get("context_tokens")
	switch n := tokens.Int(); {
	case c.ev.FromAdapter && !c.ev.Get("underway").Bool():
	case n >= inexact:
		c.out.Say(fmt.Sprintf("The model changes, so about %dk tokens will be sent uncached.", (n+inexact/2)/inexact))
	case n > 0:
		c.out.Say(fmt.Sprintf("The model changes, so about %d tokens will be sent uncached.", n))
	default:
		c.out.Say("The model changes, so all of the conversation's tokens will be sent uncached.")
	}
}

func (c *call) reportAgentFiles() { c.notifyOnce(c.agentFileReport()) }

// agentFileReport names the broken files and the dropped shortcuts.
func (c *call) agentFileReport() string {
	const mostNamed = 5
	var lines []string
	broken := c.catalog().Errors
	for _, problem := range broken[:min(len(broken), mostNamed)] {
		lines = append(lines, "Not loaded: "+problem.String())
	}
	if more := len(broken) - mostNamed; more > 0 {
		lines = append(lines, fmt.Sprintf("…and %d more; marchas-hook agents lists them.", more))
	}
	_, dropped := c.shortcuts()
	return strings.Join(slices.Concat(lines, dropped[:min(len(dropped), mostNamed)]), "\n")
}

func briefOf(d agent.Definition) session.Brief {
	return session.Brief{Agent: d.Name, Prompt: d.Prompt, Replace: d.ReplacePrompt && d.Prompt != "", HideContext: d.HideContext, HideSkills: d.HideSkills}
}

// keep saves a record that can be made again from the agent files, so a failure costs only time.
func keep[T any](file store.File[T], record T) {
	if stored, err := file.Load(); (err != nil || !reflect.DeepEqual(stored, record)) && file.Save(record) != nil {
		_ = file.Save(record) // the first try has set a damaged one aside
	}
}
