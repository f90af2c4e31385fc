//go:build unix

package local

import (
	"io/fs"
	"os"
	"syscall"
)

// Owned reports whether the file belongs to the user.
func Owned(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}

// Grants reports whether the file's mode has any of the given permission bits.
func Grants(info fs.FileInfo, bits fs.FileMode) bool { return info.Mode()&bits != 0 }
