package session

import (
	"hash/fnv"
	"strconv"
	"time"

	"marchas/internal/agent"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

const endedFolder = "ended"

// Ended is what a session that has ended without a switch leaves for the one that carries on.
type Ended struct {
	Agent string    `json:"agent"` // whose restrictions have ended, which the person must be told
	At    time.Time `json:"at"`
	// Claude Code's process keeps its running subagents and its model when the conversation is swapped.
	Subagents []agent.Subagent `json:"subagents,omitempty"`
	UserModel agent.UserModel  `json:"home,omitzero"`
	// Planning carries a plan that was before the person when the conversation was cleared.
	Planning Planning `json:"planning,omitzero"`
}

// Note is a place for an Ended.
type Note = store.File[Ended]

// Expiry is the note that pruning leaves for this session.
func (id ID) Expiry() Note { return note(string(id)) }

// Handover is the note that a session leaves for the one that replaces it in the same host process.
// The new session's start does not name the old one.
func Handover(hostPID int, project string) Note {
	return note("handover-" + Digest(strconv.Itoa(hostPID)+" "+project))
}

func note(name string) Note {
	return Note{Path: paths.State(endedFolder, name+".json"), Version: formatVersion}
}

// Digest is a short name for a text. It is not meant to withstand an attacker.
func Digest(text string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	return strconv.FormatUint(hash.Sum64(), 36)
}
