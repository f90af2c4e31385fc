package ledger

import (
	"errors"
	"time"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// pathList is kept beside the ledger: it can be long, and the hook never needs it.
type pathList struct {
	Paths []string `json:"paths"`
}

func preExistingFile(session string) store.File[pathList] {
	return store.File[pathList]{Path: paths.State("runs", "untracked", session+".json"), Version: version}
}

// PreExisting returns the untracked files, and the folders ending in a slash, that predate the run.
func PreExisting(session string) ([]string, error) {
	list, err := preExistingFile(session).Load()
	return list.Paths, err
}

// SetPreExisting replaces that list.
func SetPreExisting(session string, paths []string) error {
	return preExistingFile(session).Save(pathList{append([]string{}, paths...)}) // a zero record would not be written
}

func lockPath(name string) string { return paths.State("runs", "held", name) }

// LockStart serialises the starting of runs.
func LockStart() (release func(), err error) { return store.Lock(lockPath(".start"), time.Minute) }

// LockTree reserves the run's working tree for a commit or a wrap-up.
// It fails with store.ErrLocked after wait.
func LockTree(session string, wait time.Duration) (release func(), err error) {
	return store.Lock(lockPath(session+".tree"), wait)
}

// LockWatch makes this process the run's watcher for as long as it lives.
func LockWatch(session string) (release func(), err error) {
	return store.Lock(lockPath(session+".watch"), 3*time.Second)
}

// Watching reports whether the run's watcher is alive.
func Watching(session string) bool {
	release, err := store.Lock(lockPath(session+".watch"), 0)
	if err == nil {
		release()
	}
	return errors.Is(err, store.ErrLocked)
}

func removeBeside(session string) error {
	return errors.Join(preExistingFile(session).Remove(), remove(lockPath(session+".tree")), remove(lockPath(session+".watch")))
}
