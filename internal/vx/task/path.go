package task

import (
	"path/filepath"
)

// RealPath makes path absolute and, if it exists, free of links. An empty path stays empty.
func RealPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil && path != "" {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return resolved
	}
	return path
}
