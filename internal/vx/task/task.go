// Package task keeps the records of vx: a project's tasks, and who is at work in their camps.
// Start with [Find]; change a task through [Project.Lock].
//
// Readers take no lock and start no child, so that the hook and vx status never wait for a ship.
package task

import (
	"strings"
	"time"

	"marchas/internal/vx/tmux"
)

// BranchPrefix comes before a task's id in the name of its branch.
const BranchPrefix = "vexillum/"

// Status is where a task stands. There is no "landed": that is worked out from git.
type Status string

// The states of a task.
const (
	Running Status = "running"
	Done    Status = "done"
	Shipped Status = "shipped"
)

// Task is one piece of work and its camp.
type Task struct {
	ID        string    `json:"id"`
	Prompt    string    `json:"prompt"`
	Status    Status    `json:"status"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`

	Slot   int    `json:"camp_slot"` // 0 for an adopted worktree, which is not the pool's
	Path   string `json:"camp_path"`
	Branch string `json:"camp_branch"`
	Base   string `json:"camp_base"` // a local branch

	Host   string     `json:"harness"`
	Model  string     `json:"model"`
	Effort string     `json:"thinking"`
	Pane   *tmux.Pane `json:"pane"`

	Amendments []Amendment `json:"amendments"`

	// Preparing is set from the task's first moment until its camp is ready to work in.
	Preparing *Preparing `json:"preparing,omitempty"`
	// Syncing is set while vx sync changes the camp.
	Syncing *Syncing `json:"syncing,omitempty"`
	// AutoShip is set by vx camp --ship.
	AutoShip *AutoShip `json:"auto_ship,omitempty"`

	DoneSHA       string `json:"settled_sha,omitempty"` // the branch's tip when it last became done
	LastPushedSHA string `json:"last_pushed_sha"`
	// Pushing is written just before a push, so that a ship killed before it recorded the push can be completed.
	Pushing string       `json:"pushing_sha,omitempty"`
	PR      *PullRequest `json:"pr"`
}

// AmendedSinceShip reports whether the task has a pull request, but was amended since. It then lands
// locally, which whoever expects a merge must be told.
func (t *Task) AmendedSinceShip() bool { return t.PR != nil && t.Status != Shipped }

// Brief is all that the task's agent has been told: the prompt, then each amendment.
func (t *Task) Brief() string {
	parts := []string{t.Prompt}
	for _, amendment := range t.Amendments {
		parts = append(parts, amendment.Text)
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}

// Preparing is how far the set-up of a camp has come.
type Preparing struct {
	PID     int    `json:"pid"`               // of the vx camp that is at work on it
	Copied  bool   `json:"copied,omitempty"`  // the user's files are there, and may have been edited since
	Failure string `json:"failure,omitempty"` // why it stopped, unless it was killed
}

// Syncing is what it takes to undo or complete a sync that was killed.
type Syncing struct {
	From      string   `json:"from"`                // the branch's tip before
	Onto      string   `json:"onto"`                // the base's tip
	Untracked []string `json:"untracked,omitempty"` // the files that were there before
	Fixed     bool     `json:"fixed,omitempty"`     // a fixer has been at work
	Result    string   `json:"result,omitempty"`    // the tip that it made, which has yet to pass the checks
}

// AutoShip is the person's consent to one push: that of the camp's first run, if it ends green.
type AutoShip struct {
	Since time.Time `json:"since"`
	PID   int       `json:"pid"`             // of the process that waits for the run
	Spent bool      `json:"spent,omitempty"` // the push has been tried, or ruled out
	// Outcome says why no draft was opened.
	Outcome string `json:"outcome,omitempty"`
}

// Amendment is an instruction given after the prompt.
type Amendment struct {
	At      time.Time `json:"at"`
	Command string    `json:"command"` // "vx prompt" or "vx decide"
	Text    string    `json:"text"`
}

// PullRequest names the pull request that carries a task.
type PullRequest struct {
	Repo   string `json:"repo"`
	Number int    `json:"number"`
	URL    string `json:"url"`
}
