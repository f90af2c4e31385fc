// Package plainfile opens files without setting up the network poller, as os.Open does on its first use.
// A hook would pay for that on every event, and a plain file has no use for it.
package plainfile

import "os"

// Open is os.Open.
func Open(path string) (*os.File, error) { return open(path, os.O_RDONLY) }

// Touch makes an empty file that is private to the user, unless it exists.
func Touch(path string) error {
	file, err := open(path, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	return file.Close()
}
