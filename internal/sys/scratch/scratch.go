// Package scratch makes private temporary folders that do not pile up. Start with [New].
//
// A folder is locked while in use, which tells it from one that a killed process left behind.
package scratch

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"marchas/internal/sys/clock"
)

const prefix = "marchas-scratch-"

// Folder is a temporary folder that is in use until Remove.
type Folder struct {
	// Path is absolute and free of links, as the kernel names it.
	Path string

	lock *os.File
}

// New makes an empty folder that only the user can read.
func New() (Folder, error) { return Named("") }

// Named is like [New], but gives the folder the same path each time, unless that one is taken.
func Named(name string) (Folder, error) {
	parent, err := filepath.Abs(os.TempDir())
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	if err != nil {
		return Folder{}, err
	}
	path := filepath.Join(parent, prefix+name)
	if name == "" || os.Mkdir(path, 0o700) != nil {
		if path, err = os.MkdirTemp(parent, prefix); err != nil {
			return Folder{}, err
		}
	}
	return Folder{path, lock(path)}, nil // where locks do not work, nothing is swept either
}

// Remove deletes the folder, as far as it can.
func (f Folder) Remove() {
	RemoveAll(f.Path)
	_ = f.lock.Close()
}

// RemoveAll deletes a tree as far as it can, including the folders that their owner cannot write to.
func RemoveAll(root string) {
	if os.RemoveAll(root) == nil {
		return
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(root)
}

// Sweep removes the user's folders whose process ended without Remove.
func Sweep() {
	parent, err := os.Open(os.TempDir())
	if err != nil {
		return
	}
	names, _ := parent.Readdirnames(0)
	_ = parent.Close()
	for _, name := range names {
		if path := filepath.Join(parent.Name(), name); strings.HasPrefix(name, prefix) && wasLocked(path) {
			if held := lock(path); held != nil {
				Folder{path, held}.Remove()
			}
		}
	}
}

// wasLocked is false for a folder so new that its maker may be about to lock it.
func wasLocked(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || !info.IsDir() {
		return false
	}
	entries, _ := os.ReadDir(path)
	return len(entries) > 0 || clock.Now().Sub(info.ModTime()) > time.Minute
}
