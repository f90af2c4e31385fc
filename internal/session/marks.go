package session

import (
	"bytes"
	"io"
	"os"
	"slices"
	"strings"

	"marchas/internal/store"
)

// Each message to the model ends in a mark, [marchas:KIND:SESSION:DIGEST]. The last of each kind says
// what a conversation holds, and its session is the one from which a fork was made.
const (
	markOpening = "[marchas:"
	longestMark = 200
)

// Kind is what a mark is about.
type Kind string

// The kinds of mark.
const (
	GearMark  Kind = "gear"
	AgentMark Kind = "agent"
)

// Revoked is the digest in a mark that withdraws the one before it.
const Revoked = "none"

// Mark is one mark.
type Mark struct {
	Kind    Kind
	Session ID
	Digest  string
}

func (m Mark) String() string {
	return markOpening + string(m.Kind) + ":" + string(m.Session) + ":" + m.Digest + "]"
}

// Told is the last mark of each kind in a conversation, or "".
type Told struct {
	Gear  string `json:"gear,omitempty"`
	Agent string `json:"agent,omitempty"`
}

// ParseMark reads a mark at the start of s.
func ParseMark(s string) (Mark, bool) {
	inside, opened := strings.CutPrefix(s, markOpening)
	inside, _, closed := strings.Cut(inside, "]")
	parts := strings.Split(inside, ":")
	if !opened || !closed || len(parts) != 3 || store.CheckID(parts[1]) != nil || store.CheckID(parts[2]) != nil {
		return Mark{}, false
	}
	mark := Mark{Kind(parts[0]), ID(parts[1]), parts[2]}
	return mark, mark.Kind == GearMark || mark.Kind == AgentMark
}

// ToldBy is what a conversation with these marks, oldest first, holds.
func ToldBy(marks []Mark) Told {
	var told Told
	for _, mark := range marks {
		if mark.Kind == GearMark {
			told.Gear = mark.String()
		} else {
			told.Agent = mark.String()
		}
	}
	return told
}

// TranscriptMarks returns the last mark of each kind in a transcript, oldest first. It reads from
// the end, in constant memory. The error is that of a transcript that can't be read.
func TranscriptMarks(path string) ([]Mark, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	const chunk = 256 << 10
	var found []Mark
	buffer := make([]byte, chunk+longestMark)
	for end := info.Size(); end > 0 && len(found) < 2; end -= chunk {
		n, err := file.ReadAt(buffer, max(end-chunk, 0))
		if err != nil && err != io.EOF {
			return nil, err
		}
		for _, mark := range slices.Backward(marksIn(buffer[:n])) {
			if !slices.ContainsFunc(found, func(later Mark) bool { return later.Kind == mark.Kind }) {
				found = slices.Insert(found, 0, mark)
			}
		}
	}
	return found, nil
}

func marksIn(data []byte) []Mark {
	var marks []Mark
	for {
		at := bytes.Index(data, []byte(markOpening))
		if at < 0 {
			return marks
		}
		if mark, ok := ParseMark(string(data[at:min(len(data), at+longestMark)])); ok {
			marks = append(marks, mark)
		}
		data = data[at+len(markOpening):]
	}
}
