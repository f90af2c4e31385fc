package auto

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"marchas/internal/git"
	"marchas/internal/sys/store"
)

// MaxReds is the number of red results that reverts a unit.
const MaxReds = 3

// heartbeatGap is the least time between two heartbeats.
const heartbeatGap = 15 * time.Minute

// Unit is the smallest piece of work that can be verified and committed alone.
// It is open until it has a Commit or is Skipped.
type Unit struct {
	Title     string   `json:"title"`
	Reds      []string `json:"reds,omitempty"`  // the tree of each red attempt
	Green     string   `json:"green,omitempty"` // a tree that passed but was not committed
	Commit    string   `json:"commit,omitempty"`
	Subject   string   `json:"subject,omitempty"`
	Announced bool     `json:"announced,omitempty"` // a heartbeat has named it
	Skipped   string   `json:"skipped,omitempty"`   // why
	Ref       string   `json:"ref,omitempty"`       // where its work is kept
	// Undisturbed is the fingerprint that the last attempt left, until the model does something.
	Undisturbed string `json:"undisturbed,omitempty"`
}

// Landing is a commit about to be put on the branch. It is written first, so
// that whoever finds it after a crash can see whether it arrived.
type Landing struct {
	Commit  string `json:"commit"`
	Parent  string `json:"parent"`
	Subject string `json:"subject"`
}

// OpenUnit returns the unit being worked on, or nil.
func (r *Run) OpenUnit() *Unit {
	if n := len(r.Units); n > 0 && r.Units[n-1].Commit == "" && r.Units[n-1].Skipped == "" {
		return &r.Units[n-1]
	}
	return nil
}

// Gear is the gear that the run wants while the open unit is on its last attempt, and "" at any other time.
func (r *Run) Gear() string {
	if u := r.OpenUnit(); u != nil && r.Stage == Working && len(u.Reds) == MaxReds-1 {
		return r.Escalate
	}
	return ""
}

// EscalationNote tells the person of --escalate, or is "".
func (r *Run) EscalationNote() string {
	if r.Escalate == "" {
		return ""
	}
	return "A unit that is red twice gets its last attempt in the gear " + r.Escalate + "."
}

// CanOpen says why no unit may open now, or returns nil.
func (r *Run) CanOpen(now time.Time) error {
	switch {
	case r.Stage == Opening && !r.WrappingUp(now):
		return errors.New(startFirst)
	case !r.Timed() || r.WrappingUp(now):
		return errors.New(r.Next(now))
	case r.InMargin(now):
		return fmt.Errorf("only %s left, which is inside the wrap-up margin of %s, so no new unit opens. %s", Span(r.Left(now)), Span(r.Margin()), r.Next(now))
	}
	return nil
}

// Open begins a unit. One that is still open, which the caller has found to
// have changed nothing, only takes the new title: its attempts stay spent.
func (r *Run) Open(title string) {
	if u := r.OpenUnit(); u != nil {
		u.Title = title
		return
	}
	r.Units = store.AppendKeeping(r.Units, Unit{Title: title}, maxEntries)
	r.IdleTurns = 0
}

// Land closes the open unit with the commit that was landing.
func (r *Run) Land() {
	if u := r.OpenUnit(); u != nil && r.Landing != nil {
		u.Commit, u.Subject, u.Green, u.Reds = r.Landing.Commit, r.Landing.Subject, "", nil
	}
	r.Landing, r.IdleTurns = nil, 0
}

// SetAside records the open unit as skipped, and ref, if any, as holding what was in the tree.
func (r *Run) SetAside(why, ref string) {
	what := "changes outside any unit"
	if u := r.OpenUnit(); u != nil {
		u.Skipped, u.Ref, what = why, ref, u.Title
		r.IdleTurns = 0
	}
	if ref != "" {
		r.Saved = store.AppendKeeping(r.Saved, Saved{Ref: ref, What: what}, maxEntries)
	}
}

// HeartbeatDue reports whether commits wait to be announced, and may be now. An open question goes first.
func (r *Run) HeartbeatDue(now time.Time) bool {
	return r.Stage == Working && now.Sub(r.Heartbeat) >= heartbeatGap && r.Pending(now) == nil &&
		slices.ContainsFunc(r.Units, func(u Unit) bool { return u.Commit != "" && !u.Announced })
}

// TakeHeartbeat returns the text that announces what has landed since the last
// heartbeat, or "" if none is due.
func (r *Run) TakeHeartbeat(now time.Time) string {
	if !r.HeartbeatDue(now) {
		return ""
	}
	var b strings.Builder
	for i := range r.Units {
		if u := &r.Units[i]; u.Commit != "" && !u.Announced {
			u.Announced = true
			fmt.Fprintf(&b, "%s %s\n", git.Short(u.Commit), u.Subject)
		}
	}
	r.Heartbeat = now
	return b.String() + r.progress() + Span(r.Left(now)) + " left." + r.CostSentence()
}
