package budgethook

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"marchas/internal/git/checkout"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/hook/usage"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

// Counted is what became of one response.
type Counted struct {
	usage.Counts
	model string
	err   error
}

// Count adds a response to the session's usage, under the gear and the agent with which its request left.
// It is no decider: it writes, and so must run once, before [AfterResponse].
func Count(d *decision.Decision, ev *event.Usage) Counted {
	r := ev.Response
	if ev.Opening {
		// A total that the model's shell has made up would hide all spending below it.
		if r.Reading == nil || !ev.ByPerson {
			return Counted{}
		}
		return Counted{err: usage.StartMeter(ev.SessionID, *r.Reading)}
	}
	var label event.UsageLabel
	if ev.Label != nil {
		label = *ev.Label
	}
	if label.Gear == "" {
		record, _ := d.Facts.Record(d.Session()) // a session without one is in medium
		label.Gear, label.Agent = record.InForce(), cmp.Or(label.Agent, record.Agent)
	}
	if label.Rewritten {
		r.Rewritten = r.Requests
	}
	r.Gear, r.Agent, r.Model = label.Gear, cmp.Or(r.Agent, label.Agent), text.Cut(r.Model, 200)
	r.Project, r.Worktree = placeOf(ev)
	added, err := usage.Add(ev.SessionID, r, d.Now, d.Facts.Settings().User.Budget.Day > 0)
	d.Answer.Logf("counted %+v; error: %v", added, err)
	return Counted{added, r.Model, err}
}

// placeOf counts a subagent that has a worktree of its own where its session is.
func placeOf(ev *event.Usage) (project, worktree string) {
	dir := ev.Cwd
	if ev.InSubagent() {
		dir = ev.ProjectDir
	}
	found, inGit := checkout.Find(dir)
	switch {
	case !inGit:
		return dir, ""
	case found.Linked():
		return cmp.Or(found.Main(), found.CommonDir), found.Root
	}
	return found.Root, ""
}

// AfterResponse notes the plan's usage, and tells the person what the count could not do.
func AfterResponse(d *decision.Decision, ev *event.Usage, counted Counted) {
	if len(ev.Plan) > 0 && ev.Response.Child == "" { // a child may use another provider
		notePlan(d, ev)
	}
	switch {
	case store.IsDamaged(counted.err):
		d.Answer.ToUser("The usage record " + counted.err.Error() + ".")
	case !InForce(d):
	case counted.err != nil:
		d.Answer.ToUser(fmt.Sprintf("A response is not counted, so the budget can't hold: %v. Make the state folder writable.", counted.err))
	case counted.Unpriced() > 0:
		d.ToUserOnce(fmt.Sprintf("The host has no price for %s, so its requests count toward no budget.", cmp.Or(text.Line(counted.model), "this model")))
	}
}

func notePlan(d *decision.Decision, ev *event.Usage) {
	var plan []session.PlanWindow
	for _, used := range ev.Plan {
		// A whole percent, so that most responses leave the record as it is. The small addend undoes 0.57*100 < 57.
		window := session.PlanWindow{Name: windowName(used.Length), Percent: int(math.Floor(min(used.Percent, 999) + 1e-6)), Resets: used.Resets.UTC()}
		if used.Resets.IsZero() {
			window.Resets = d.Now.Add(used.Length).Truncate(time.Hour).UTC()
		}
		plan = append(plan, window)
	}
	d.Record.Budget.Plan, d.Record.Budget.Provider = plan, providerOf(cmp.Or(ev.Selection.Model, d.Record.Model))
}

func windowName(length time.Duration) string {
	switch hours := int(length.Round(time.Hour).Hours()); {
	case hours == 7*24:
		return "weekly"
	case hours > 24:
		return fmt.Sprintf("%d-day", hours/24)
	default:
		return fmt.Sprintf("%d-hour", max(hours, 1))
	}
}
