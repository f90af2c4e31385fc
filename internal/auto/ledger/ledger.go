// Package ledger keeps runs on disk. Start at [Load] and [Update].
//
// A session's ledger exists exactly while its run is live. So outside a run the
// hook pays one failed open, and the file is also the marker on which a broken
// hook fails closed. An ended run moves to the reports.
//
// auto-HASH follows the ledger, and is read back on every load.
package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/phone/local"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

const version = 1

// ErrNoRun says that the session has no live run.
var ErrNoRun = errors.New("no run is live in this session")

func file(session string) store.File[auto.Run] {
	return store.File[auto.Run]{Path: paths.State("runs", session+".json"), Version: version}
}

// Live reports whether the session has a run, at the cost of one stat.
func Live(session string) bool {
	if store.CheckID(session) != nil {
		return false
	}
	_, err := os.Lstat(file(session).Path)
	return err == nil
}

// Load returns the session's run as it stands now, or ErrNoRun. A ledger that
// can't be read stays in place, and keeps failing, until [Discard].
func Load(session string) (*auto.Run, error) {
	run, err := read(session)
	if err != nil {
		return nil, err
	}
	now := clock.Now()
	jumped, shortened, stopped := run.FollowClock(now), followDeadlineFile(run, now), followStopMark(run)
	if run.Live() && !jumped && !shortened && !stopped && !run.LostTrack(now) {
		return run, nil
	}
	stored, err := Update(session, func(*auto.Run) error { return nil })
	if err == nil || errors.Is(err, ErrNoRun) {
		return stored, err
	}
	return run, nil // a stop or an earlier deadline holds even where it can't be written down
}

func read(session string) (*auto.Run, error) {
	if store.CheckID(session) != nil {
		return nil, ErrNoRun
	}
	run, err := file(session).Load()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, ErrNoRun
	case err != nil:
		return nil, err
	case run.Stage == "" || run.Root == "" || run.Session != session:
		return nil, &store.DamagedError{Path: file(session).Path, Cause: errors.New("not this session's run")}
	}
	return &run, nil
}

// Update changes the session's run under its lock and returns it. Nothing is
// written if change fails. A run that change ends moves to the reports.
//
// On a full or read-only disk the error is [ErrUnsaved], and only a stop takes effect.
func Update(session string, change func(run *auto.Run) error) (*auto.Run, error) {
	before, err := read(session)
	if err != nil {
		return nil, err
	}
	var locked, stopMarked bool
	run, err := file(session).Update(func(run *auto.Run) error {
		if !run.Live() {
			return ErrNoRun
		}
		now := clock.Now()
		jumped := run.FollowClock(now)
		followDeadlineFile(run, now)
		locked, stopMarked = true, followStopMark(run)
		timed, deadline := run.Timed(), run.Deadline
		if err := change(run); err != nil {
			return err
		}
		run.Seen = now
		switch {
		case run.Timed() && (jumped || !timed || !run.Deadline.Equal(deadline)):
			return writeDeadlineFile(run)
		case timed && !run.Timed():
			return removeDeadlineFile(run)
		}
		return nil
	})
	if err = explained(err); errors.Is(err, ErrUnsaved) {
		if !locked { // not even the lock could be made
			if run = *before; change(&run) != nil {
				return nil, err
			}
		}
		holdStop(before, &run)
		return nil, err
	}
	if err == nil {
		if removeMarks(&run, ToldOfDisk, ToldOfStop); stopMarked {
			removeMarks(&run, stopMark)
		}
	}
	if run.Stage == auto.Ended && (err == nil || errors.Is(err, ErrNoRun)) { // the latter after a crash just here
		err = errors.Join(err, archive(&run))
	}
	if err != nil {
		return nil, err
	}
	return &run, nil
}

// Create stores a new run, with the untracked paths that predate it.
func Create(run auto.Run, preExisting []string) error {
	if err := store.CheckID(run.Session); err != nil {
		return err
	}
	err := SetPreExisting(run.Session, preExisting)
	if err == nil {
		err = writeDeadlineFile(&run)
	}
	if err == nil {
		err = file(run.Session).Save(run)
	}
	if err != nil {
		_, _ = removeDeadlineFile(&run), removeBeside(run.Session) // they fail for the same cause, if they do
		return explained(err)
	}
	return nil
}

// Cancel removes a run that never started, leaving no report.
func Cancel(run *auto.Run) error {
	return explained(errors.Join(file(run.Session).Remove(), removeDeadlineFile(run), removeBeside(run.Session)))
}

// Discard sets a damaged ledger aside, which frees its session, and returns what it did.
func Discard(session, project string) (string, error) {
	aside, err := store.SetAside(file(session).Path)
	if err != nil {
		return "", err
	}
	return aside, errors.Join(removeDeadlineFile(&auto.Run{Project: project}), removeBeside(session))
}

// followDeadlineFile applies auto-HASH, and reports whether it moved the deadline.
// A file that can't be understood may be half written, and changes nothing.
func followDeadlineFile(run *auto.Run, now time.Time) bool {
	if !run.Timed() {
		return false
	}
	content, err := text.ReadFile(local.AutoFile(run.Project), 1<<10)
	if errors.Is(err, fs.ErrNotExist) {
		return run.Shorten(now)
	}
	fields := strings.Fields(content)
	if len(fields) == 0 {
		return false
	}
	epoch, err := strconv.ParseInt(fields[0], 10, 64)
	return err == nil && epoch >= 0 && epoch < run.Deadline.Unix() && run.Shorten(time.Unix(epoch, 0))
}

func writeDeadlineFile(run *auto.Run) error {
	return store.WriteFile(local.AutoFile(run.Project), fmt.Appendf(nil, "%d %d\n", run.Deadline.Unix(), run.Minutes))
}

func removeDeadlineFile(run *auto.Run) error { return remove(local.AutoFile(run.Project)) }

func remove(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
