package store

import (
	"errors"
	"fmt"
)

// ErrLocked means that another process held a lock for the whole wait.
var ErrLocked = errors.New("locked by another process")

// DamagedError reports a record that can't be read.
type DamagedError struct {
	Path   string
	Cause  error
	KeptAs string // where it was set aside, if it has been
}

func (e *DamagedError) Error() string {
	message := fmt.Sprintf("%s is damaged (%v)", e.Path, e.Cause)
	if e.KeptAs != "" {
		message += " and was set aside as " + e.KeptAs
	}
	return message
}

// IsDamaged reports whether err is or wraps a [DamagedError].
func IsDamaged(err error) bool {
	_, is := errors.AsType[*DamagedError](err)
	return is
}

// NewerError reports a record that a later release wrote.
type NewerError struct {
	Path    string
	Version int64
}

func (e *NewerError) Error() string {
	return fmt.Sprintf("%s comes from a newer marchas (format %d) and is left as it is; upgrade marchas", e.Path, e.Version)
}
