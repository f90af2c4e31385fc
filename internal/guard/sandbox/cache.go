//go:build darwin || (linux && (amd64 || arm64))

package sandbox

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/scratch"
)

// Each project has a folder of build caches, named by the digest of its path. It holds:
//
//	project   the project's path
//	open      the cache of open commands
//	isolated  the cache of isolated commands
//	changes   what those added to the user's real caches, under an overlay
//
// Open and isolated are apart because an isolated command may run any code, and must not
// be able to leave something that a command with a network will load.

// cacheLife is how long a cache outlasts its last use.
const cacheLife = 14 * 24 * time.Hour

// cacheRoots are where the caches may be. Inside Claude Code's own sandbox only the second can be written.
func cacheRoots() []string {
	return []string{
		paths.State("sandbox", "caches-v1"),
		filepath.Join(os.TempDir(), "marchas-caches-v1-"+strconv.Itoa(os.Geteuid())),
	}
}

// openCache returns the project's cache for one kind of command, or "" if none can be kept.
func openCache(project string, isolated bool) string {
	name := "open"
	if isolated {
		name = "isolated"
	}
	for _, root := range cacheRoots() {
		if os.MkdirAll(root, 0o700) != nil || !isOwnFolder(root) {
			continue
		}
		dir, now := filepath.Join(root, digest(project)), clock.Now()
		if os.Mkdir(dir, 0o700) == nil {
			_ = os.WriteFile(filepath.Join(dir, "project"), []byte(project), 0o600) // without it, only age removes the cache
		}
		// Marking it as used also shows whether it can be written.
		if os.MkdirAll(filepath.Join(dir, name), 0o700) == nil && os.Chtimes(dir, now, now) == nil {
			return resolved(filepath.Join(dir, name))
		}
	}
	return ""
}

// isOwnFolder is false for a link or a folder that another user put in a shared place.
func isOwnFolder(path string) bool {
	var stat syscall.Stat_t
	if syscall.Lstat(path, &stat) != nil {
		return false
	}
	return stat.Mode&syscall.S_IFMT == syscall.S_IFDIR && int(stat.Uid) == os.Geteuid()
}

// pruneCaches removes the caches that are long unused, or whose project is gone.
func pruneCaches() {
	for _, root := range cacheRoots() {
		if !isOwnFolder(root) {
			continue
		}
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			dir := filepath.Join(root, entry.Name())
			info, err := entry.Info()
			unused := err == nil && clock.Now().Sub(info.ModTime()) > cacheLife
			project, _ := os.ReadFile(filepath.Join(dir, "project"))
			gone := len(project) > 0 && paths.Missing(string(project))
			if unused || gone {
				scratch.RemoveAll(dir) // the next command goes on with what is left
			}
		}
	}
}

// linkTempCaches keeps the caches that Jest, tsx and Node put below $TMPDIR, and that no variable moves.
func linkTempCaches(temp, cache string) {
	uid := int64(os.Geteuid())
	for _, name := range []string{"jest_" + strconv.FormatInt(uid, 36), "tsx-" + strconv.FormatInt(uid, 10), "node-compile-cache"} {
		// Where either fails, that program starts cold.
		_ = os.Mkdir(filepath.Join(cache, name), 0o700)
		_ = os.Symlink(filepath.Join(cache, name), filepath.Join(temp, name))
	}
}
