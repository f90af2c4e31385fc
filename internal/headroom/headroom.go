// Package headroom grows the main goroutine's stack once, before other packages initialise.
//
// A Go stack doubles on demand, and each doubling walks every frame through tables that a new process has
// not paged in yet. In a hook those walks cost more than the event does. This package imports nothing, so
// it runs first, when there are three frames to walk.
package headroom

const size = 24 << 10

func init() { reserve(0) } //nolint:gochecknoinits // running before the other initialisers is the point

// reserve needs a large frame and, given zero, touches none of it.
//
//go:noinline
func reserve(index int) byte {
	if index == 0 {
		return 0
	}
	var frame [size]byte
	frame[index] = 1
	return frame[size-index]
}
