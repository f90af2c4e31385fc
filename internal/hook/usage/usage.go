// Package usage counts requests and tokens by gear and by agent, from the hosts' own figures.
package usage

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

const (
	formatVersion = 1
	// Days is how long usage is kept.
	Days = 30
)

// Counts is the sum of some requests.
type Counts struct {
	Requests   int64 `json:"requests"`
	Rewritten  int64 `json:"rewritten"`
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_tokens"`
	CacheWrite int64 `json:"cache_write_tokens"`
}

func (c Counts) plus(more Counts) Counts {
	return Counts{c.Requests + more.Requests, c.Rewritten + more.Rewritten, c.Input + more.Input,
		c.Output + more.Output, c.CacheRead + more.CacheRead, c.CacheWrite + more.CacheWrite}
}

// Row is one day's requests in one gear by one agent.
type Row struct {
	Day   string `json:"day"` // in UTC
	Gear  string `json:"gear"`
	Agent string `json:"agent,omitempty"`
	Counts
}

type ledger struct {
	Rows []Row `json:"rows"`
}

func dir() string { return paths.State("usage") }

func file(session string) store.File[ledger] {
	return store.File[ledger]{Path: paths.State("usage", session+".json"), Version: formatVersion}
}

func day(t time.Time) string { return t.UTC().Format(time.DateOnly) }

func firstDay(now time.Time) string { return day(now.AddDate(0, 0, 1-Days)) }

// Add counts a request of a session. After a *store.DamagedError, the count starts afresh with it.
func Add(session, gear, agent string, counts Counts, now time.Time) error {
	add := func(l *ledger) error {
		row := Row{Day: day(now), Gear: gear, Agent: agent}
		at := slices.IndexFunc(l.Rows, func(r Row) bool { r.Counts = Counts{}; return r == row })
		if at < 0 {
			// A year of slack, so that a clock which jumps ahead for a moment erases nothing.
			l.Rows = slices.DeleteFunc(l.Rows, func(r Row) bool { return r.Day < firstDay(now.AddDate(-1, 0, 0)) })
			at, l.Rows = len(l.Rows), append(l.Rows, row)
		}
		l.Rows[at].Counts = l.Rows[at].plus(counts)
		return nil
	}
	_, err := file(session).Update(add)
	if _, damaged := errors.AsType[*store.DamagedError](err); damaged {
		_, again := file(session).Update(add)
		return errors.Join(err, again)
	}
	return err
}

// OfSession sums one session's usage.
func OfSession(session string) (Summary, error) {
	l, err := file(session).Load()
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return summarise(l.Rows), err
}

// Recent sums the last 30 days of every session. The error names each file that had to be left out.
func Recent(now time.Time) (Summary, error) {
	sessions, err := store.IDs(dir())
	var rows []Row
	for _, session := range sessions {
		l, loadErr := file(session).Load()
		if !errors.Is(loadErr, fs.ErrNotExist) {
			err = errors.Join(err, loadErr)
		}
		rows = append(rows, slices.DeleteFunc(l.Rows, func(r Row) bool { return r.Day < firstDay(now) })...)
	}
	return summarise(rows), err
}

// Prune deletes the usage of sessions that made no request in the last 30 days.
func Prune(now time.Time) {
	sessions, _ := store.IDs(dir())
	for _, session := range sessions {
		f := file(session)
		if info, err := os.Stat(f.Path); err == nil && day(info.ModTime()) < firstDay(now) {
			_ = f.RemoveIf(func(l ledger) bool {
				return !slices.ContainsFunc(l.Rows, func(r Row) bool { return r.Day >= firstDay(now) })
			})
		}
	}
	store.Sweep(dir())
}
