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
	if !ev.Busy && d.Record.Loans.Attempt != "" {
		FollowRun(d) // a run may have ended since the last request
	}
	settings := d.Facts.Settings()
	name, prompt := text.FirstWord(ev.Args)
	g, known := settings.Gears.Find(strings.TrimRight(name, ":,"))
	switch {
	case settings.GearsOff() != "":
		d.Answer.Reply(gearsOff(d))
		replyUnsent(d, prompt)
	case ev.Args == "":
		showGear(d)
	case strings.EqualFold(ev.Args, "next"):
		return shiftToNext(d, ev)
	case known && prompt != "":
		lend(d, ev, g, prompt)
	case known:
		return shift(d, ev, g)
	default:
		d.Answer.Reply(unknownGear(d, name))
		replyUnsent(d, prompt)
	}
	return false
}

func gearsOff(d *decision.Decision) string {
	return fmt.Sprintf("Gears are off here: %s. To use them everywhere, set activation = \"always\" in %s.", d.Facts.Settings().GearsOff(), config.UserPath())
}

func unknownGear(d *decision.Decision, name string) string {
	return fmt.Sprintf("Unknown gear %q; nothing changed. The gears are %s.", text.Cut(name, 40), strings.Join(d.Facts.Settings().Gears.Names(), ", "))
}

// Obstacle says why the gear of that name could not be put in, with the fix. It is "" if it could.
func Obstacle(d *decision.Decision, name string) string {
	switch g, known := d.Facts.Settings().Gears.Find(name); {
	case d.Facts.Settings().GearsOff() != "":
		return gearsOff(d)
	case !known:
		return unknownGear(d, name)
	case ModelFault(d, g) != "":
		return fmt.Sprintf("Nothing changed: gear %s can't be used, since %s.", g.Name, ModelFault(d, g))
	}
	return ""
}

func mayShift(d *decision.Decision, g gear.Gear) bool {
	if !d.RequirePerson("shifts gears") {
		return false
	}
	obstacle := Obstacle(d, g.Name)
	d.Answer.Reply(obstacle)
	return obstacle == ""
}

// shiftToNext passes over a gear that can't be used, at which the cycle would otherwise be stuck.
func shiftToNext(d *decision.Decision, ev *event.Command) (shifted bool) {
	for _, g := range d.Facts.Settings().Gears.After(d.Record.Name()) {
		fault := ModelFault(d, g)
		if fault == "" {
			return shift(d, ev, g)
		}
		d.Answer.Reply(fmt.Sprintf("Gear %s is passed over, since %s.", g.Name, fault))
	}
	return false
}

func showGear(d *decision.Decision) {
	g := Gear(d)
	d.Answer.Reply(g.Title() + LoanSpan(d))
	d.Answer.Reply("Effort: " + g.Explain(Request(d)) + ".")
	d.Answer.Reply(modelNote(d))
	if PostureLost(d) {
		d.Answer.Reply("The posture did not come back after the compaction: repeat /marcha " + g.Name + ".")
	}
}

func shift(d *decision.Decision, ev *event.Command, g gear.Gear) (shifted bool) {
	if !mayShift(d, g) {
		return false
	}
	record, before := &d.Record, ShapeOf(d)
	entersProactive := g.Name == gear.Proactive && record.Name() != gear.Proactive
	record.Shift(g.Name)
	record.Touch(d.Now)
	record.Told.Gear = "" // naming the present gear sends its posture again
	record.EffortUnchecked = record.Baseline == "" && ev.FromAdapter

	d.Answer.Reply(g.Title())
	d.Answer.Reply(Idle(d))
	d.Answer.Reply(modelNote(d))
	d.Answer.Reply(PriceOfChange(d, ev, before))
	if record.Loans.Attempt != "" {
		d.Answer.Reply("It takes effect after the run's present attempt, which stays in " + record.Loans.Attempt + ".")
	} else if ev.Busy {
		d.Answer.Reply(whenItApplies(ev.Host))
	}
	if entersProactive && worksAlone(d) {
		d.Answer.ToUser(gear.CostWarning(true, record.Ultracode))
	}
	return true
}

// Idle says that the gear changes nothing at the present effort, and which setting would. It is "" otherwise.
func Idle(d *decision.Decision) string {
	if Model(d) != "" || LoanSpan(d) != "" {
		return ""
	}
	return Gear(d).Idle(Request(d), config.UserPath())
}

func whenItApplies(h *host.Host) string {
	if h.LiveEffort {
		return "It takes effect from the next request of this turn."
	}
	return "The posture takes effect from the next request. So does the effort, except on the newest models, where it waits for the next prompt."
}
