// Package effort orders the effort levels that the hosts send with a request.
package effort

import (
	"slices"
	"strings"
)

// Level is how hard a model thinks. The empty Level means "not set".
type Level string

// The levels, from lowest to highest. Only pi has Off and Minimal.
const (
	Off     Level = "off"
	Minimal Level = "minimal"
	Low     Level = "low"
	Medium  Level = "medium"
	High    Level = "high"
	XHigh   Level = "xhigh"
	Max     Level = "max"
)

var all = []Level{Off, Minimal, Low, Medium, High, XHigh, Max}

// All lists every level, lowest first.
func All() []Level { return slices.Clone(all) }

// Names lists every level's name, lowest first.
func Names() []string {
	names := make([]string, len(all))
	for i, l := range all {
		names[i] = string(l)
	}
	return names
}

// Parse reads a level in any letter case. It returns "" and false for any other word.
func Parse(word string) (Level, bool) {
	l := Level(strings.ToLower(strings.TrimSpace(word)))
	if !l.Known() {
		return "", false
	}
	return l, true
}

// Known reports whether l is one of the levels.
func (l Level) Known() bool { return l.rank() >= 0 }

// Below reports whether l is a lower effort than other. Both must be known.
func (l Level) Below(other Level) bool { return l.rank() < other.rank() }

func (l Level) rank() int { return slices.Index(all, l) }

// AtMost returns the highest of among that does not exceed limit, or "" if there is none.
func AtMost(limit Level, among []Level) Level {
	for i := limit.rank(); i >= 0; i-- {
		if slices.Contains(among, all[i]) {
			return all[i]
		}
	}
	return ""
}

// Nearest returns the one of among that is closest to l, the lower of two that are equally close,
// but never Off for a level that asks for some thought. It returns "" if among holds no level.
func Nearest(l Level, among []Level) Level {
	if l != Off && len(among) > 1 {
		among = slices.DeleteFunc(slices.Clone(among), func(offered Level) bool { return offered == Off })
	}
	for distance := range all {
		for _, i := range [...]int{l.rank() - distance, l.rank() + distance} {
			if i >= 0 && i < len(all) && slices.Contains(among, all[i]) {
				return all[i]
			}
		}
	}
	return ""
}
