package gear

import (
	"fmt"
	"slices"
	"strings"

	"marchas/internal/host/effort"
)

// Request is what decides the effort of one main request.
type Request struct {
	Session effort.Level   // the level that the host would send
	Agent   effort.Level   // the active agent's own, if it has one
	Manual  bool           // the person set Session by hand since the last shift
	Levels  []effort.Level // those that the model has
	Routed  bool           // a router has yet to choose the model and its level, so Session is not known
}

// Effort is the level to send: the agent's, else the session's, within the gear's bounds.
// A level set by hand goes out untouched, unless the agent has its own.
func (g Gear) Effort(r Request) effort.Level {
	if r.overridden() {
		return r.Session
	}
	start := r.start()
	switch {
	case r.Routed:
		return r.Session
	case !start.Known():
		return start
	case g.Max != "" && g.Max.Below(start):
		if capped := effort.AtMost(g.Max, r.Levels); capped != "" {
			return capped
		}
	case g.Min != "" && start.Below(g.Min):
		if raised := g.floor(r.Levels); raised != "" && start.Below(raised) {
			return raised
		}
	}
	return start
}

// SubagentEffort is the level to send for a subagent that would send level.
func (g Gear) SubagentEffort(level effort.Level, levels []effort.Level) effort.Level {
	return Gear{Max: g.SubagentMax}.Effort(Request{Session: level, Levels: levels})
}

// floor is the lowest level that meets Min. It never lands on max, by far the dearest level,
// merely because the model lacks the one asked for: then it is the highest below.
func (g Gear) floor(levels []effort.Level) effort.Level {
	for _, l := range effort.All() {
		fits := !l.Below(g.Min) && (g.Max == "" || !g.Max.Below(l)) && (l != effort.Max || g.Min == effort.Max)
		if fits && slices.Contains(levels, l) {
			return l
		}
	}
	return effort.AtMost(g.Min, levels)
}

func (r Request) overridden() bool { return r.Manual && r.Agent == "" }

func (r Request) start() effort.Level {
	if r.Agent != "" {
		if nearest := effort.Nearest(r.Agent, r.Levels); nearest != "" {
			return nearest
		}
	}
	return r.Session
}

// Explain says why the effort is what it is: "session high, lazy caps at medium, sent medium".
func (g Gear) Explain(r Request) string {
	if r.overridden() {
		return strings.TrimSpace("session "+string(r.Session)) + ", set by hand, which wins over the gear until the next shift"
	}
	var steps []string
	if r.Routed {
		steps = append(steps, "the router chooses it for each request")
	}
	if r.Session.Known() {
		steps = append(steps, "session "+string(r.Session))
	}
	if r.Agent != "" {
		steps = append(steps, "the agent asks for "+string(r.Agent))
	}
	if len(steps) == 0 {
		steps = append(steps, "no request with an effort seen yet")
	}
	if g.Min != "" {
		steps = append(steps, g.Name+" raises to at least "+string(g.Min))
	}
	if g.Max != "" {
		steps = append(steps, g.Name+" caps at "+string(g.Max))
	}
	if !g.BoundsEffort() {
		steps = append(steps, g.Name+" leaves it alone")
	}
	if sent := g.Effort(r); sent.Known() {
		steps = append(steps, "sent "+string(sent))
	}
	return strings.Join(steps, ", ")
}

// Idle says that the gear's bound changes nothing at the present level, and which setting would.
// It is "" if the bound bites, if there is none, or if the level is not known.
func (g Gear) Idle(r Request, configFile string) string {
	start := r.start()
	if !g.BoundsEffort() || !start.Known() || r.overridden() || r.Routed || g.Effort(r) != start {
		return ""
	}
	subject := "This"
	if g.BoundsSubagents() {
		subject = "Except for subagents, this"
	}
	tooHigh, tooLow := g.Max != "" && g.Max.Below(start), g.Min != "" && start.Below(g.Min)
	if tooHigh || tooLow {
		return fmt.Sprintf("%s changes nothing now: the model has no effort that fits, so the effort stays %s. %s", subject, start, g.setting(configFile))
	}
	return fmt.Sprintf("%s changes nothing at the present effort, %s. %s", subject, start, g.setting(configFile))
}

func (g Gear) setting(configFile string) string {
	key := "max_effort"
	if g.Max == "" {
		key = "min_effort"
	}
	return fmt.Sprintf("The bound is %s under [gears.%s] in %s.", key, g.Name, configFile)
}
