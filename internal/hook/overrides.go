package hook

import (
	"cmp"
	"fmt"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/host/effort"
	"marchas/internal/sys/text"
)

const sessionMark = " (session)"

// overridable returns the active agent's definition, or says why there is none to override.
func (c *call) overridable(what, own string) (agent.Definition, bool) {
	d, ok := c.roster().Find(c.rec.Agent)
	if c.rec.Agent == "" {
		c.out.Say(fmt.Sprintf("No agent is active, so the %s is the session's own: %s. Choose an agent first, with /agent NAME.", what, cmp.Or(text.Line(own), "not seen yet")))
	} else if !ok {
		c.out.Say("Nothing changed: the file of agent " + c.rec.Agent + " is gone or broken.")
	}
	return d, ok
}

// overrideModel answers /agent model.
func (c *call) overrideModel(ref string) {
	d, ok := c.overridable("model", c.ownModel())
	if !ok || ref != "" && !c.mayChoose("changes an agent's model") {
		return
	}
	o := c.rec.OverrideOf(d)
	if strings.EqualFold(ref, "reset") {
		o.Model = ""
	} else if ref != "" {
		if _, err := c.models().Resolve(ref); err != nil {
			c.out.Say(text.Line(fmt.Sprintf("Nothing changed: %v.", err)))
			return
		}
		o.Model = ref
	}
	c.override(d, o)
	c.out.Say(text.Line("Active agent: " + d.Name + " · model " + c.effectiveModel() + origin(o.Model != "", c.rec.Active.Model != "")))
}

// overrideThinking answers /agent thinking.
func (c *call) overrideThinking(word string) {
	d, ok := c.overridable("level", string(c.rec.Baseline))
	if !ok || word != "" && !c.mayChoose("changes an agent's level") {
		return
	}
	o := c.rec.OverrideOf(d)
	if chosen, known := effort.Parse(word); known || strings.EqualFold(word, "reset") {
		o.Effort = chosen
	} else if word != "" {
		c.out.Say(fmt.Sprintf("Nothing changed: %q is no level. Write %s.", text.Cut(word, 40), text.Or(append(effort.Names(), "reset"))))
		return
	}
	c.override(d, o)
	thinking := string(cmp.Or(c.rec.Active.Effort, c.rec.Baseline, "not seen yet"))
	c.out.Say(text.Line("Active agent: " + d.Name + " · thinking " + thinking + origin(o.Effort != "", c.rec.Active.Effort != "")))
	if request := c.request(); request.Agent != "" && c.gear().Effort(request) != request.Agent {
		c.out.Say("Effort: " + c.gear().Explain(request) + ".")
	}
}

func (c *call) override(d agent.Definition, o agent.Override) {
	c.rec.SetOverride(d, o)
	if err := c.rec.Apply(d, c.models()); err != nil {
		c.notifyOnce(modelCaveat(d, err))
	}
}

func origin(overridden, agentHasOne bool) string {
	switch {
	case overridden:
		return sessionMark
	case agentHasOne:
		return ", from its file"
	}
	return ", as in the plain session"
}
