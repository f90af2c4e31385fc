package auto

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"marchas/internal/git"
	"marchas/internal/sys/text"
)

// Report tells all that the run did and left, safe for a terminal. dead marks a
// run that never ended because its host went away.
func (r *Run) Report(now time.Time, dead bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "hwip-auto report: %s\n", r.Name())
	took := Span(now.Sub(r.Started))
	switch {
	case !r.Timed():
		fmt.Fprintf(&b, "Ended after %s: %s.\n", Span(r.Finished.Sub(r.Started)), text.Line(r.Reason))
	case dead:
		fmt.Fprintf(&b, "Cut off after %s: %s.\n", Span(r.Seen.Sub(r.Started)), Died)
	case !r.Stopped.IsZero():
		fmt.Fprintf(&b, "Stopping after %s: %s.\n", took, text.Line(r.Reason))
	default:
		fmt.Fprintf(&b, "Still running after %s, with %s left.\n", took, Span(r.Left(now)))
	}
	if r.Branch != "" {
		fmt.Fprintf(&b, "Branch: %s, from %s\n", text.Line(r.Branch), git.Short(r.Base))
	}
	if r.Diffstat.Of != "" {
		fmt.Fprintf(&b, "Diffstat: %s\n", r.Diffstat.total())
	}
	b.WriteString(r.progress()) // early, since a phone's first message may end before the names do
	b.WriteString(r.costForReport())
	b.WriteString(r.verifierForReport())

	section := func(title string, lines []string) {
		if len(lines) > 0 {
			b.WriteString("\n" + title + ":\n")
		}
		for _, line := range lines {
			b.WriteString("- " + text.Line(line) + "\n")
		}
	}
	done, skipped := r.tally()
	section("Units done", orNone(done))
	section("Units skipped", skipped)
	section("Your answers", r.Answers)
	section("Decided by fallback", r.Fallbacks)
	section("Actions skipped", each(r.Skipped, func(s Skip) string { return s.Action + " (" + s.Why + ")" }))
	section("Actions approved", r.Approved)
	section("Blockers", r.Blockers)
	section("Outages", r.Outages)
	section("Work saved (git show REF to read it, git cherry-pick -n REF to take it back)",
		each(r.Saved, func(s Saved) string { return s.Ref + " (" + s.What + ")" }))
	section("Your own files that changed", slices.Concat(r.Altered, r.PutBack))
	section("New files left on disk, in no commit", r.Withheld)
	remaining := r.Remaining
	if u := r.OpenUnit(); u != nil {
		remaining = append([]string{u.Title + " (still open; its changes are in the working tree)"}, remaining...)
	}
	section("What remains", remaining)
	section("Files changed", r.Diffstat.lines())
	return strings.TrimSuffix(b.String(), "\n")
}

// Died is the reason of a run whose host went away.
const Died = "its session crashed or was closed"

// Name is the task on one short line.
func (r *Run) Name() string {
	if r.Task == "" {
		return "no task chosen yet"
	}
	return text.Cut(text.Line(r.Task), 200)
}

// Score counts the units, as in "2 units done, 1 skipped".
func (r *Run) Score() string {
	done, skipped := r.tally()
	score := text.Count(len(done), "unit") + " done"
	if len(skipped) > 0 {
		score += fmt.Sprintf(", %d skipped", len(skipped))
	}
	return score
}

func (r *Run) tally() (done, skipped []string) {
	for _, u := range r.Units {
		switch {
		case u.Commit != "":
			done = append(done, fmt.Sprintf("%s %s (%s)", git.Short(u.Commit), u.Subject, u.Title))
		case u.Skipped != "":
			skipped = append(skipped, u.Title+": "+u.Skipped)
		}
	}
	return done, skipped
}

// State is the run's condition in a word or two.
func (r *Run) State(now time.Time) string {
	switch {
	case !r.Timed():
		return string(r.Stage)
	case r.Paused || r.Away:
		return "paused"
	case r.WrappingUp(now):
		return "wrapping up"
	case r.APIErrors > 0:
		return "waiting for the API"
	}
	return string(r.Stage)
}

// Band is the run on one line, for the place above the prompt.
func (r *Run) Band(now time.Time) string {
	parts := []string{"hwip-auto " + r.State(now)}
	if r.Timed() && !r.WrappingUp(now) {
		parts = append(parts, Span(r.Left(now))+" left")
	}
	parts = append(parts, r.Score())
	if r.Spending.Budget > 0 {
		parts = append(parts, r.Spending.String())
	}
	if u := r.OpenUnit(); u != nil {
		parts = append(parts, text.Cut(text.Line(u.Title), 40))
	}
	return strings.Join(parts, " · ")
}

// Status tells a person where a live run stands.
func (r *Run) Status(now time.Time) string {
	lines := []string{fmt.Sprintf("The run is %s: %s", r.State(now), r.Name())}
	if r.Timed() {
		lines = append(lines, fmt.Sprintf("%s left of %s, until %s", Span(r.Left(now)), Span(time.Duration(r.Minutes)*time.Minute), r.Deadline.Local().Format("15:04")))
	}
	if r.Branch != "" {
		lines = append(lines, r.Score()+" on "+text.Line(r.Branch))
	}
	if cost := r.Spending.String(); cost != "" {
		lines = append(lines, "Cost: "+cost)
	}
	if u := r.OpenUnit(); u != nil {
		lines = append(lines, fmt.Sprintf("Open unit: %s (%d of %d reds)", text.Line(u.Title), len(u.Reds), MaxReds))
	}
	if q := r.Pending(now); q != nil {
		lines = append(lines, "Waiting for your answer: "+text.Line(q.Title))
	}
	return strings.Join(lines, "\n")
}

func orNone(lines []string) []string {
	if len(lines) == 0 {
		return []string{"none"}
	}
	return lines
}

func each[T any](items []T, line func(T) string) []string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = line(item)
	}
	return lines
}
