package sandbox

import (
	"fmt"
	"os"
)

// Try runs an isolated command that does nothing, and reports whether it had an overlay.
func Try() (overlaid bool, err error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return false, err
	}
	defer func() { _ = null.Close() }()
	// Only the overlay lets a command write there.
	const withOverlay, without = 10, 11
	script := fmt.Sprintf("mkdir /dev/shm/marchas && exit %d; exit %d", withOverlay, without)
	status, err := Run(Command{Script: script, Isolated: true, Stdin: null, Stdout: null, Stderr: null, noCache: true})
	if err == nil && status != withOverlay && status != without {
		err = fmt.Errorf("a trial command ended with status %d", status)
	}
	return status == withOverlay, err
}
