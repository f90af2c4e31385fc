//go:build unix

package scratch

import (
	"os"
	"syscall"
)

// lock returns the folder, open and locked, or nil if it is in use or is another user's.
func lock(path string) *os.File {
	folder, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil
	}
	var stat syscall.Stat_t
	fd := int(folder.Fd())
	if syscall.Fstat(fd, &stat) != nil || int(stat.Uid) != os.Geteuid() || syscall.Flock(fd, syscall.LOCK_EX|syscall.LOCK_NB) != nil {
		_ = folder.Close()
		return nil
	}
	return folder
}
