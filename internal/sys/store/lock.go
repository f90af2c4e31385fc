package store

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// LockWait is how long a change waits for a record's lock. A whole hook stays under a second.
const LockWait = 900 * time.Millisecond

// Lock takes the lock at path, or fails with ErrLocked after wait.
// The kernel frees it if the process dies, and its holder may delete the file.
func Lock(path string, wait time.Duration) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	deadline := time.Now().Add(wait)
	for {
		lock := flock.New(path)
		if err := acquire(lock, time.Until(deadline)); err != nil {
			return nil, err
		}
		unlock = func() { _ = lock.Unlock() }
		held, err := lock.Stat()
		if err != nil {
			unlock()
			return nil, err
		}
		if named, err := os.Stat(path); err == nil && os.SameFile(held, named) {
			return unlock, nil
		}
		unlock() // the last holder deleted the file, so this lock excludes nobody
	}
}

// acquire blocks in the kernel: a crowd of polling processes would starve the holder of CPU.
func acquire(lock *flock.Flock, wait time.Duration) error {
	if got, err := lock.TryLock(); got || err != nil {
		return err
	}
	if wait > 0 {
		result, abandoned := make(chan error), make(chan struct{})
		go func() {
			select {
			case result <- lock.Lock():
			case <-abandoned:
				_ = lock.Unlock()
			}
		}()
		select {
		case err := <-result:
			return err
		case <-time.After(wait):
			close(abandoned)
		}
	}
	return fmt.Errorf("%s is %w", lock.Path(), ErrLocked)
}
