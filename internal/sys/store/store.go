// Package store keeps records on disk. Start with [File].
//
// # Promises
//
// A record is a JSON object with a version. It is private to the user, replaced by a rename and
// changed under a lock, so a reader needs no lock and never sees half of one. A damaged record is
// set aside, never overwritten. One from a newer version is left as it is.
package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"

	"github.com/tidwall/gjson"

	"marchas/internal/sys/text"
)

// File is the place of one record of type T. T needs no version field: File writes and checks it.
type File[T any] struct {
	Path    string
	Version int
}

// Legacy is implemented by a record that has an older form which is no JSON object.
type Legacy interface {
	// UnmarshalLegacy fills the record and reports whether data is that form.
	UnmarshalLegacy(data []byte) bool
}

// Load reads the record. The error wraps fs.ErrNotExist if there is none,
// and is a *DamagedError or *NewerError if there is one that can't be used.
func (f File[T]) Load() (T, error) {
	var record, zero T
	data, err := readFile(f.Path)
	if err != nil {
		return zero, err
	}
	data = bytes.TrimSpace(text.StripBOM(data))
	if !bytes.HasPrefix(data, []byte("{")) {
		if legacy, ok := any(&record).(Legacy); ok && legacy.UnmarshalLegacy(data) {
			return record, nil
		}
		return zero, &DamagedError{Path: f.Path, Cause: errors.New("not a JSON object")}
	}
	if version := gjson.GetBytes(data, "version").Int(); version > int64(f.Version) {
		return zero, &NewerError{Path: f.Path, Version: version}
	}
	if err := json.Unmarshal(data, &record); err != nil {
		return zero, &DamagedError{Path: f.Path, Cause: err}
	}
	return record, nil
}

// Update changes the record under its lock and returns it. A missing record starts as the zero T.
// Nothing is written if change fails or changes nothing. A damaged record is set aside and reported
// as a *DamagedError without calling change; the next Update starts afresh.
func (f File[T]) Update(change func(record *T) error) (T, error) {
	var record T
	err := f.locked(func() (err error) {
		if record, err = f.loadOrSetAside(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		before, err := f.encode(record)
		if err != nil {
			return err
		}
		if err := change(&record); err != nil {
			return err
		}
		after, err := f.encode(record)
		if err != nil || bytes.Equal(before, after) {
			return err
		}
		return WriteFile(f.Path, after)
	})
	return record, err
}

// Save replaces the record, on the terms of Update.
func (f File[T]) Save(record T) error {
	_, err := f.Update(func(stored *T) error {
		*stored = record
		return nil
	})
	return err
}

// Remove deletes the record and its lock. A missing record is no error.
func (f File[T]) Remove() error { return f.RemoveIf(nil) }

// RemoveIf deletes the record if, read under its lock, it is stale. A nil stale always deletes.
func (f File[T]) RemoveIf(stale func(record T) bool) error {
	return f.locked(func() error {
		if stale != nil {
			record, err := f.Load()
			switch {
			case errors.Is(err, fs.ErrNotExist): // its lock is still to be removed
			case err != nil:
				return err
			case !stale(record):
				return nil
			}
		}
		if err := os.Remove(f.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		_ = os.Remove(lockOf(f.Path)) // Lock notices a removed lock file; a leftover is harmless
		return nil
	})
}

func (f File[T]) locked(do func() error) error {
	unlock, err := Lock(lockOf(f.Path), LockWait)
	if err != nil {
		return err
	}
	defer unlock()
	return do()
}

func (f File[T]) loadOrSetAside() (T, error) {
	record, err := f.Load()
	if damaged, ok := errors.AsType[*DamagedError](err); ok {
		if damaged.KeptAs, err = SetAside(f.Path); err != nil {
			return record, fmt.Errorf("%w, and can't be set aside: %s", damaged, err.Error())
		}
		return record, damaged
	}
	return record, err
}

func (f File[T]) encode(record T) ([]byte, error) {
	var fields bytes.Buffer
	encoder := json.NewEncoder(&fields)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return nil, err
	}
	head, rest := `{"version":`+strconv.Itoa(f.Version), fields.Bytes()[1:]
	if rest[0] != '}' {
		head += ","
	}
	return append([]byte(head), rest...), nil
}
