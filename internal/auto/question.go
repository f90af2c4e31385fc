package auto

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"marchas/internal/phone"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

// The ids of the binary's own buttons.
const (
	ActStart   = "start"
	ActStop    = "stop"
	ActSkip    = "skip"
	ActApprove = "approve"
	ActExtend  = "extend"
	ActReview  = "review"
	ActDone    = "done"
)

// How long questions wait.
const (
	DefaultWait = 180 * time.Second
	ClosingWait = 300 * time.Second
	MaxWait     = 600 * time.Second
)

// Question is open on the phone and at the terminal at once.
type Question struct {
	ID          string         `json:"id"`
	Title       string         `json:"title"`
	Body        string         `json:"body,omitempty"`
	Note        string         `json:"-"` // follows Body, and may be cut where Body may not
	Choices     []phone.Action `json:"choices,omitempty"`
	Placeholder string         `json:"placeholder,omitempty"`
	Fallback    string         `json:"fallback,omitempty"` // a choice's id
	Until       time.Time      `json:"until"`
	Approval    bool           `json:"approval,omitempty"` // Body is a command or a call, which the first choice allows
	Prompt      bool           `json:"prompt,omitempty"`   // it relays a permission prompt of the host
	Agent       string         `json:"agent,omitempty"`    // whose prompt
	Shown       bool           `json:"shown,omitempty"`    // the terminal has seen the body
	Answer      *phone.Answer  `json:"answer,omitempty"`   // given at the terminal
}

// Taken returns the id of the choice that an answer comes to: the fallback after silence.
func (q *Question) Taken(a phone.Answer) string {
	if a.Outcome == phone.TimedOut {
		return q.Fallback
	}
	return a.ActionID
}

// Stops reports whether an answer means "wrap up now".
func (q *Question) Stops(a phone.Answer) bool { return q.Taken(a) == ActStop || EndsRun(a.Text) }

// Label returns the label of a choice, or its id if it is not offered.
func (q *Question) Label(id string) string {
	if i := slices.IndexFunc(q.Choices, func(c phone.Action) bool { return c.ID == id }); i >= 0 {
		return q.Choices[i].Label
	}
	return id
}

// Offers reports whether one of the choices has this id.
func (q *Question) Offers(id string) bool {
	return slices.ContainsFunc(q.Choices, func(c phone.Action) bool { return c.ID == id })
}

// Approves reports whether a choice allows what the run may not do by itself.
func (q *Question) Approves() bool { return q.Approval || q.Offers(ActApprove) }

// NoFirst words an approval for a run without a phone, so that the habit of
// taking the first choice allows nothing.
//
// The person types the answer. The host's own dialog would not do: in Claude
// Code any other hook can answer it, with no key pressed.
func (q *Question) NoFirst() {
	if q.Approves() && len(q.Choices) == 2 && q.Choices[1].ID == ActSkip {
		q.Choices = []phone.Action{{ID: ActSkip, Label: "No"}, {ID: q.Choices[0].ID, Label: "Yes"}}
	}
}

// AsOpening reads words that answer the opening question as the choice that they plainly mean, if they do.
func (q *Question) AsOpening(a phone.Answer) phone.Answer {
	if a.Outcome != phone.Typed {
		return a
	}
	id, picked := q.picked(strings.Trim(a.Text, ".!) "))
	switch consent := ConsentOf(a.Text); {
	case picked:
	case consent == Declines:
		id = ActStop
	case consent == Agrees && !EndsRun(a.Text):
		id = ActStart
	default:
		return a
	}
	return phone.Answer{Outcome: phone.Tapped, ActionID: id}
}

// OnSilence says what happens if nobody answers within wait.
func (q *Question) OnSilence(wait time.Duration) string {
	outcome := "the agent takes the safest way"
	if q.Fallback != "" {
		outcome = q.Label(q.Fallback)
	}
	return fmt.Sprintf("With no answer in %d s: %s.", int(wait/time.Second), outcome)
}

// Menu lists the choices as the terminal offers them.
func (q *Question) Menu() string {
	var b strings.Builder
	for i, c := range q.Choices {
		if i == 0 && c.ID == ActSkip && q.Approves() {
			c.Label += " (the default)"
		}
		fmt.Fprintf(&b, "[%d] %s · ", i+1, c.Label)
	}
	if b.Len() == 0 {
		return "Type your answer and press Enter."
	}
	return b.String() + "or your own words; type it and press Enter"
}

// Pending returns the oldest question that still waits, or nil.
func (r *Run) Pending(now time.Time) *Question {
	for i := range r.Questions {
		if q := &r.Questions[i]; q.Answer == nil && now.Before(q.Until) {
			return q
		}
	}
	return nil
}

// Asking reports whether some process still waits on a question.
func (r *Run) Asking(now time.Time) bool {
	return slices.ContainsFunc(r.Questions, func(q Question) bool { return now.Before(q.Until.Add(10 * time.Second)) })
}

