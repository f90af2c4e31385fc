package hook

import (
	"fmt"
	"strings"

	"marchas/internal/config"
	"marchas/internal/gear"
	"marchas/internal/hook/event"
	"marchas/internal/hook/usage"
	"marchas/internal/sys/text"
)

// marcha answers /marcha.
func (c *call) marcha(args string) {
	s := c.settings()
	g, known := s.gears.Find(args)
	switch {
	case strings.EqualFold(args, "stats"):
		c.showStats()
	case s.gearsOff() != "":
		c.out.Say(fmt.Sprintf("Gears are off here: %s. To use them everywhere, set activation = \"always\" in %s.", s.gearsOff(), config.UserPath()))
	case args == "":
		c.showGear()
	case strings.EqualFold(args, "next"):
		c.shift(s.gears.After(c.rec.Name()))
	case known:
		c.shift(g)
	default:
		c.out.Say(fmt.Sprintf("Unknown gear %q; nothing changed. The gears are %s.", text.Cut(args, 40), strings.Join(s.gears.Names(), ", ")))
	}
}

func (c *call) showGear() {
	g := c.gear()
	c.out.Say(g.Title())
	c.out.Say("Effort: " + g.Explain(c.request()) + ".")
	if c.postureLost() {
		c.out.Say("The posture did not come back after the compaction: repeat /marcha " + g.Name + ".")
	}
}

func (c *call) postureLost() bool { return c.rec.Compacting && c.rec.EverShifted() }

func (c *call) shift(g gear.Gear) {
	if !c.mayChoose("shifts gears") {
		return
	}
	entersProactive := g.Name == gear.Proactive && c.rec.Name() != gear.Proactive
	c.rec.Shift(g.Name)
	c.rec.Touch(c.now)
	c.rec.Told.Gear = "" // naming the present gear sends its posture again
	c.out.Say(g.Title())
	c.out.Say(g.Idle(c.request(), config.UserPath()))
	c.rec.Unweighed = c.rec.Baseline == "" && c.ev.FromAdapter
	if c.ev.Get("busy").Bool() {
		c.out.Say(c.whenItApplies())
	}
	if entersProactive && c.unattended() {
		c.out.Notify(gear.CostWarning(true, c.rec.Ultracode))
	}
	c.tellModel()
}

func (c *call) whenItApplies() string {
	if c.ev.Host == event.Pi {
		return "It takes effect from the next request of this turn."
	}
	return "The posture takes effect from the next request. So does the effort, except on the newest models, where it waits for the next prompt."
}

func (c *call) showStats() {
	summary, err := usage.OfSession(c.ev.SessionID)
	if err != nil {
		c.out.Say("The usage can't be read: " + err.Error() + ".")
		return
	}
	c.out.Say(summary.Table("This session"))
}
