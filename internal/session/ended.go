package session

import (
	"hash/fnv"
	"strconv"
	"time"

	"marchas/internal/paths"
	"marchas/internal/store"
)

const endedFolder = "ended"

// Ended says that a restriction ended without a switch, until the person has been told.
type Ended struct {
	Agent string    `json:"agent"`
	At    time.Time `json:"at"`
}

// Note is a place for an Ended.
type Note struct{ store.File[Ended] }

// Expiry is the note that pruning leaves for this session.
func (id ID) Expiry() Note { return note(string(id)) }

// Clearing is the note that a session leaves for the one that replaces it in the same host process.
// The new session's start does not name the old one.
func Clearing(hostPID int, project string) Note {
	return note("cleared-" + Digest(strconv.Itoa(hostPID)+" "+project))
}

func note(name string) Note {
	return Note{store.File[Ended]{Path: paths.State(endedFolder, name+".json"), Version: formatVersion}}
}

// Take returns the note, if there is one, and deletes it.
func (n Note) Take() (Ended, bool) {
	ended, err := n.Load()
	if err != nil {
		return Ended{}, false
	}
	_ = n.Remove() // at worst the person is told twice
	return ended, true
}

// Digest is a short name for a text. It is not meant to withstand an attacker.
func Digest(text string) string {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text))
	return strconv.FormatUint(hash.Sum64(), 36)
}
