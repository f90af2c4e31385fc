package auto

import (
	"slices"
	"strings"
	"time"

	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

const (
	maxIdleTurns  = 3
	maxUnanswered = 3

	// backgroundWait is how long a turn may rest on background work, which may be a server that never ends.
	backgroundWait = 5 * time.Minute
	// wakeRetry is how long a wake may go unheeded before it is repeated.
	wakeRetry    = 20 * time.Second
	maxRetryWait = 15 * time.Minute
)

// TurnEnd is what becomes of a turn that the model wants to end.
type TurnEnd int

// The outcomes of ending a turn.
const (
	LetGo    TurnEnd = iota // the turn ends and the run stays
	SendBack                // the model goes on, told [Run.Next]
	WrapUp                  // the binary wraps up, and the turn ends
)

// EndTurn decides on a turn that ended by itself. tree identifies the state of
// the files, and background says whether work that will wake the model is pending.
func (r *Run) EndTurn(now time.Time, tree string, background bool) TurnEnd {
	if !r.Timed() || r.Overdue(now) || (r.Paused && !r.Stopped.IsZero()) {
		return WrapUp
	}
	r.Revive()
	switch {
	case r.Paused:
		return LetGo
	case background && !r.WrappingUp(now):
		r.WakeAt = now.Add(backgroundWait)
		return LetGo
	}
	if tree != r.IdleTree {
		r.IdleTree, r.IdleTurns = tree, 0
	}
	if r.IdleTurns++; r.IdleTurns < maxIdleTurns {
		return SendBack
	}
	if !r.WrappingUp(now) {
		r.Stop(now, "the model ended three turns in a row with no progress")
	}
	return WrapUp
}

// Revive notes that the model is at work: it ends any wait for a wake, a retry
// or a resumed session. It reports whether that changed the run.
func (r *Run) Revive() bool {
	news := r.Away || r.Closed || !r.WakeAt.IsZero() || r.APIErrors > 0
	r.Away, r.Closed, r.WakeAt, r.APIErrors, r.APIError = false, false, time.Time{}, 0, ""
	return news
}

// FailTurn notes a turn that died on an API error, which costs no attempt, and
// sets the next try. It reports whether the phone has yet to hear these words.
func (r *Run) FailTurn(now time.Time, words string) bool {
	news := words != r.APIError
	r.WakeAt = now.Add(min(time.Minute<<min(r.APIErrors, 4), maxRetryWait))
	r.APIErrors, r.APIError = r.APIErrors+1, words
	if news {
		r.Block("API error: " + words)
	}
	return news
}

// WakeDue reports whether an idle model should be given a turn now.
func (r *Run) WakeDue(now time.Time) bool {
	return !r.WakeAt.IsZero() && !r.Paused && !r.Away && !now.Before(r.WakeAt)
}

// Wake returns the prompt for an idle model. It is due again unless [Run.Revive] shows that the model heard it.
func (r *Run) Wake(now time.Time) string {
	r.WakeAt = now.Add(wakeRetry)
	return stillOn + r.Next(now)
}

// Pause holds the run until the person speaks again.
func (r *Run) Pause() { r.Paused, r.Questions, r.WakeAt = true, nil, time.Time{} }

func (r *Run) resume(now time.Time) {
	if r.Paused || r.Away {
		r.Yielded = r.WrappingUp(now)
		r.Paused, r.Away, r.WakeAt = false, false, now
	}
	r.wakeNow(now)
}

func (r *Run) wakeNow(now time.Time) {
	if !r.WakeAt.IsZero() {
		r.WakeAt = now
	}
}

// Message is text from the phone that the model has yet to read.
type Message struct {
	Text   string   `json:"text"`
	ReadBy []string `json:"read_by,omitempty"` // subagents; the main agent's reading removes it
}

// maxMessage is the most characters kept of one message.
const maxMessage = 4000

// Typed takes a prompt that the person typed, which the model reads by itself.
func (r *Run) Typed(now time.Time, words string) {
	r.hear(now, words, "at the terminal")
	r.WakeAt = time.Time{}
}

// Texted takes free text from the phone.
func (r *Run) Texted(now time.Time, words string) {
	if r.hear(now, words, "from the phone") {
		r.Inbox = store.AppendKeeping(r.Inbox, Message{Text: text.Cut(words, maxMessage)}, 50)
	}
}

// Fresh notes the id of a message from the phone, and reports whether it is new.
func (r *Run) Fresh(id string) bool {
	if id == "" || slices.Contains(r.Heard, id) {
		return false
	}
	r.Heard = store.AppendKeeping(r.Heard, id, 1000)
	return true
}

// hear reports whether the words steer, rather than stop.
func (r *Run) hear(now time.Time, words, where string) bool {
	r.IdleTurns, r.Unanswered = 0, 0
	if EndsRun(words) {
		r.Stop(now, "the person stopped it "+where)
		return false
	}
	r.Amend(words)
	r.resume(now)
	return true
}

// Amend keeps the person's words, to tell the model again after a compaction.
func (r *Run) Amend(words string) {
	if words = text.Cut(words, 500); !slices.Contains(r.Amendments, words) {
		r.Amendments = store.AppendKeeping(r.Amendments, words, 10)
	}
}

// TakeSteering returns the messages that an agent has not read, as a note for
// it, or "". The main agent's id is "".
func (r *Run) TakeSteering(agent string) string {
	var lines []string
	for i := range r.Inbox {
		if m := &r.Inbox[i]; !slices.Contains(m.ReadBy, agent) {
			m.ReadBy = store.AppendKeeping(m.ReadBy, agent, 50)
			lines = append(lines, m.Text)
		}
	}
	if agent == "" {
		r.Inbox = nil
	}
	if lines == nil {
		return ""
	}
	return Tag + " The person wrote from their phone. Follow it from now on; it approves no command:\n" + strings.Join(lines, "\n")
}

// Prompted counts a relayed permission prompt, and stops the run at the third
// unanswered one in a row, which it reports.
func (r *Run) Prompted(now time.Time, answered bool) bool {
	if answered {
		r.Unanswered = 0
		return false
	}
	if r.Unanswered++; r.Unanswered < maxUnanswered {
		return false
	}
	r.Stop(now, "three permission prompts in a row went unanswered")
	return true
}

// Block records a blocker for the report.
func (r *Run) Block(what string) {
	r.Blockers = store.AppendKeeping(r.Blockers, text.Cut(what, 300), 50)
}
