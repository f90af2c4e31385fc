package hook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/host"
	"marchas/internal/host/hotkey"
	"marchas/internal/sys/text"
)

const cycleKey = "f7"

// view is what an adapter keeps and draws from, so that a redraw starts no process.
// A field that is absent is as it was.
type view struct {
	Band        []span              `json:"band"`
	Shortcuts   []shortcut          `json:"shortcuts,omitempty"`
	Completions map[string][]choice `json:"completions,omitempty"`
	Agent       *session.Brief      `json:"agent,omitempty"`
	ShellPrefix *string             `json:"shell_prefix,omitempty"`
}

// span is a stretch of the band in one colour; without one it is dim.
type span struct {
	Text  string `json:"text"`
	Color string `json:"color,omitempty"`
}

type shortcut struct {
	Key         string `json:"key"`
	Command     string `json:"command"`
	Args        string `json:"args"`
	Description string `json:"description"`
}

// show adds the band to a command's answer, and the view to an adapter's.
func (c *call) show() {
	if c.ev.Name == event.Command {
		if line := c.bandLine(); line != "" {
			c.out.Set("band", line)
		}
	}
	if !c.ev.FromAdapter || c.decider() == nil || c.ev.AgentID != "" {
		return
	}
	v := view{Band: c.band()}
	switch c.ev.Name {
	case event.TurnStep, event.CommandOutput:
	case event.SessionStart, event.SessionLoad, event.Command, event.UserPromptSubmit, event.Refresh:
		brief, prefix := c.systemPrompt(), c.shellPrefix()
		v.Agent, v.ShellPrefix = &brief, &prefix
	default:
		return
	}
	if c.ev.Name == event.SessionStart || c.ev.Name == event.SessionLoad || strings.HasPrefix(c.command.name, "agent") {
		v.Shortcuts, _ = c.shortcuts()
		v.Completions = c.completions()
	}
	c.out.Set("view", v)
}

func (c *call) bandLine() string {
	var parts []string
	for _, s := range c.band() {
		parts = append(parts, s.Text)
	}
	return strings.Join(parts, " · ")
}

func (c *call) band() []span {
	s, band := c.settings(), []span{}
	if !s.user.Band {
		return band
	}
	g, request := c.gear(), c.request()
	if s.gearsOff() == "" {
		band = append(band, span{"gear " + g.Name, cmp.Or(g.Color, "cyan")})
		if c.postureLost() {
			band = append(band, span{"posture lost: repeat /marcha " + g.Name, "error"})
		}
	}
	switch sent := g.Effort(request); {
	case sent != request.Session && request.Session != "":
		band = append(band, span{Text: fmt.Sprintf("effort %s (session %s)", sent, request.Session)})
	case request.Manual && request.Agent == "" && (g.Min != "" || g.Max != ""):
		band = append(band, span{Text: "effort set by hand"})
	}
	if c.rec.Agent != "" {
		band = append(band, span{"agent " + text.Line(c.rec.Agent), "text"})
	}
	if c.rec.Active.ReadOnly {
		band = append(band, span{"read-only", "warning"})
	}
	if c.rec.Blocked != "" {
		band = append(band, span{"no tool runs until you choose with /agent", "error"})
	}
	return band
}

// shortcuts lists the keys that shift and switch, and a notice for each that had to be dropped.
func (c *call) shortcuts() (bound []shortcut, dropped []string) {
	bind := func(written, command, args, owner string) {
		key, ok := hotkey.Parse(written)
		at := slices.IndexFunc(bound, func(s shortcut) bool { return s.Key == key })
		why := ""
		switch {
		case !ok:
			why = "it is no free key; write a function key or a chord, such as f8 or alt+1"
		case host.Named(c.ev.Host).Takes(key):
			why = "the host uses it; choose another"
		case at >= 0:
			why = "it belongs to " + bound[at].Description + "; choose another"
		default:
			bound = append(bound, shortcut{key, command, args, text.Line(owner)})
			return
		}
		dropped = append(dropped, text.Line(fmt.Sprintf("The shortcut %s of %s is dropped: %s.", text.Cut(written, 30), owner, why)))
	}
	for _, g := range c.settings().gears {
		for key := range strings.FieldsFuncSeq(g.Shortcut, func(r rune) bool { return r == ',' }) {
			bind(strings.TrimSpace(key), "marcha", g.Name, "gear "+g.Name)
		}
	}
	if !slices.ContainsFunc(bound, func(s shortcut) bool { return s.Key == cycleKey }) {
		bind(cycleKey, "marcha", "next", "the gear cycle")
	}
	for _, d := range c.roster() {
		for _, key := range d.Shortcuts {
			bind(key, "agent", "use "+d.Name, "agent "+d.Name)
		}
	}
	return bound, dropped
}
