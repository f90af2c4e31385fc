package ledger

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"marchas/internal/auto"
	"marchas/internal/phone/local"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
)

// ErrUnsaved says that the disk takes no change to a run. A stop holds all the same.
var ErrUnsaved = errors.New("the run's state can't be saved")

// explained turns the error of a disk that is full or read-only into [ErrUnsaved].
func explained(err error) error {
	cause, fix := "is full", "free some space there"
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		cause, fix = "is read-only", "make it writable"
	default:
		return err
	}
	return hint.Add(fmt.Errorf("%w: the disk or folder at %s %s", ErrUnsaved, paths.State(), cause), "%s", fix)
}

// A Mark is a fact about a run whose ledger can't be written. It is an empty
// file, which a full disk still takes, and is in /tmp if the state folder does not.
// No mark can allow anything.
type Mark string

// The marks. They go when the ledger can be written again.
const (
	stopMark   Mark = "stop"
	ToldOfDisk Mark = "told"
	ToldOfStop Mark = "reported"
)

// places does not follow $TMPDIR, which the processes of a run may disagree on.
func (m Mark) places(run *auto.Run) []string {
	name := filepath.Base(run.ID) + "." + string(m)
	return []string{lockPath(name), "/tmp/marchas-run-" + name}
}

func (m Mark) find(run *auto.Run) (fs.FileInfo, bool) {
	for _, path := range m.places(run) {
		if info, err := os.Lstat(path); err == nil && local.Owned(info) {
			return info, true
		}
	}
	return nil, false
}

// Set makes the mark. The error is fs.ErrExist if it was there already.
func (m Mark) Set(run *auto.Run) (err error) {
	if _, found := m.find(run); found {
		return fs.ErrExist
	}
	for _, path := range m.places(run) {
		var file *os.File
		if file, err = os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			return errors.Join(file.Close(), os.Chtimes(path, clock.Now(), clock.Now()))
		} else if errors.Is(err, fs.ErrExist) {
			break
		}
	}
	return err
}

func removeMarks(run *auto.Run, marks ...Mark) {
	for _, mark := range marks {
		for _, path := range mark.places(run) {
			_ = os.Remove(path) // there is hardly ever one
		}
	}
}

// holdStop keeps the stop of a change that could not be saved.
func holdStop(before, after *auto.Run) {
	wasRunning, isRunning := before.Timed() && before.Stopped.IsZero(), after.Timed() && after.Stopped.IsZero()
	if !wasRunning || isRunning {
		return
	}
	if err := stopMark.Set(after); err != nil && !errors.Is(err, fs.ErrExist) {
		_ = removeDeadlineFile(after) // that takes no room, and the deadline is then now
	}
}

// followStopMark applies a stop that could not be saved, and reports whether there is one.
// The person may work in the tree until the disk is mended, so nothing is reverted after it.
func followStopMark(run *auto.Run) bool {
	info, found := stopMark.find(run)
	if found {
		run.Stop(info.ModTime(), "it was stopped while its state could not be saved")
		run.Yielded = true
	}
	return found
}
