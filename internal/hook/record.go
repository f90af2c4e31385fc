package hook

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	"marchas/internal/gear"
	"marchas/internal/hook/event"
	"marchas/internal/hook/session"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

const (
	agentVariable = "MARCHAS_AGENT"
	recordLost    = "its record was lost or damaged while it was under a restriction"
	// mostReported bounds the memory of notices that are given once.
	mostReported = 40
)

// transact runs decide on the session's record. The first run takes no lock, so an event that changes
// nothing waits for nobody and writes nothing. One that does is decided again under the lock.
func (c *call) transact(decide func()) {
	stored, err := c.id.Load()
	var damage string
	if _, damaged := errors.AsType[*store.DamagedError](err); damaged {
		stored, err = c.id.Update(c.replaceLost)
		if _, setAside := errors.AsType[*store.DamagedError](err); setAside {
			damage = fmt.Sprintf("The session's record %v. It starts afresh, in medium.", err)
			stored, err = c.id.Update(c.replaceLost)
		}
	}
	changed := c.attempt(stored, decide)
	if err == nil && changed {
		_, err = c.id.Update(func(record *session.Record) error {
			if !reflect.DeepEqual(*record, stored) {
				stored = *record
				c.attempt(stored, decide)
			}
			*record = c.stamped()
			return nil
		})
		c.debugf("record saved: %v", err == nil)
	}
	if err != nil {
		c.unsaved(stored, changed, err)
		return
	}
	c.out.Notify(damage)
	for _, work := range c.afterwards {
		work()
	}
}

// replaceLost makes sure that a lost record is not taken for a new session's, which has defaults.
func (c *call) replaceLost(record *session.Record) error {
	if !record.Exists() {
		c.rec = session.Record{}
		if c.id.Marked() {
			c.rec.Blocked = recordLost
		}
		*record = c.stamped()
	}
	return nil
}

// attempt decides from stored, forgetting any earlier attempt, and reports whether the record changed.
func (c *call) attempt(stored session.Record, decide func()) bool {
	c.rec, c.afterwards, c.brief, c.confinement = stored, nil, nil, unconfined
	*c.out = event.Answer{}
	switch {
	case !stored.Exists():
		c.begin()
	case stored.Host == "" && c.id.Marked(): // marchas wrote the marker, but not this record
		c.rec.Blocked = recordLost
	case stored.Host == "" && stored.Agent != "": // written by hand, with only the agent's name
		c.rereadAgent()
	case stored.Expired(c.now) && (!stored.Restricted() || c.personIsPresent()):
		c.rec = session.Record{Told: stored.Told}
		c.rec = c.stamped()
		c.tellEnded(stored.Agent, stored.Restricted(), "this session's record has expired")
	}
	decide()
	return !reflect.DeepEqual(c.rec, stored)
}

// personIsPresent is true of the events at which the end of a restriction can be told before any tool runs.
func (c *call) personIsPresent() bool {
	return slices.Contains([]string{event.SessionStart, event.SessionLoad, event.UserPromptSubmit, event.Command}, c.ev.Name) &&
		c.ev.Text("source") != "compact"
}

func (c *call) tellEnded(agent string, restricted bool, why string) {
	if restricted {
		c.out.Notify(fmt.Sprintf("The restrictions of agent %s have ended: %s. /agent %[1]s brings them back.", cmp.Or(agent, "NAME"), why))
	}
}

// stamped is the record as it is to be stored.
func (c *call) stamped() session.Record {
	record := c.rec
	if !record.Exists() {
		record.Gear = gear.Medium
	}
	if record.Host == "" {
		record.Host, record.Cwd = c.ev.Host, c.ev.Cwd
		// A legacy record has a gear and no date, and keeps having none.
		if !c.rec.Exists() && record.ShiftedAt.IsZero() {
			record.CreatedAt = c.now.UTC().Truncate(time.Second)
		}
	}
	return record
}

// begin gives a session without a record its start: the defaults if it is new, and none if it carries on.
func (c *call) begin() {
	if c.id.Marked() {
		// Either the record is lost, or it is being written just now; then the lock sorts it out.
		c.rec.Blocked = recordLost
		return
	}
	if ended, err := c.id.Expiry().Load(); err == nil {
		if c.rec = c.stamped(); c.personIsPresent() {
			c.tellEnded(ended.Agent, true, "this session's record has expired")
		} else {
			c.rec.Blocked = "its record expired while agent " + ended.Agent + " was at work"
		}
		c.later(func() { _ = c.id.Expiry().Remove() }) // the sweep gets one that stays
		return
	}
	source := c.ev.Text("source")
	if source == "resume" || source == "compact" || source == "fork" || c.ev.Get("underway").Bool() {
		c.rec.Orphan = true
		return
	}
	c.beginInGear()
	switch name := strings.TrimSpace(os.Getenv(agentVariable)); {
	case source == "clear":
		c.rec.StartedAs = name
	case name != "" && c.ev.Text("start_agent") == "":
		c.startAs(name, agentVariable)
	}
}

func (c *call) beginInGear() {
	s := c.settings()
	name := strings.TrimSpace(os.Getenv("MARCHAS_GEAR"))
	if _, ok := s.gears.Find(name); !ok {
		if name != "" {
			c.notifyOnce(fmt.Sprintf("MARCHAS_GEAR is ignored: %q is no gear. Set it to %s.", text.Cut(name, 40), text.Or(s.gears.Names())))
		}
		name = strings.TrimSpace(s.user.DefaultGear)
	}
	if g := s.gears.Get(name); g.Name != gear.Medium {
		c.rec.Shift(g.Name)
		c.rec.Touch(c.now)
	}
}

// unsaved answers an event whose record could not be read or written.
func (c *call) unsaved(stored session.Record, changed bool, err error) {
	c.debugf("state: %v", err)
	fix := " Make the state folder writable, or point XDG_STATE_HOME at one that is."
	if _, newer := errors.AsType[*store.NewerError](err); newer {
		fix = ""
	} else if errors.Is(err, store.ErrLocked) {
		fix = " Try again."
	}
	switch {
	case c.command.name != "" && changed:
		*c.out = event.Answer{}
		c.rec = stored
		c.out.Say(fmt.Sprintf("Nothing changed: marchas can't keep this session's record: %v.%s", err, fix))
	case c.command.name != "" || c.ev.Name == event.SessionStart:
		c.out.Notify(fmt.Sprintf("marchas can't keep this session's record, so gears and agents stay as they are: %v.%s", err, fix))
	}
}

// notifyOnce gives a notice unless this session has had it.
func (c *call) notifyOnce(notice string) {
	digest := session.Digest(notice)
	if notice != "" && !slices.Contains(c.rec.Reported, digest) {
		c.out.Notify(notice)
		kept := c.rec.Reported[max(0, len(c.rec.Reported)-mostReported+1):]
		c.rec.Reported = append(slices.Clip(kept), digest)
	}
}
