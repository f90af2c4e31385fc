package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
)

const (
	longestID     = 128
	idCharacters  = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	damagedSuffix = ".damaged-"
	tempPrefix    = ".tmp-"
	lockFolder    = ".locks"
	keepDamaged   = 30 * 24 * time.Hour
	keepLeftovers = time.Hour
)

// CheckID refuses an id that could not be one plain file name in a record's folder.
func CheckID(id string) error {
	odd := func(r rune) bool {
		return !strings.ContainsRune(idCharacters, r)
	}
	if id == "" || len(id) > longestID || id[0] == '.' || strings.ContainsFunc(id, odd) {
		return fmt.Errorf("%q is no valid id: use 1 to %d letters, digits, '-', '_' and '.', with no '.' first", text.Cut(id, 60), longestID)
	}
	return nil
}

// WriteFile replaces path by a rename, with a file and folders private to the user.
func WriteFile(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, tempPrefix)
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// IDs lists the ids of the ID.json records in dir, sorted. A missing folder has none.
func IDs(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok && CheckID(id) == nil {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Sweep clears dir of what killed processes left (temporary files, locks without a record)
// and of records that were set aside more than 30 days ago. It does what it can.
func Sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		abandoned := strings.HasPrefix(name, tempPrefix) && olderThan(entry, keepLeftovers)
		expired := strings.Contains(name, ".json"+damagedSuffix) && olderThan(entry, keepDamaged)
		if abandoned || expired {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
	locks, _ := os.ReadDir(filepath.Join(dir, lockFolder))
	for _, lock := range locks {
		record := filepath.Join(dir, lock.Name())
		if _, err := os.Lstat(record); err == nil || !olderThan(lock, keepLeftovers) {
			continue
		}
		if unlock, err := Lock(lockOf(record), 0); err == nil {
			_ = os.Remove(lockOf(record))
			unlock()
		}
	}
}

func olderThan(entry fs.DirEntry, age time.Duration) bool {
	info, err := entry.Info()
	return err == nil && clock.Now().Sub(info.ModTime()) > age
}

// readFile counts a path below a plain file as missing: no record can be there.
func readFile(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return data, err
}

// SetAside moves a damaged record out of the way, and returns its new path. Update does so with one that
// does not parse; a caller does with one that parses but makes no sense.
func SetAside(path string) (string, error) {
	now := clock.Now()
	aside := path + damagedSuffix + now.UTC().Format("20060102T150405.000000000")
	if err := os.Rename(path, aside); err != nil {
		return "", err
	}
	_ = os.Chtimes(aside, now, now) // its 30 days start here
	return aside, nil
}

func lockOf(path string) string {
	return filepath.Join(filepath.Dir(path), lockFolder, filepath.Base(path))
}
