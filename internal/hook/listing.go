package hook

import (
	"cmp"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/sys/text"
)

// choice is one row of a picker or of a command's completions.
type choice struct {
	Value       string `json:"value"`
	Label       string `json:"label,omitempty"`
	Description string `json:"description,omitempty"`
}

func (c *call) listAgents() {
	rows := [][]string{{"  agent", "model", "thinking", "source", "role"}}
	for _, d := range c.roster() {
		o := c.rec.OverrideOf(d)
		rows = append(rows, []string{
			c.marked(d), setting(o.Model, d.Model), setting(string(o.Effort), string(d.Effort)), string(d.Source), roleOf(d),
		})
	}
	c.out.Say("Active agent: " + cmp.Or(text.Line(c.rec.Agent), "none") + "\n" + text.Columns(rows))
	if n := len(c.catalog().Warnings); n > 0 {
		c.out.Say(text.Count(n, "warning") + " on agent files: marchas-hook agents shows them.")
	}
	c.out.Notify(c.agentFileReport()) // a list always says what it lacks
}

func (c *call) marked(d agent.Definition) string {
	if c.rec.Is(d) {
		return "● " + text.Line(d.Name)
	}
	return "  " + text.Line(d.Name)
}

func setting(override, files string) string {
	if override != "" {
		return text.Line(override) + sessionMark
	}
	return cmp.Or(text.Line(files), "inherit")
}

func roleOf(d agent.Definition) string {
	role := "all tools"
	if d.ReadOnly {
		role = "read-only"
	} else if d.Role().Restricts() {
		role = "limited tools"
	}
	if !d.Advertise {
		role += ", hidden"
	}
	return role
}

func (c *call) offerPicker() {
	var rows [][]string
	var choices []choice
	for _, d := range c.roster().Advertised() {
		about := text.Cut(text.Line(d.Description), 70)
		if d.ReadOnly {
			about = "read-only · " + about
		}
		rows, choices = append(rows, []string{c.marked(d), about}), append(choices, choice{Value: "use " + d.Name})
	}
	rows, choices = append(rows, []string{"  off", "The plain session, with no agent"}), append(choices, choice{Value: "off"})
	for i, label := range strings.Split(text.Columns(rows), "\n")[:len(choices)] {
		choices[i].Label = label
	}
	c.out.Set("picker", choices)
}

// completions lists the arguments of each command.
func (c *call) completions() map[string][]choice {
	var gears, agents []choice
	for _, g := range c.settings().gears {
		gears = append(gears, choice{Value: g.Name, Description: g.Bounds()})
	}
	for _, d := range c.roster().Advertised() {
		agents = append(agents, choice{Value: text.Line(d.Name), Description: text.Cut(text.Line(d.Description), 70)})
		for _, alias := range d.Aliases {
			agents = append(agents, choice{Value: text.Line(alias), Description: "alias of " + text.Line(d.Name)})
		}
	}
	return map[string][]choice{
		"marcha": append(gears, choice{Value: "next", Description: "the next gear"}, choice{Value: "stats", Description: "this session's requests and tokens"}),
		"agent": append(agents,
			choice{Value: "list", Description: "every agent"},
			choice{Value: "model", Description: "show or override the agent's model"},
			choice{Value: "thinking", Description: "show or override the agent's level"},
			choice{Value: "next", Description: "the next agent"},
			choice{Value: "off", Description: "the plain session"}),
	}
}
