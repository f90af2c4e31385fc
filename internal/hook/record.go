package hook

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"marchas/internal/hook/conversation"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/sys/store"
)

// onRecord loads the session's record, lets decide work on it, and saves it if it changed.
// If the record can't be kept, the answer stands and the effects are dropped.
func onRecord(d *decision.Decision, decide func()) { _, _ = transact(d, decide) }

// onRecordForCommand is onRecord for the person's command, which must not claim a change that was not saved.
func onRecordForCommand(d *decision.Decision, decide func()) {
	wasRestricted := d.Session().HasRestrictionFile()
	stored, err := transact(d, decide)
	switch {
	case err == nil:
	case reflect.DeepEqual(d.Record, stored):
		d.Answer.ToUser(cannotKeep(err))
	default:
		if !wasRestricted {
			// A full disk has room for the empty restriction file, which alone would refuse every call.
			d.Session().TakeBackRestrictionFile()
		}
		d.Record, d.Answer = stored, event.Answer{Log: d.Answer.Log}
		d.Answer.Reply(fmt.Sprintf("Nothing changed: marchas can't keep this session's record: %v.%s", err, cure(err)))
	}
}

// transact decides first with no lock, so that an event that changes nothing waits for nobody and writes
// nothing. If another process has changed the record meanwhile, it decides again under the lock.
func transact(d *decision.Decision, decide func()) (stored session.Record, err error) {
	undecided := *d
	var fromOpening int // notices
	attempt := func() {
		*d = undecided
		conversation.Open(d, stored)
		fromOpening = len(d.Answer.Notices)
		decide()
	}

	stored, damage, err := load(d)
	attempt()
	if err == nil && !reflect.DeepEqual(d.Record, stored) {
		_, err = d.Session().Update(func(record *session.Record) error {
			if !reflect.DeepEqual(*record, stored) {
				stored = *record
				attempt()
			}
			d.Stamp()
			*record = d.Record
			return nil
		})
		d.Answer.Logf("record saved: %v", err == nil)
	}
	if err != nil {
		d.Answer.Logf("state: %v", err)
		d.Effects = undecided.Effects
		// Without a record every event opens the session anew. Its start has said what that brings.
		if d.Event.Conversation.Source == "" {
			d.Answer.Notices = slices.Delete(d.Answer.Notices, len(undecided.Answer.Notices), fromOpening)
		}
		return stored, err
	}
	d.Answer.AgentSaved = d.Event.Conversation.StartAgent != "" || d.Event.Conversation.UnsavedAgent != ""
	d.Answer.ToUser(damage)
	return stored, nil
}

// load reads the session's record. It replaces a damaged one, and then returns a notice of that too.
func load(d *decision.Decision) (stored session.Record, damage string, err error) {
	// The new record is stored at once, or the next event would take the session for a new one, which has defaults.
	replace := func(record *session.Record) error {
		if !record.Exists() {
			*record = conversation.AfterLoss(*d)
		}
		return nil
	}
	stored, err = d.Session().Load()
	if store.IsDamaged(err) {
		stored, err = d.Session().Update(replace)
	}
	if store.IsDamaged(err) { // that update has set it aside, unless another process had
		damage = fmt.Sprintf("The session's record %v. It starts afresh, in medium.", err)
		stored, err = d.Session().Update(replace)
	}
	return stored, damage, err
}

func cannotKeep(err error) string {
	return fmt.Sprintf("marchas can't keep this session's record, so gears and agents stay as they are: %v.%s", err, cure(err))
}

func cure(err error) string {
	if _, newer := errors.AsType[*store.NewerError](err); newer {
		return "" // its message says to upgrade
	}
	if errors.Is(err, store.ErrLocked) {
		return " Try again."
	}
	return " Make the state folder writable, or point XDG_STATE_HOME at one that is."
}
