// Package auto holds the rules of a time-boxed autonomous run. Start at [Run].
//
// It knows no host, disk, git or phone: callers pass in the time and what they
// saw, and store the run again when a method has changed it.
//
// # Promises
//
// Only the person moves a deadline later. Only a chosen button grants a command,
// and only once. Every list in a run is bounded.
package auto

import (
	"time"

	"marchas/internal/sys/store"
)

// Stage is how far a run has come.
type Stage string

// The stages, in the order a run passes them. +30m leads back to Working.
const (
	Opening   Stage = "opening"   // the opening question is not resolved yet
	Working   Stage = "working"   // the loop of units, and its wrap-up
	Closing   Stage = "closing"   // the report is out and the closing question open
	Reviewing Stage = "reviewing" // the model walks through the diff
	Ended     Stage = "ended"
)

// Run is the ledger of one run: its terms, and all that has happened in it.
type Run struct {
	ID      string `json:"id"` // random; ties the phone's Stop buttons and alarm to this run
	Session string `json:"session"`
	Project string `json:"project"`        // the folder, as spelled, that names auto-HASH
	Root    string `json:"root"`           // the checkout
	Mode    string `json:"mode,omitempty"` // the permission mode that the person was warned of
	Stage   Stage  `json:"stage"`

	Main    string `json:"main,omitempty"`     // the main checkout, if Root is a camp or another worktree
	Camp    string `json:"camp,omitempty"`     // the name of that camp's task
	NoPhone bool   `json:"no_phone,omitempty"` // questions and notices show at the terminal only
	Held    bool   `json:"held,omitempty"`     // the person said to wait, so silence no longer starts it

	Escalate string `json:"escalate,omitempty"` // the gear of each unit's last attempt

	Task       string        `json:"task,omitempty"`
	Plan       string        `json:"plan,omitempty"`
	Amendments []string      `json:"amendments,omitempty"` // what the person has said since
	Verifier   []string      `json:"verifier,omitempty"`
	Limit      time.Duration `json:"limit,omitempty"` // for one run of the verifier
	Branch     string        `json:"branch,omitempty"`
	Protected  []string      `json:"protected,omitempty"` // branches the run never works on
	Untracked  []string      `json:"untracked,omitempty"` // the first few files that predate it, for a guard that can't read the whole list
	Originals  string        `json:"originals,omitempty"` // from version 0.1.0: a tree with those files as they were
	Base       string        `json:"base,omitempty"`      // the commit it started from

	Timeout       time.Duration `json:"timeout,omitempty"`      // the project's own choice of Limit
	AtStart       *Standing     `json:"at_start,omitempty"`     // how the verifier stood before the work
	Latest        *Standing     `json:"latest,omitempty"`       // and how at the last commit
	ToldBlocked   []string      `json:"told_blocked,omitempty"` // checks of which the phone has heard that they can't pass
	VerifierNotes []string      `json:"-"`                      // further lines for the opening question

	Started  time.Time `json:"started"`
	Deadline time.Time `json:"deadline"`
	Minutes  int       `json:"minutes"`           // the budget that set Deadline
	Seen     time.Time `json:"seen"`              // the latest time written here
	Stopped  time.Time `json:"stopped,omitzero"`  // when it was told to wrap up
	Finished time.Time `json:"finished,omitzero"` // when it last wrapped up
	Reason   string    `json:"reason,omitempty"`  // why it ends

	Spending Spending `json:"spending,omitzero"`
	NoGrace  bool     `json:"no_grace,omitempty"` // the session's own budget has stopped it, so the model can't wrap up

	Paused  bool      `json:"paused,omitempty"`  // the person pressed Escape
	Away    bool      `json:"away,omitempty"`    // the session was closed, and has not worked since
	Yielded bool      `json:"yielded,omitempty"` // its time ran out while it was paused or away
	Closed  bool      `json:"closed,omitempty"`  // the session is closed right now
	Watched bool      `json:"watched,omitempty"` // a watcher has attached, so its absence means a dead host
	WakeAt  time.Time `json:"wake_at,omitzero"`  // the turn is over; when to start another

	IdleTurns  int    `json:"idle_turns,omitempty"`
	IdleTree   string `json:"idle_tree,omitempty"`  // the tree when a turn last ended
	Unanswered int    `json:"unanswered,omitempty"` // permission prompts in a row
	APIErrors  int    `json:"api_errors,omitempty"` // failed turns in a row
	APIError   string `json:"api_error,omitempty"`

	Units      []Unit            `json:"units,omitempty"`
	Landing    *Landing          `json:"landing,omitempty"`
	Reverting  bool              `json:"reverting,omitempty"`  // work is saved, but the tree may not be clean yet
	Byproducts map[string]string `json:"byproducts,omitempty"` // files the verifier wrote, and how it left them
	Saved      []Saved           `json:"saved,omitempty"`
	Altered    []string          `json:"altered,omitempty"`  // the person's files that changed, and where their copies are
	PutBack    []string          `json:"put_back,omitempty"` // those that a revert restored
	Withheld   []string          `json:"withheld,omitempty"` // new files that no commit takes, and why
	Fallbacks  []string          `json:"fallbacks,omitempty"`
	Outages    []string          `json:"outages,omitempty"`
	Skipped    []Skip            `json:"skipped,omitempty"`
	Blockers   []string          `json:"blockers,omitempty"`
	Approved   []string          `json:"approved,omitempty"`
	Remaining  []string          `json:"remaining,omitempty"`

	Grants    []string   `json:"grants,omitempty"`
	Spent     string     `json:"spent,omitempty"` // a grant just used, which the host may still prompt for
	Inbox     []Message  `json:"inbox,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	Notices   []string   `json:"notices,omitempty"` // for the terminal, not yet shown

	Answers  []string `json:"answers,omitempty"` // what the person tapped or typed
	Diffstat Diffstat `json:"diffstat,omitzero"`

	Asked time.Time `json:"asked,omitzero"` // when it last asked the person
	Wrote time.Time `json:"wrote,omitzero"` // when it last sent news to a phone that it shares
	Alarm Alarm     `json:"alarm,omitempty"`

	Heartbeat time.Time `json:"heartbeat,omitzero"`
	Armed     time.Time `json:"armed,omitzero"`  // when the alarm was last seen to
	Heard     []string  `json:"heard,omitempty"` // ids of the phone's messages already acted on
	Halt      bool      `json:"halt,omitempty"`  // it ended under a running turn, which no guard holds any more
}

// Saved is a ref that holds work taken out of the tree.
type Saved struct {
	Ref  string `json:"ref"`
	What string `json:"what"`
}

// Skip is an action that was wanted and not carried out.
type Skip struct {
	Action string `json:"action"`
	Why    string `json:"why"`
}

// New returns a run in its opening stage, with the budget starting now.
func New(id, session, project, root string, now time.Time, budget time.Duration) Run {
	return Run{
		ID: id, Session: session, Project: project, Root: root, Stage: Opening,
		WakeAt: now.Add(wakeRetry), Started: now, Seen: now, Deadline: now.Add(budget).Truncate(time.Second), Minutes: int(budget.Round(time.Minute) / time.Minute),
	}
}

// Live reports whether the run still holds its session.
func (r *Run) Live() bool { return r != nil && r.Stage != "" && r.Stage != Ended }

// Timed reports whether the deadline applies, and auto-HASH should exist.
func (r *Run) Timed() bool { return r.Stage == Opening || r.Stage == Working }

// End closes the run. A reason given earlier stands.
func (r *Run) End(now time.Time, reason string) {
	r.Conclude(now, reason)
	r.Stage, r.Questions = Ended, nil
}

// Conclude leaves the loop and fixes why, unless that is known already.
func (r *Run) Conclude(now time.Time, reason string) {
	if !r.Timed() {
		return
	}
	if r.Reason == "" && !now.Before(r.Deadline) {
		r.Reason = "the deadline was reached"
	}
	if r.Reason == "" {
		r.Reason = reason
	}
	r.Stage, r.Finished, r.Grants, r.Spent, r.WakeAt = Closing, now, nil, "", time.Time{}
}

// ToUser queues a line for the terminal.
func (r *Run) ToUser(notice string) { r.Notices = store.AppendKeeping(r.Notices, notice, 20) }

// NotePutBack has the report say that a revert restored one of the person's files.
func (r *Run) NotePutBack(line string) { r.PutBack = store.AppendKeeping(r.PutBack, line, maxEntries) }

// maxEntries bounds each list of the report. A question takes minutes to time
// out, so eight hours cannot fill it with fallbacks.
const maxEntries = 500
