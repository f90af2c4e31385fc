package task

import (
	"path/filepath"
	"strings"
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

// Within reports whether path is dir or lies below it. Both must be absolute and free of links.
func Within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, dir+string(filepath.Separator))
}
