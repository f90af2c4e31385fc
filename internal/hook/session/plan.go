package session

import (
	"errors"
	"io/fs"
	"time"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

const plansFolder = "plans"

// Planning is where a session stands with its plan.
type Planning struct {
	// File is the host's plan file, if an adapter has named it.
	File string `json:"file,omitempty"`
	// Offered is true while the host has the plan before the person.
	Offered bool `json:"offered,omitempty"`
	// Successor takes over if this session turns out to have been started for an approved plan.
	Successor string `json:"successor,omitempty"`
	// KeptBy is the session under whose id the latest plan is kept: this one, or one that it carries on.
	KeptBy ID `json:"kept_by,omitempty"`
	// Compacted is true if a compaction has taken that plan out of the conversation.
	Compacted bool `json:"compacted,omitempty"`
}

// Plan is a planner's latest plan.
type Plan struct {
	Text    string    `json:"text"`
	Project string    `json:"project"` // the top folder of its checkout
	At      time.Time `json:"at"`
	// Offered is true of one that came through the host's plan mode rather than as a reply.
	Offered bool `json:"offered,omitempty"`
}

// Plan is the place of the plan that was made in this session.
func (id ID) Plan() store.File[Plan] {
	return store.File[Plan]{Path: paths.State(plansFolder, string(id)+".json"), Version: formatVersion}
}

// LatestPlan is the newest plan of any session in a project. The error is fs.ErrNotExist if there is none.
func LatestPlan(project string) (latest Plan, err error) {
	ids, err := store.IDs(paths.State(plansFolder))
	for _, id := range ids {
		plan, loadErr := ID(id).Plan().Load()
		err = errors.Join(err, loadErr)
		if loadErr == nil && paths.Same(plan.Project, project) && plan.At.After(latest.At) {
			latest = plan
		}
	}
	switch {
	case latest.Text != "":
		return latest, nil
	case err != nil:
		return Plan{}, err
	}
	return Plan{}, fs.ErrNotExist
}
