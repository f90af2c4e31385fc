package autohook

import (
	"cmp"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
)

// Prompt takes the person's prompt as the answer to an open question, or else as steering, which the model is told it is.
func Prompt(d *decision.Decision, ev *event.Prompt) { takeWords(d, ev.Text, true) }

// Typed is Prompt for a line that the host holds back for now. It comes again as a prompt, unless it was an answer.
func Typed(d *decision.Decision, ev *event.Typed) { takeWords(d, ev.Text, false) }

func takeWords(d *decision.Decision, words string, reachesModel bool) {
	run := load(d, tellFailure)
	if run == nil {
		return
	}
	words = strings.TrimSpace(words)
	byMachine := !d.Event.ByPerson || strings.Contains(words, auto.Tag) || strings.HasPrefix(words, "<task-notification>")
	if words == "" || byMachine {
		decideAndSave(d, run, learnMode, tellFailure)
		return
	}
	if gone := wrapUpIfOverdue(d, run, tellFailure); !gone {
		decideAndSave(d, run, steer(words, reachesModel), tellFailure)
	}
}

func steer(words string, reachesModel bool) Decider {
	return func(d *decision.Decision, run *auto.Run) (changed bool) {
		if q := run.Pending(d.Now); q != nil {
			q.Reply(words)
			if q.Stops(*q.Answer) && run.Stage == auto.Working {
				run.Stop(d.Now, "the person stopped it at the terminal") // even if whoever asked has died
			}
			d.Answer.Reply("Answered: " + cmp.Or(q.Label(q.Answer.ActionID), q.Answer.Text))
			return true
		}
		run.Typed(d.Now, words)
		if reachesModel {
			d.Answer.ToModel(auto.Tag + " The person typed this during the run: it steers, and approves no command. " + run.Next(d.Now))
		}
		return true
	}
}
