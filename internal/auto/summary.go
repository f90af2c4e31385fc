package auto

import (
	"fmt"
	"strings"
	"time"

	"marchas/internal/git"
)

// Tag opens everything that the binary says to the model during a run. A
// prompt that begins with it was not typed by the person.
const Tag = "[hwip-auto]"

const stillOn = Tag + " The run is still on. "

const startFirst = "the run has not started: read what you need, change nothing, and call hwip_start with a short plan"

const rules = `You work alone until the deadline; the person is away and steers from their phone.
- Begin with hwip_start. Then loop: hwip_unit, do the work, hwip_commit. A unit is the smallest piece that can be verified and committed alone, 15 to 45 minutes.
- Read before editing. Only green counts: hwip_commit runs the verifier and makes the commit, so never run git commit. The third red reverts the unit.
- Never weaken, skip or delete a failing test, and never change the verifier, to get green.
- Never ask in plain text: nobody reads it. Use hwip_ask, for real forks only, with the recommended choice first and a safe fallback. Report a blocker with hwip_notify and move on to other work.
- Pushing, publishing, deploying, deleting data and the like need hwip_ask with "approve" set to the exact command. If it is not approved, skip it; do not work around it.
- Do not end your turn. When the task is done, time is short or the person says stop, call hwip_finish.`

// Summary tells the model its rules and where the run stands: at the start, and
// again whenever the conversation may have lost them.
func (r *Run) Summary(now time.Time) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s An autonomous run is on. %s\n\n", Tag, rules)
	if r.NoPhone {
		b.WriteString("This run has no phone: questions and notices show at the terminal, so expect fallbacks and no approvals.\n")
	}
	if r.Task == "" {
		b.WriteString("Task: none was given. Take it from the conversation and pass it to hwip_start as \"task\", or offer two or three \"candidates\".\n")
	} else {
		fmt.Fprintf(&b, "Task: %s\n", r.Task)
	}
	if r.Plan != "" {
		fmt.Fprintf(&b, "Plan: %s\n", r.Plan)
	}
	for _, words := range r.Amendments {
		fmt.Fprintf(&b, "The person added: %s\n", words)
	}
	b.WriteString(r.verifierForModel())
	if r.Stage != Opening {
		fmt.Fprintf(&b, "Branch: %s\n", r.Branch)
	}
	for _, u := range r.Units {
		switch {
		case u.Commit != "":
			fmt.Fprintf(&b, "Done: %s (%s)\n", u.Title, git.Short(u.Commit))
		case u.Skipped != "":
			fmt.Fprintf(&b, "Skipped: %s (%s)\n", u.Title, u.Skipped)
		}
	}
	return b.String() + r.Next(now)
}

// Next tells the model what to do now, with the time left.
func (r *Run) Next(now time.Time) string {
	left, u := Span(r.Left(now))+" left. ", r.OpenUnit()
	switch {
	case r.Stage == Ended:
		return "The run has ended: " + r.Reason + ". Change nothing more, and end your turn."
	case r.Stage == Closing:
		return "The run has wrapped up. Change nothing; call hwip_finish."
	case r.Stage == Reviewing:
		return "The person asked for a review. Walk them through the diff, commit by commit, change nothing, then call hwip_finish again."
	case r.WrappingUp(now):
		why := "The deadline has passed"
		if !r.Stopped.IsZero() {
			why = "The run must stop: " + r.Reason
		}
		if u != nil {
			return why + ". Only wrap-up may run: hwip_commit if the open unit is complete, then hwip_finish."
		}
		return why + ". Only wrap-up may run: call hwip_finish now."
	case r.Stage == Opening:
		return left + "Read what you need, change nothing yet, and call hwip_start."
	case u != nil:
		return fmt.Sprintf("%sThe unit %q is open (%d of %d reds): complete it and call hwip_commit.", left, u.Title, len(u.Reds), MaxReds)
	case r.InMargin(now):
		return left + "That is too little for another unit: call hwip_finish."
	}
	return left + "Open the next unit with hwip_unit, or call hwip_finish if the task is done."
}

// Nudge sends the model back to work, with any steering it has not read.
func (r *Run) Nudge(now time.Time) string {
	return strings.TrimSpace(stillOn + r.Next(now) + "\n" + r.TakeSteering(""))
}

// PermissionWarning tells the person that the host's permission mode will
// interrupt the run, or returns "".
func PermissionWarning(mode string) string {
	const relayed = ": each prompt is put to you as a question and is denied on silence. Change the mode with shift+tab, or allow the project's commands in /permissions."
	switch mode {
	case "default", "manual":
		return "Warning: this permission mode will prompt for edits and shell commands" + relayed
	case "acceptEdits":
		return "Warning: this permission mode will prompt for shell commands" + relayed
	case "plan", "dontAsk":
		return "Warning: the permission mode " + mode + " holds back edits and shell commands that are not allowed beforehand. Change it with shift+tab."
	}
	return ""
}
