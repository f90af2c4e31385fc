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

// Each message to the model ends in a tag, [marchas:KIND:SESSION:DIGEST]. The last of each kind says
// what a conversation holds, and its session is the one from which a fork was made.
const (
	tagOpening = "[marchas:"
	longestTag = 200
)

// Kind is what a tag is about.
type Kind string

// The kinds of tag.
const (
	GearTag  Kind = "gear"
	AgentTag Kind = "agent"
)

// Revoked is the digest in a tag that withdraws the one before it.
const Revoked = "none"

// Tag is one tag.
type Tag struct {
	Kind    Kind
	Session ID
	Digest  string
}

func (m Tag) String() string {
	return tagOpening + string(m.Kind) + ":" + string(m.Session) + ":" + m.Digest + "]"
}

// Told is the last tag of each kind in a conversation, or "".
type Told struct {
	Gear  string `json:"gear,omitempty"`
	Agent string `json:"agent,omitempty"`
}

// ParseTag reads a tag at the start of s.
func ParseTag(s string) (Tag, bool) {
	inside, opened := strings.CutPrefix(s, tagOpening)
	inside, _, closed := strings.Cut(inside, "]")
	parts := strings.Split(inside, ":")
	if !opened || !closed || len(parts) != 3 || store.CheckID(parts[1]) != nil || store.CheckID(parts[2]) != nil {
		return Tag{}, false
	}
	tag := Tag{Kind(parts[0]), ID(parts[1]), parts[2]}
	return tag, tag.Kind == GearTag || tag.Kind == AgentTag
}

// ToldBy is what a conversation with these tags, oldest first, holds.
func ToldBy(tags []Tag) Told {
	var told Told
	for _, tag := range tags {
		if tag.Kind == GearTag {
			told.Gear = tag.String()
		} else {
			told.Agent = tag.String()
		}
	}
	return told
}

// TranscriptTags returns the last tags in a transcript of Claude Code's, oldest first, in constant memory.
// The error is that of a transcript that can't be read.
func TranscriptTags(path string) ([]Tag, error) {
	const longestLine, mostTags = 2 << 20, 32
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	var tags []Tag
	for lines, whole := bufio.NewReaderSize(file, longestLine), true; ; {
		line, err := lines.ReadSlice('\n')
		overlong := errors.Is(err, bufio.ErrBufferFull)
		// A tag that the model wrote, or read in a file, is not one of this conversation's.
		if found := tagsIn(line); len(found) > 0 && whole && !overlong &&
			!bytes.Contains(line, []byte(`"tool_result"`)) && !bytes.Contains(line, []byte(`"role":"assistant"`)) {
			tags = append(tags, found...)
			tags = tags[max(0, len(tags)-mostTags):]
		}
		if whole = !overlong; errors.Is(err, io.EOF) {
			return tags, nil
		} else if err != nil && !overlong {
			return nil, err
		}
	}
}

func tagsIn(data []byte) []Tag {
	var tags []Tag
	for {
		at := bytes.Index(data, []byte(tagOpening))
		if at < 0 {
			return tags
		}
		if tag, ok := ParseTag(string(data[at:min(len(data), at+longestTag)])); ok {
			tags = append(tags, tag)
		}
		data = data[at+len(tagOpening):]
	}
}
