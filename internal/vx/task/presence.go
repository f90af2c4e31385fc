package task

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"time"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/store"
)

// How long a session that never said goodbye counts as running after its last prompt.
const (
	silentSession = 24 * time.Hour      // when its process is unknown
	knownSession  = 30 * 24 * time.Hour // by then the process id may be another program's
)

// Presence says that a session is at work in a linked worktree of a project that uses vx.
type Presence struct {
	Path     string    `json:"path"`
	PID      int       `json:"pid,omitempty"` // the host's process, if it is known
	Pane     string    `json:"pane,omitempty"`
	SeenAt   time.Time `json:"seen_at"`
	Activity Activity  `json:"activity,omitempty"`
}

// Activity is what a session's agent is doing. It is empty where that is not known.
type Activity string

// The activities.
const (
	Idle    Activity = "idle"
	Working Activity = "working"
	Waiting Activity = "waiting" // for the person to answer
)

// ActivityIn is what the sessions in a worktree are doing. Of several, it is what most needs the person.
func ActivityIn(path string, sessions []Presence) Activity {
	for _, activity := range []Activity{Waiting, Working, Idle} {
		if slices.ContainsFunc(sessions, func(at Presence) bool { return at.Path == path && at.Activity == activity }) {
			return activity
		}
	}
	return ""
}

func presenceFolder() string { return paths.State("campers") } // the name is as released

func presenceFile(session string) store.File[Presence] {
	return store.File[Presence]{Path: filepath.Join(presenceFolder(), session+".json"), Version: 1}
}

// Arrive records that a session is at work in a worktree.
func Arrive(session string, at Presence) error {
	if err := store.CheckID(session); err != nil {
		return err
	}
	file := presenceFile(session)
	before, err := file.Load()
	if err != nil {
		ForgetSessions(Presence.over)
	}
	at.SeenAt, at.Activity = clock.Now().UTC(), cmp.Or(before.Activity, Idle)
	return file.Save(at)
}

// NoteActivity records what a session that has arrived is doing. For any other it costs one failed open.
func NoteActivity(session string, activity Activity) error {
	if store.CheckID(session) != nil {
		return nil
	}
	file := presenceFile(session)
	at, err := file.Load()
	if err != nil || at.Activity == activity {
		return nil // the next prompt replaces a damaged record
	}
	at.Activity = activity
	return file.Save(at)
}

// Leave records that a session has ended or gone elsewhere.
func Leave(session string) error {
	if store.CheckID(session) != nil || paths.Missing(presenceFile(session).Path) {
		return nil
	}
	return presenceFile(session).Remove()
}

// ForgetSessions forgets the sessions that are gone, and returns the rest.
func ForgetSessions(gone func(Presence) bool) []Presence {
	store.Sweep(presenceFolder())
	sessions, _ := store.IDs(presenceFolder())
	var rest []Presence
	for _, session := range sessions {
		file := presenceFile(session)
		switch at, err := file.Load(); {
		case err == nil && gone(at):
			_ = file.RemoveIf(gone) // the next call tries again
		case err == nil:
			rest = append(rest, at)
		case !os.IsNotExist(err):
			_, _ = file.Update(func(*Presence) error { return nil }) // sets a damaged one aside
		}
	}
	return rest
}

// Present lists the sessions that still run.
func Present() []Presence { return ForgetSessions(Presence.over) }

func (p Presence) over() bool {
	silence := clock.Now().Sub(p.SeenAt)
	if p.PID > 0 {
		return !proc.Alive(p.PID) || silence > knownSession
	}
	return silence > silentSession
}
