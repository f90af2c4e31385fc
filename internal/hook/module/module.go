// Package module keeps the notes from which Claude Code's command hooks learn of the module in their host's process.
//
// A variable could say the same, and does where no note can be written. But the host is slower at every
// tool call once a module has set one.
package module

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/store"
)

const (
	managedMark = "managed"
	// A host in another container looks dead from here, and its notes should outlast its longest turn.
	keepUnused = 7 * 24 * time.Hour
)

// folder has the format's version in its name, since hook.sh reads no JSON.
func folder() string { return paths.State("modules-v1") }

// noteOf is named by the process's start too, since a later host may get the same id and run no modules.
func noteOf(pid int) (path string, err error) {
	started, err := proc.Started(pid)
	return filepath.Join(folder(), strconv.Itoa(pid)+"."+started), err
}

// Note records that the host with this process id has loaded the module.
func Note(pid int, managed bool) error {
	path, err := noteOf(pid)
	if err != nil {
		return err
	}
	if managed {
		return keep(path, managedMark)
	}
	return keep(path, "")
}

// Noted returns what [Note] has recorded of a host.
func Noted(pid int) (loaded, managed bool) {
	path, err := noteOf(pid)
	if err != nil {
		return false, false
	}
	note, err := os.ReadFile(path)
	return err == nil, string(note) == managedMark
}

func passesOf(pid int, session string) string {
	return filepath.Join(folder(), strconv.Itoa(pid)+"."+session+".passes")
}

// DeclarePasses leaves hook.sh the patterns of the calls that it need not ask about, in one session of a host.
func DeclarePasses(pid int, session, patterns string) error {
	return keep(passesOf(pid, session), patterns)
}

// WithdrawPasses has hook.sh ask about every call again.
func WithdrawPasses(pid int, session string) {
	_ = os.Remove(passesOf(pid, session)) // if they stay, the restriction file still outranks them
}

func keep(path, content string) error {
	if present, err := os.ReadFile(path); err == nil && string(present) == content {
		now := clock.Now()
		return os.Chtimes(path, now, now) // for [Prune]
	}
	return store.WriteFile(path, []byte(content))
}

// Prune removes the old notes of hosts that have ended. It does what it can.
func Prune(now time.Time) {
	entries, _ := os.ReadDir(folder())
	for _, entry := range entries {
		id, _, _ := strings.Cut(entry.Name(), ".")
		pid, _ := strconv.Atoi(id)
		if info, err := entry.Info(); err == nil && now.Sub(info.ModTime()) > keepUnused && !proc.Alive(pid) {
			_ = os.Remove(filepath.Join(folder(), entry.Name()))
		}
	}
}
