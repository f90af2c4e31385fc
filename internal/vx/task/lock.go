package task

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/store"
)

// LockWait lets short commands queue up, without sitting out a ship.
const LockWait = 5 * time.Second

// ErrBusy means that another command holds the task.
var ErrBusy = errors.New("busy")

// Locked is a task that no other command can change until Release.
type Locked struct {
	*Task
	Project *Project

	lock   string
	unlock func()
}

// Lock locks a task for command, and reads it afresh. It fails with ErrBusy once a single other
// command has held it for the whole wait. The kernel frees the lock of a process that dies.
func (p *Project) Lock(id, command string, wait time.Duration) (*Locked, error) {
	l, err := p.lockTask(id, command, wait)
	if err != nil {
		return nil, err
	}
	if l.Task, err = p.Load(id); err != nil {
		l.Release()
		return nil, err
	}
	return l, nil
}

// Reserve locks the id of a task that is yet to be saved. A damaged record of that id is set aside.
func (p *Project) Reserve(t *Task) (*Locked, error) {
	l, err := p.lockTask(t.ID, "camp", LockWait)
	if err != nil {
		return nil, err
	}
	old, err := p.Load(t.ID)
	if damaged, ok := errors.AsType[*store.DamagedError](err); ok {
		_, err = store.SetAside(damaged.Path)
	} else if err == nil {
		err = old.Exists()
	}
	if err != nil && !errors.Is(err, ErrNoTask) {
		l.Release()
		return nil, err
	}
	t.CreatedAt = clock.Now().UTC()
	l.Task = t
	return l, nil
}

// Exists is the refusal of a second task with t's name.
func (t *Task) Exists() error {
	return hint.Add(fmt.Errorf("task %s exists already, in %s", t.ID, t.Path),
		"choose another name, or clear it with vx strike %[1]s; if its agent has left, vx camp %[1]s --tmux starts one again", t.ID)
}

func (p *Project) lockTask(id, command string, wait time.Duration) (*Locked, error) {
	if err := store.CheckID(id); err != nil {
		return nil, err
	}
	path := p.State("holds", id)
	for {
		before, _ := os.ReadFile(path)
		unlock, err := store.Lock(path, wait)
		if err == nil {
			_ = os.WriteFile(path, fmt.Appendf(nil, "vx %s (process %d)", command, os.Getpid()), 0o600) // only for the message below
			return &Locked{Project: p, lock: path, unlock: unlock}, nil
		}
		if !errors.Is(err, store.ErrLocked) {
			return nil, Unwritable(err)
		}
		if holder, _ := os.ReadFile(path); wait == 0 || string(holder) == string(before) {
			return nil, hint.Add(fmt.Errorf("task %s is %w: another command, %s, is working on it", id, ErrBusy, strings.TrimSpace(string(holder))),
				"run this again when it has finished")
		}
	}
}

// Save writes the task.
func (l *Locked) Save() error {
	l.UpdatedAt = clock.Now().UTC()
	return l.SaveQuietly()
}

// SaveQuietly writes the task without making it the latest on the board.
func (l *Locked) SaveQuietly() error {
	if l.Amendments == nil {
		l.Amendments = []Amendment{}
	}
	return Unwritable(l.Project.taskFile(l.ID).Save(*l.Task))
}

// Forget deletes the task's record, which frees its slot.
func (l *Locked) Forget() error {
	store.Sweep(l.Project.State())
	store.Sweep(l.Project.State("tasks"))
	_ = os.Remove(l.PromptFile()) // only a task with a pane has one
	_ = os.Remove(l.ShipLog())
	return l.Project.taskFile(l.ID).Remove()
}

// PromptFile is where the first prompt waits for a pane to read it.
func (l *Locked) PromptFile() string { return l.Project.State("prompts", l.ID) }

// ShipLog holds what the ship of vx camp --ship printed.
func (l *Locked) ShipLog() string { return l.Project.State("logs", l.ID+".ship.log") }

// Release lets other commands have the task. Calling it again does nothing.
func (l *Locked) Release() {
	if l.unlock != nil {
		_ = os.Remove(l.lock) // store.Lock notices; a leftover is harmless
		l.unlock()
		l.unlock = nil
	}
}
