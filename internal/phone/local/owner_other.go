//go:build !unix

package local

import "io/fs"

// Owned reports whether the file belongs to the user, which this system does not tell.
func Owned(fs.FileInfo) bool { return true }

// Grants reports whether the file's mode has any of the given permission bits,
// which mean nothing on this system.
func Grants(fs.FileInfo, fs.FileMode) bool { return false }
