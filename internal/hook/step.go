package hook

import (
	"cmp"
	"errors"
	"slices"

	"marchas/internal/agent"
	"marchas/internal/config"
	"marchas/internal/gear"
	"marchas/internal/hook/event"
	"marchas/internal/hook/usage"
	"marchas/internal/host/effort"
	"marchas/internal/sys/store"
)

// step chooses the model and the effort of one request.
func (c *call) step() {
	if c.ev.AgentID != "" {
		c.debugf("a subagent's request is left alone")
		c.tagUsage(usage.Subagents, false)
		return
	}
	hosts, asked := c.ev.Text("model"), c.ev.Get("effort")
	model := hosts
	if c.ev.Host == event.Claude || !c.ev.FromAdapter { // pi's adapter changes models between prompts
		model = c.rec.Route(hosts)
	}
	newModel := model != "" && !agent.SameModel(model, hosts)
	if newModel {
		c.out.Set("model", model)
	}
	if newModel && c.rec.Active.Model == "" && c.ev.FromAdapter {
		c.notifyOnce("Requests go to " + model + ", the model that you chose: the session has kept an agent's, " + hosts + ". /model chooses anew.")
	}
	c.noteSelection()

	// A model without effort may give way to one that has it, and then the agent's level applies.
	request, g := c.request(), c.gear()
	sent := request.Session
	if sent != "" || newModel && !asked.Exists() {
		sent = g.Effort(request)
	}
	if sent != request.Session {
		c.out.Set("effort", string(sent))
	}
	c.debugf("%s; model %s", g.Explain(request), model)
	if c.rec.Unweighed && request.Session != "" && c.ev.FromAdapter {
		c.rec.Unweighed = false
		if idle := g.Idle(request, config.UserPath()); idle != "" {
			c.out.Notify(g.Title() + ". " + idle)
		}
	}
	c.tagUsage(c.rec.Agent, newModel || sent != request.Session)
}

// noteSelection records the level and the model's levels, from an event that carries them.
func (c *call) noteSelection() {
	if listed := c.ev.List("levels"); len(listed) > 0 || c.ev.Name == event.TurnStep {
		var levels []effort.Level
		for _, name := range listed {
			if l, ok := effort.Parse(name); ok && !slices.Contains(levels, l) {
				levels = append(levels, l)
			}
		}
		c.rec.Levels = levels
	}
	level, _ := effort.Parse(c.ev.Text("effort"))
	if c.ev.Host == event.Claude && level != "" && level.Below(effort.Low) && len(c.rec.Levels) == 0 {
		level = ""
	}
	if c.ev.Name == event.TurnStep {
		c.rec.Step(c.ev.Text("model"), level)
	} else if level != "" {
		c.rec.Baseline = level
	}
}

// request is what decides the effort of the session's next request.
func (c *call) request() gear.Request {
	levels := c.rec.Levels
	if len(levels) == 0 {
		if levels = effort.All(); c.ev.Host == event.Claude {
			levels = levels[slices.Index(levels, effort.Low):]
		}
	}
	return gear.Request{Session: c.rec.Baseline, Agent: c.rec.Active.Effort, Manual: c.rec.Manual, Levels: levels}
}

// usageTag goes out with a step and comes back with its usage, which a shift in between must not move.
type usageTag struct {
	Gear      string `json:"gear"`
	Agent     string `json:"agent"`
	Rewritten bool   `json:"rewritten"`
}

func (c *call) tagUsage(agent string, rewritten bool) {
	if c.ev.FromAdapter {
		c.out.Set("tag", usageTag{c.gear().Name, agent, rewritten})
	}
}

func (c *call) countUsage() {
	tag, figures := c.ev.Get("tag"), c.ev.Get("usage")
	figure := func(claude, pi string) int64 { return max(0, figures.Get(claude).Int(), figures.Get(pi).Int()) }
	counts := usage.Counts{
		Requests:   1,
		Input:      figure("input_tokens", "input"),
		Output:     figure("output_tokens", "output"),
		CacheRead:  figure("cache_read_input_tokens", "cacheRead"),
		CacheWrite: figure("cache_creation_input_tokens", "cacheWrite"),
	}
	if tag.Get("rewritten").Bool() {
		counts.Rewritten = 1
	}
	agent := c.rec.Agent
	if tag.Exists() {
		agent = tag.Get("agent").Str
	}
	err := usage.Add(c.ev.SessionID, cmp.Or(tag.Get("gear").Str, c.rec.Name()), agent, counts, c.now)
	if _, damaged := errors.AsType[*store.DamagedError](err); damaged {
		c.out.Notify("The usage record " + err.Error() + ".")
	}
	c.debugf("counted %+v; error: %v", counts, err)
}