// AnswerClosing answers the closing question, and reports whether it was open.
func (r *Run) AnswerClosing(now time.Time, choice string) bool {
	q := r.Pending(now)
	if q == nil || r.Stage != Closing {
		return false
	}
	q.Answer = &phone.Answer{Outcome: phone.Tapped, ActionID: choice}
	return true
}

// ForTerminal is the question as the transcript keeps it.
func (q *Question) ForTerminal() string {
	body := q.Body
	if q.Shown {
		body = body[strings.LastIndexByte(body, '\n')+1:]
	}
	return q.Title + "\n" + body
}

// Reply answers the question with a line typed at the terminal: a choice's
// number or label picks it, and anything else is free text.
func (q *Question) Reply(line string) {
	line = strings.TrimSpace(line)
	q.Answer = &phone.Answer{Outcome: phone.Typed, Text: text.Cut(line, maxMessage)}
	if id, ok := q.picked(line); ok {
		q.Answer = &phone.Answer{Outcome: phone.Tapped, ActionID: id}
	}
}

func (q *Question) picked(line string) (id string, ok bool) {
	for i, c := range q.Choices {
		if line == strconv.Itoa(i+1) || strings.EqualFold(line, c.Label) {
			return c.ID, true
		}
	}
	return "", false
}

// Pose opens a question, and forgets those whose asker must have died.
func (r *Run) Pose(now time.Time, q Question) {
	r.Questions = slices.DeleteFunc(r.Questions, func(old Question) bool { return now.After(old.Until.Add(time.Minute)) })
	r.Questions, r.Asked = store.AppendKeeping(r.Questions, q, 20), now
}

// Question returns the open question with that id, or nil if it was withdrawn.
func (r *Run) Question(id string) *Question {
	if i := slices.IndexFunc(r.Questions, func(q Question) bool { return q.ID == id }); i >= 0 {
		return &r.Questions[i]
	}
	return nil
}

// Withdraw closes the questions that match, and reports whether there were any.
func (r *Run) Withdraw(match func(Question) bool) bool {
	before := len(r.Questions)
	r.Questions = slices.DeleteFunc(r.Questions, match)
	return len(r.Questions) < before
}

// Resolve closes a question and records what the report must tell of it.
func (r *Run) Resolve(now time.Time, q Question, a phone.Answer) {
	r.Withdraw(func(open Question) bool { return open.ID == q.ID })
	outcome := "left to the agent"
	if q.Fallback != "" {
		outcome = q.Label(q.Fallback)
	}
	switch title := text.Cut(strings.TrimPrefix(q.Title, r.Label()+": "), 200); {
	case a.Outcome == phone.Outage:
		r.Outage(fmt.Sprintf("%s (not answered; default: %s)", title, outcome), a.Reason)
	case !a.Answered():
		r.Fallbacks = store.AppendKeeping(r.Fallbacks, title+" → "+outcome, maxEntries)
	default:
		given := q.Label(a.ActionID)
		if a.ActionID == "" {
			given = strconv.Quote(text.Cut(a.Text, 200))
		}
		r.Answers, r.IdleTurns = store.AppendKeeping(r.Answers, title+" → "+given, maxEntries), 0
	}
	switch {
	case q.Stops(a) && a.Answered():
		r.Stop(now, "the person stopped it")
	case q.Stops(a):
		r.Stop(now, "a question went unanswered, and its fallback was to stop")
	}
}

// Outage records that something did not reach the phone.
func (r *Run) Outage(what, cause string) {
	r.Outages = store.AppendKeeping(r.Outages, text.Cut(what, 300)+": "+text.Cut(cause, 200), 50)
}

// Grant lets that exact action through once.
func (r *Run) Grant(action string) {
	r.Grants = store.AppendKeeping(r.Grants, action, 20)
	r.Approve(action)
}

// Approve records that the person allowed an action, which is no longer skipped.
func (r *Run) Approve(action string) {
	r.forgetSkip(action)
	r.Approved = store.AppendKeeping(r.Approved, text.Cut(action, maxAction), 100)
}

// Spend uses up the grant for an action, and reports whether there was one.
func (r *Run) Spend(action string) bool {
	i := slices.Index(r.Grants, action)
	if i < 0 {
		return false
	}
	r.Grants, r.Spent = slices.Delete(r.Grants, i, i+1), action
	return true
}

// maxAction is the most characters of an action that the report keeps.
const maxAction = 300

// Skip records an action that was not carried out; the latest reason stands.
func (r *Run) Skip(action, why string) {
	r.forgetSkip(action)
	r.Skipped = store.AppendKeeping(r.Skipped, Skip{Action: text.Cut(action, maxAction), Why: text.Cut(why, 200)}, 100)
}

func (r *Run) forgetSkip(action string) {
	r.Skipped = slices.DeleteFunc(r.Skipped, func(s Skip) bool { return s.Action == text.Cut(action, maxAction) })
}
