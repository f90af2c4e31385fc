// Package clock tells the time on which decisions rest.
package clock

import (
	"context"
	"os"
	"strings"
	"time"
)

// OffsetVariable names a file that holds a duration such as "90m", which is added to the time.
// It lets a test move the clock of several running processes at once.
const OffsetVariable = "MARCHAS_CLOCK_FILE"

// Now is the wall-clock time. It has no monotonic reading, so a suspended laptop's hours count.
func Now() time.Time {
	now := time.Now().Round(0)
	path := os.Getenv(OffsetVariable)
	if path == "" {
		return now
	}
	// A missing or unreadable file is an offset of zero.
	data, _ := os.ReadFile(path)
	offset, _ := time.ParseDuration(strings.TrimSpace(string(data)))
	return now.Add(offset)
}

// Pause waits for d in real time, and reports false if ctx ended first.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
