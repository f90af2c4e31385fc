package session

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"strings"

	"marchas/internal/sys/store"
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

// TranscriptMarks returns the last marks in a transcript of Claude Code's, oldest first, in constant memory.
// The error is that of a transcript that can't be read.
func TranscriptMarks(path string) ([]Mark, error) {
	const longestLine, mostMarks = 2 << 20, 32
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var marks []Mark
	for lines, whole := bufio.NewReaderSize(file, longestLine), true; ; {
		line, err := lines.ReadSlice('\n')
		overlong := errors.Is(err, bufio.ErrBufferFull)
		// A mark that the model wrote, or read in a file, is not one of this conversation's.
		if found := marksIn(line); len(found) > 0 && whole && !overlong &&
			!bytes.Contains(line, []byte(`"tool_result"`)) && !bytes.Contains(line, []byte(`"role":"assistant"`)) {
			marks = append(marks, found...)
			marks = marks[max(0, len(marks)-mostMarks):]
		}
		if whole = !overlong; errors.Is(err, io.EOF) {
			return marks, nil
		} else if err != nil && !overlong {
			return nil, err
		}
	}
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
