package gearhook

import (
	"fmt"
	"strings"

	"marchas/internal/config"
	"marchas/internal/gear"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/host"
	"marchas/internal/sys/text"
)

// Command answers /marcha, and reports whether it shifted.
func Command(d *decision.Decision, ev *event.Command) (shifted bool) {
	settings := d.Facts.Settings()
	g, known := settings.Gears.Find(ev.Args)
	switch {
	case strings.EqualFold(ev.Args, "stats"):
		showStats(d)
	case settings.GearsOff() != "":
		d.Answer.Reply(fmt.Sprintf("Gears are off here: %s. To use them everywhere, set activation = \"always\" in %s.", settings.GearsOff(), config.UserPath()))
	case ev.Args == "":
		showGear(d)
	case strings.EqualFold(ev.Args, "next"):
		return shift(d, ev, settings.Gears.After(d.Record.Name()))
	case known:
		return shift(d, ev, g)
	default:
		d.Answer.Reply(fmt.Sprintf("Unknown gear %q; nothing changed. The gears are %s.", text.Cut(ev.Args, 40), strings.Join(settings.Gears.Names(), ", ")))
	}
	return false
}

func showGear(d *decision.Decision) {
	g := Gear(d)
	d.Answer.Reply(g.Title())
	d.Answer.Reply("Effort: " + g.Explain(Request(d)) + ".")
	if PostureLost(d) {
		d.Answer.Reply("The posture did not come back after the compaction: repeat /marcha " + g.Name + ".")
	}
}

func shift(d *decision.Decision, ev *event.Command, g gear.Gear) (shifted bool) {
	if !d.RequirePerson("shifts gears") {
		return false
	}
	record := &d.Record
	entersProactive := g.Name == gear.Proactive && record.Name() != gear.Proactive
	record.Shift(g.Name)
	record.Touch(d.Now)
	record.Told.Gear = "" // naming the present gear sends its posture again
	record.EffortUnchecked = record.Baseline == "" && ev.FromAdapter

	d.Answer.Reply(g.Title())
	d.Answer.Reply(g.Idle(Request(d), config.UserPath()))
	if ev.Busy {
		d.Answer.Reply(whenItApplies(ev.Host))
	}
	if entersProactive && worksAlone(d) {
		d.Answer.ToUser(gear.CostWarning(true, record.Ultracode))
	}
	return true
}

func whenItApplies(h *host.Host) string {
	if h.LiveEffort {
		return "It takes effect from the next request of this turn."
	}
	return "The posture takes effect from the next request. So does the effort, except on the newest models, where it waits for the next prompt."
}
