// Package conversation keeps a session's record and its conversation in agreement: through a start,
// a resume, a fork, a rewind and a compaction, the model's last instructions are those in force.
package conversation

import (
	"cmp"
	"fmt"
	"slices"

	"marchas/internal/hook/agenthook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/hook/session"
)

const (
	recordLost    = "its record was lost or damaged while it was under a restriction"
	recordExpired = "this session's record has expired"
)

// Open makes the stored record the one that the deciders work on. It may be missing, expired or written by hand.
func Open(d *decision.Decision, stored session.Record) {
	d.Record = stored
	byHand := stored.Host == ""
	// A restriction outlives its record until the person can be told that it ends.
	mayEnd := !stored.Restricted() || d.Event.BeforeWork
	switch {
	case !stored.Exists():
		begin(d)
	case byHand && d.Facts.HasRestrictionFile(d.Session()): // marchas wrote that file, but not this record
		d.Record.Blocked = recordLost
	case byHand && stored.Agent != "":
		agenthook.Reread(d)
	case stored.Expired(d.Now) && mayEnd:
		d.Record = session.Record{Told: stored.Told}
		d.Stamp()
		if stored.Restricted() {
			tellEnded(d, stored.Agent, recordExpired)
		}
	}
	agenthook.StartAgain(d)
}

// AfterLoss is the record that replaces a damaged one.
func AfterLoss(d decision.Decision) session.Record {
	d.Record = session.Record{}
	if d.Facts.HasRestrictionFile(d.Session()) {
		d.Record.Blocked = recordLost
	}
	d.Stamp()
	return d.Record
}

// begin gives a session without a record its start: the defaults if it is new, and none if it carries on.
func begin(d *decision.Decision) {
	if d.Facts.HasRestrictionFile(d.Session()) {
		// Either the record is lost, or it is being written just now; then the lock sorts it out.
		d.Record.Blocked = recordLost
		return
	}
	if ended, err := d.Facts.Expiry(d.Session()); err == nil {
		beginAfterExpiry(d, ended)
		return
	}
	past := d.Event.Conversation
	if past.Underway || slices.Contains([]event.Source{event.Resumed, event.Compaction, event.Forked}, past.Source) {
		d.Record.ParentUnknown = true
		return
	}
	gearhook.Begin(d)
	agenthook.Begin(d)
}

func beginAfterExpiry(d *decision.Decision, ended session.Ended) {
	d.Stamp()
	if d.Event.BeforeWork {
		tellEnded(d, ended.Agent, recordExpired)
	} else {
		d.Record.Blocked = "its record expired while agent " + ended.Agent + " was at work"
	}
	d.Then(func(*event.Answer) { _ = d.Session().Expiry().Remove() }) // the sweep gets one that stays
}

func tellEnded(d *decision.Decision, agent, why string) {
	d.Answer.ToUser(fmt.Sprintf("The restrictions of agent %s have ended: %s. /agent %[1]s brings them back.", cmp.Or(agent, "NAME"), why))
}
