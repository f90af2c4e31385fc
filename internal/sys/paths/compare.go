package paths

import (
	"errors"
	"io/fs"
	"os"
	"strings"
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

// Within reports whether path is dir or lies below it, going by their spelling alone: both must be clean.
// Nothing is within "".
func Within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	if !ok || dir == "" {
		return false
	}
	isRoot := os.IsPathSeparator(dir[len(dir)-1])
	return rest == "" || isRoot || os.IsPathSeparator(rest[0])
}

// Missing reports whether nothing is at path. A dangling link is something, and so may be what can't be seen.
func Missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
