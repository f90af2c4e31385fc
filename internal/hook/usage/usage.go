// Package usage counts requests, tokens and dollars, from the hosts' own figures. Start with [Add].
//
// A session has one small file of sums, so counting a response never grows slower.
// marchas knows no prices: meter.go says how a host's running total becomes the cost of one response.
package usage

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"marchas/internal/sys/money"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

const (
	// formatVersion 1 had no dollars, models or folders.
	formatVersion = 2
	// Days is how long usage is kept.
	Days = 30
	// lockTries lets a count wait longer than other changes do, since one that gave up would be lost.
	lockTries = 10
)

// Tokens are those of some requests.
type Tokens struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_tokens"`
	CacheWrite int64 `json:"cache_write_tokens"`
}

func (t Tokens) plus(more Tokens) Tokens {
	return Tokens{t.Input + more.Input, t.Output + more.Output, t.CacheRead + more.CacheRead, t.CacheWrite + more.CacheWrite}
}

// Counts is the sum of some requests.
type Counts struct {
	Requests  int64 `json:"requests"`
	Rewritten int64 `json:"rewritten"`
	Tokens
	Cost money.Dollars `json:"cost_usd,omitempty"`
	// Priced is how many of the requests Cost covers. For Guessed of those, the host took another model's price.
	Priced  int64 `json:"priced_requests,omitempty"`
	Guessed int64 `json:"guessed_requests,omitempty"`
}

func (c Counts) plus(more Counts) Counts {
	return Counts{c.Requests + more.Requests, c.Rewritten + more.Rewritten, c.Tokens.plus(more.Tokens),
		c.Cost + more.Cost, c.Priced + more.Priced, c.Guessed + more.Guessed}
}

// Unpriced is how many of the requests the host gave no dollars for.
func (c Counts) Unpriced() int64 { return c.Requests - c.Priced }

// Key is what the requests of one row share.
type Key struct {
	Day     string `json:"day"` // local; in format 1, in UTC
	Gear    string `json:"gear"`
	Agent   string `json:"agent,omitempty"`
	Model   string `json:"model,omitempty"`
	Project string `json:"project,omitempty"` // the main checkout, or outside git the folder
	// Worktree is the checkout, if that is not the project's main one.
	Worktree string `json:"worktree,omitempty"`
}

// Row is the sum of the requests with one key.
type Row struct {
	Key
	Counts
	Latest time.Time `json:"latest,omitzero"`
}

type ledger struct {
	Rows     []Row   `json:"rows"`
	Meters   []meter `json:"meters,omitempty"`
	Children []child `json:"children,omitempty"`
}

func dir() string { return paths.State("usage") }

func file(session string) store.File[ledger] {
	return store.File[ledger]{Path: paths.State("usage", session+".json"), Version: formatVersion}
}

func day(t time.Time) string { return t.Local().Format(time.DateOnly) }

func firstDay(now time.Time) string { return day(now.AddDate(0, 0, 1-Days)) }

// Response is what a host reports of one response, or with no requests in it, of what it has spent besides.
type Response struct {
	Key
	Counts
	// Reading takes the place of Cost, where the host has only a running total.
	Reading *Reading
	// Child names the subagent's session that got this response on behalf of ours.
	Child string
	// Delegated is true of a sum that a tool or an extension reports, which children may have reported already.
	Delegated bool
}

// Add counts a response of a session, and returns what it added. shareDay also keeps the figure that
// [Today] reads. After a *store.DamagedError, the count starts afresh with this response.
func Add(session string, r Response, now time.Time, shareDay bool) (added Counts, err error) {
	r.Day = day(now)
	l, err := update(file(session), func(l *ledger) {
		if added = l.price(r); added != (Counts{}) {
			l.add(r.Key, added, now)
		}
	})
	if !shareDay {
		forgetDay(r.Day)
		return added, err
	}
	return added, errors.Join(err, noteDay(r.Day, session, costOn(r.Day, l.Rows)))
}

// price returns what a response adds to the session.
func (l *ledger) price(r Response) Counts {
	if r.Delegated && l.settleChildren(r.Tokens) {
		return Counts{}
	}
	if r.Child != "" && !r.Delegated && r.Agent != Compactions { // a tool sums only its children's own responses
		l.noteChild(r.Child, r.Tokens)
	}
	if r.Reading != nil {
		return l.read(r)
	}
	return r.Counts
}

func (l *ledger) add(key Key, counts Counts, now time.Time) {
	at := slices.IndexFunc(l.Rows, func(r Row) bool { return r.Key == key })
	if at < 0 {
		// A year of slack, so that a clock which jumps ahead for a moment erases nothing.
		l.Rows = slices.DeleteFunc(l.Rows, func(r Row) bool { return r.Day < firstDay(now.AddDate(-1, 0, 0)) })
		at, l.Rows = len(l.Rows), append(l.Rows, Row{Key: key})
	}
	l.Rows[at].Counts, l.Rows[at].Latest = l.Rows[at].plus(counts), now.UTC()
}

// update makes a change although the file is busy or damaged. Damage is still reported.
func update[T any](f store.File[T], change func(*T)) (record T, err error) {
	var damage error
	for range lockTries {
		record, err = f.Update(func(record *T) error {
			change(record)
			return nil
		})
		if store.IsDamaged(err) {
			damage = err
		} else if !errors.Is(err, store.ErrLocked) {
			break
		}
	}
	return record, errors.Join(damage, err)
}

// OfSession returns one session's usage.
func OfSession(session string) ([]Row, error) {
	l, err := file(session).Load()
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return l.Rows, err
}

// Since returns every session's usage from a day on. The error names each file that had to be left out.
func Since(first string) ([]Row, error) {
	var rows []Row
	err := eachSession(func(_ string, own []Row) {
		rows = append(rows, slices.DeleteFunc(own, func(r Row) bool { return r.Day < first })...)
	})
	return rows, err
}

func eachSession(visit func(session string, rows []Row)) error {
	sessions, err := store.IDs(dir())
	for _, session := range sessions {
		rows, unread := OfSession(session)
		err = errors.Join(err, unread)
		visit(session, rows)
	}
	return err
}

// Total sums rows.
func Total(rows []Row) (total Counts) {
	for _, row := range rows {
		total = total.plus(row.Counts)
	}
	return total
}

// Prune deletes the usage of sessions that made no request in the last 30 days. Those days end with the
// latest request of any session, so that a clock which is ahead at one start erases nothing.
func Prune(now time.Time) {
	sessions, _ := store.IDs(dir())
	written := map[string]time.Time{}
	var latest time.Time
	for _, session := range sessions {
		if info, err := os.Stat(file(session).Path); err == nil {
			if written[session] = info.ModTime(); info.ModTime().After(latest) {
				latest = info.ModTime()
			}
		}
	}
	first := min(firstDay(now), firstDay(latest))
	for session, at := range written {
		if day(at) < first {
			_ = file(session).RemoveIf(func(l ledger) bool {
				return !slices.ContainsFunc(l.Rows, func(r Row) bool { return r.Day >= first })
			})
		}
	}
	store.Sweep(dir())
	pruneDays(now)
}
