//go:build unix

package text

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// Open is os.Open for a plain file, without setting up the network poller, which a hook would pay for
// on every event.
func Open(path string) (*os.File, error) {
	for {
		fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}
