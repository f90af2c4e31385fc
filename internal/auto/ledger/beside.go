package ledger

import (
	"errors"
	"io/fs"
	"time"
	"unicode/utf8"

	"marchas/internal/auto"
	"marchas/internal/guard/unattended"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// pathList is kept beside the ledger: it can be long, and the hook never needs it.
type pathList struct {
	Paths []string `json:"paths"`
	Raw   [][]byte `json:"raw,omitempty"` // again those that are not UTF-8, which JSON spoils as text
}

func preExistingFile(session string) store.File[pathList] {
	return store.File[pathList]{Path: paths.State("runs", "untracked", session+".json"), Version: version}
}

// PreExisting returns the untracked files, and the folders ending in a slash, that predate the run.
func PreExisting(session string) ([]string, error) {
	list, err := preExistingFile(session).Load()
	for _, raw := range list.Raw {
		list.Paths = append(list.Paths, string(raw))
	}
	return list.Paths, err
}

// SetPreExisting replaces that list.
func SetPreExisting(session string, paths []string) error {
	list := pathList{Paths: append([]string{}, paths...)} // a zero record would not be written
	for _, path := range paths {
		if !utf8.ValidString(path) {
			list.Raw = append(list.Raw, []byte(path))
		}
	}
	return preExistingFile(session).Save(list)
}

func guardedFile(session string) store.File[unattended.PreExisting] {
	return store.File[unattended.PreExisting]{Path: paths.State("runs", "guarded", session+".json"), Version: version}
}

// SetGuarded stores the person's files that the guard keeps the model away from.
func SetGuarded(session string, files unattended.PreExisting) error {
	return guardedFile(session).Save(files)
}

// LoadGuarded returns those files, which are none until the work has begun.
func LoadGuarded(session string) (unattended.PreExisting, error) {
	files, err := guardedFile(session).Load()
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return files, err
}

// Guarded is LoadGuarded for the guard. Where the list is lost, the few names in the ledger still hold.
func Guarded(run *auto.Run) unattended.PreExisting {
	files, _ := LoadGuarded(run.Session)
	if len(files.Untracked) == 0 {
		files.Untracked = run.Untracked
	}
	return files
}

// ChecksPath is the place of the verifier's results, which are long too.
func ChecksPath(session string) string { return paths.State("runs", "checks", session+".json") }

func lockPath(name string) string { return paths.State("runs", "held", name) }

// LockStart serialises the starting of runs.
func LockStart() (release func(), err error) {
	release, err = store.Lock(lockPath(".start"), time.Minute)
	return release, explained(err)
}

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
	return errors.Join(preExistingFile(session).Remove(), guardedFile(session).Remove(), store.File[struct{}]{Path: ChecksPath(session)}.Remove(),
		remove(lockPath(session+".tree")), remove(lockPath(session+".watch")))
}
