package session

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"marchas/internal/gear"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

const (
	formatVersion     = 1
	recordsFolder     = "sessions"
	restrictionSuffix = ".restricted"
)

// ID is a session's id. It must have passed store.CheckID.
type ID string

// Dir is the folder of the records.
func Dir() string { return paths.State(recordsFolder) }

func (id ID) file() store.File[Record] {
	return store.File[Record]{Path: paths.State(recordsFolder, string(id)+".json"), Version: formatVersion}
}

// Load reads the session's record. A session with none has the zero Record.
func (id ID) Load() (Record, error) {
	record, err := id.file().Load()
	if errors.Is(err, fs.ErrNotExist) {
		return Record{}, nil
	}
	if err == nil && record.Gear == "" {
		record.Gear = gear.Medium
	}
	return record, err
}

// Update changes the record under its lock, on the terms of store.File.Update, and keeps the restriction file in step.
// The restriction file comes before a restriction is stored and goes after its end is, so a kill in between refuses.
func (id ID) Update(change func(record *Record) error) (Record, error) {
	record, err := id.file().Update(func(record *Record) error {
		if err := change(record); err != nil {
			return err
		}
		if record.Guarded() && !id.HasRestrictionFile() {
			return store.WriteFile(id.restrictionFile(), nil)
		}
		return nil
	})
	if err != nil || record.Guarded() || !id.HasRestrictionFile() {
		return record, err
	}
	return id.file().Update(func(record *Record) error {
		if record.Guarded() {
			return nil // another process has restricted it since
		}
		return id.removeRestrictionFile()
	})
}

// restrictionFile exists while the session is under a restriction. The adapters know its name.
func (id ID) restrictionFile() string {
	return paths.State(recordsFolder, string(id)+restrictionSuffix)
}

// HasRestrictionFile reports whether the session has a restriction file.
func (id ID) HasRestrictionFile() bool {
	_, err := os.Lstat(id.restrictionFile())
	return err == nil
}

func (id ID) removeRestrictionFile() error {
	if err := os.Remove(id.restrictionFile()); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return err
	}
	return nil
}

// All lists the sessions that have a record.
func All() ([]ID, error) {
	names, err := store.IDs(Dir())
	ids := make([]ID, len(names))
	for i, name := range names {
		ids[i] = ID(name)
	}
	return ids, err
}

// LastUsed is when the session's record last changed, in nanoseconds since the epoch; 0 without one.
func (id ID) LastUsed() int64 {
	info, err := os.Stat(id.file().Path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}

// Valid reports whether the id can name a record.
func (id ID) Valid() bool { return store.CheckID(string(id)) == nil }

// TakeBackRestrictionFile removes the file that a failed Update has left, unless the stored record needs it.
func (id ID) TakeBackRestrictionFile() {
	errDone := errors.New("nothing is to be written")
	_, _ = id.file().Update(func(record *Record) error {
		if !record.Guarded() {
			_ = id.removeRestrictionFile() // if it stays, the session fails closed
		}
		return errDone
	})
}
