package paths

import (
	"errors"
	"io/fs"
	"os"
)

// Same reports whether two paths are spelled alike or lead to one file, as they may through a link.
func Same(a, b string) bool {
	if a == b {
		return true
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// Missing reports whether nothing is at path. A dangling link is something, and so may be what can't be seen.
func Missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
