package autohook

import (
	"marchas/internal/auto"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
)

// step notes that the model is at work, so whatever the host prompted it for has been answered at the terminal.
func step(d *decision.Decision, run *auto.Run) (changed bool) {
	return backAtWork(d, run, func(q auto.Question) bool { return q.Prompt && q.Agent == d.Event.AgentID })
}

// DialogOver notes that every prompt of the host has been answered at the terminal.
func DialogOver(d *decision.Decision, run *auto.Run) (changed bool) {
	return backAtWork(d, run, func(q auto.Question) bool { return q.Prompt })
}

func backAtWork(d *decision.Decision, run *auto.Run, answered func(auto.Question) bool) (changed bool) {
	withdrawn := run.Withdraw(answered)
	if withdrawn {
		run.Prompted(d.Now, true)
	}
	if d.Event.InSubagent() || run.Overdue(d.Now) {
		return withdrawn // only the main agent, in time, revives a run
	}
	revived := run.Revive()
	return revived || withdrawn
}

// EndTurn has hwip-auto say whether the model goes back to work. background is true while tasks of the session still run.
func EndTurn(background bool) Decider {
	return func(d *decision.Decision, _ *auto.Run) (changed bool) {
		ev := d.Event
		if ev.InSubagent() {
			return false
		}
		d.Then(func(answer *event.Answer) {
			outcome, err := send(ev, answer, auto.Request{Kind: auto.OnTurnEnd, Background: background})
			if err != nil {
				tellFailure(answer, err)
			}
			answer.ToUser(outcome.ToUser)
			if ev.Host.CommandHooks && ev.HasAdapter {
				answer.ToModel(outcome.ToModel) // this continues the turn too, and is not drawn as a hook's problem
			} else {
				answer.Continue = outcome.ToModel
			}
		})
		return false
	}
}

// CarryOn tells the model where the run stands after a turn that marchas itself has ended, which is no idle turn.
func CarryOn(d *decision.Decision, run *auto.Run) (changed bool) {
	d.Answer.ToModel(auto.Tag + " " + run.Next(d.Now))
	return false
}

// FailTurn tells hwip-auto of a turn that ended in an error of the API.
func FailTurn(ev *event.StopFailure) Decider {
	return func(d *decision.Decision, _ *auto.Run) (changed bool) {
		if ev.InSubagent() {
			return false
		}
		d.Then(func(answer *event.Answer) {
			if _, err := send(&ev.Common, answer, auto.Request{Kind: auto.OnAPIError, Text: ev.Reason}); err != nil {
				tellFailure(answer, err)
			}
		})
		return false
	}
}

// Pause answers Escape.
func Pause(d *decision.Decision, run *auto.Run) (changed bool) {
	switch {
	case d.Event.InSubagent():
		return false
	case !run.Timed() || run.NoGrace: // it has wrapped up or must now, so there is nothing to come back to
		return EndTurn(false)(d, run)
	case run.Paused:
		return false
	}
	run.Pause()
	d.Answer.ToUser("The run is paused and will revert nothing; its clock goes on. Type anything to continue, or /hwip-auto stop.")
	return true
}

// TurnOver finds an Escape at a permission prompt, which shows only as a turn that ended with no Stop.
func TurnOver(d *decision.Decision, run *auto.Run) (changed bool) {
	if stopWasAnswered := !run.WakeAt.IsZero(); stopWasAnswered {
		return false
	}
	return Pause(d, run)
}

// Rejoin tells the model again where it stands, after a compaction, a resume or a rewind.
func Rejoin(d *decision.Decision, run *auto.Run) (changed bool) {
	if d.Event.InSubagent() {
		return false
	}
	resumed := d.Event.Conversation.Source == event.Resumed
	askersAreGone := run.Closed || (resumed && len(run.Questions) > 0) // they ended with the host
	if askersAreGone {
		run.Closed, run.Questions = false, nil
	}
	d.Answer.ToModel(run.Summary(d.Now))
	return askersAreGone
}

// Attach is Rejoin for an adapter, which then gives the session the run's tools and watcher.
func Attach(d *decision.Decision, run *auto.Run) (changed bool) {
	d.Answer.InRun = !d.Event.InSubagent()
	return Rejoin(d, run)
}

// Leave notes that the run's session has been closed.
func Leave(_ *decision.Decision, run *auto.Run) (changed bool) {
	run.Away, run.Closed, run.Questions = true, true, nil
	return true
}
