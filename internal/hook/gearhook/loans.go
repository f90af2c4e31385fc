package gearhook

import (
	"fmt"
	"strings"

	"marchas/internal/gear"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/sys/text"
)

// lend answers /marcha GEAR PROMPT. The gear goes in only when the host starts that prompt's turn.
func lend(d *decision.Decision, ev *event.Command, g gear.Gear, prompt string) {
	if ev.HeldBack {
		d.Answer.Reply(fmt.Sprintf("Nothing changed: only a plugin module can give one prompt a gear. Shift with /marchas:marcha %s, then send it by itself:\n%s", g.Name, prompt))
		return
	}
	if !mayShift(d, g) {
		replyUnsent(d, prompt)
		return
	}
	if isCommand(prompt) {
		d.Answer.Reply(fmt.Sprintf("Nothing changed: one prompt's gear can't run another command. Shift with /marcha %s, then type it by itself:\n%s", g.Name, prompt))
		return
	}
	if ev.Busy && d.Facts.InRun() { // the host would keep it for hours, and then send it with nobody there
		d.Answer.Reply("Nothing changed: the prompt would wait until the run is over. Pause the run with Escape, then type this again.")
		replyUnsent(d, prompt)
		return
	}
	before := ShapeOf(d)
	lent := *d
	lent.Record.Loans.Turn = g.Name
	d.Answer.Reply(g.Title() + ", for this prompt. Then " + d.Record.Name() + " again.")
	d.Answer.Reply(modelNote(&lent))
	d.Answer.Reply(PriceOfChange(&lent, ev, before))
	if ev.Busy {
		d.Answer.Reply("It is sent when this turn has ended.")
	}
	d.Record.Loans.Promise(g.Name, prompt, ev.Busy)
	d.Submit(prompt)
}

// isCommand tells /review from /etc/hosts. Neither host runs a command that a plugin sends as a prompt.
func isCommand(prompt string) bool {
	word, _ := text.FirstWord(prompt)
	return strings.LastIndexByte(word, '/') == 0
}

// replyUnsent gives a prompt back, so that it is not lost.
func replyUnsent(d *decision.Decision, prompt string) {
	if prompt != "" {
		d.Answer.Reply("Your prompt was not sent:\n" + prompt)
	}
}

// StartTurn puts in the gear that the turn's prompt was promised, and reports whether there is one.
func StartTurn(d *decision.Decision, prompt string) (lent bool) {
	if d.Event.InSubagent() {
		return false
	}
	d.Record.ShiftedMidTurn, d.Record.Restarting = false, false // a prompt carries any effort
	return d.Record.Loans.StartTurn(prompt)
}

// EndTurn takes back the gear of one prompt, and reports whether there was one.
func EndTurn(d *decision.Decision) (returned bool) {
	if d.Event.InSubagent() || d.Record.Loans.Turn == "" {
		return false
	}
	d.Record.Loans.Turn = ""
	return true
}

// EndReply takes back the gear of one prompt in a run, which sends the model back to work for hours within the same turn.
func EndReply(d *decision.Decision) {
	if d.Record.Loans.Turn != "" && d.Facts.InRun() && EndTurn(d) {
		d.Record.ShiftedMidTurn = true
	}
}

// ForgetTurns drops the gears of prompts that a crash, a resume or a rewind has cut off.
// Only the adapter's word counts: the host's own hook for the start may come after a first command.
func ForgetTurns(d *decision.Decision) {
	if d.Event.FromAdapter {
		d.Record.Loans.Turn, d.Record.Loans.Waiting, d.Record.Restarting = "", nil, false
	}
}

// FollowRun puts in the gear of a run's last attempt at a unit, or takes it back. It reports whether that was news.
func FollowRun(d *decision.Decision) (changed bool) {
	loans := &d.Record.Loans
	wanted := d.Facts.RunGear()
	if d.Event.InSubagent() || wanted == loans.Attempt {
		return false
	}
	if loans.Attempt = wanted; wanted == "" {
		d.Answer.ToUser("The unit's last attempt is over, so the gear is " + d.Record.InForce() + " again.")
	} else {
		d.Answer.ToUser("The unit's last attempt runs in " + wanted + ".")
	}
	return true
}

// LoanSpan says for how long the gear in force is in, or is "" for the session's own.
func LoanSpan(d *decision.Decision) string {
	switch loans := d.Record.Loans; {
	case loans.Turn != "":
		return " for this prompt"
	case loans.Attempt != "":
		return " for this attempt"
	}
	return ""
}
