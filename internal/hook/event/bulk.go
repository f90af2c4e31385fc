package event

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"
)

// A file's content can be megabytes, and the guards judge a write by its path. So the content is
// skipped rather than checked and decoded, unless someone asks for it after all.
const (
	bulkSize = 64 << 10
	bulkMark = "(left out)"
)

func isBulkKey(quoted []byte) bool {
	return len(quoted) < 16 && slices.Contains([]string{`"content"`, `"new_string"`, `"old_string"`, `"newText"`, `"oldText"`, `"new_source"`}, string(quoted))
}

// withoutBulk returns JSON with bulkMark for each long content, or nil if it has none.
func withoutBulk(data []byte) (short []byte) {
	var before []byte // the last string, if only a colon follows it
	copied := 0
	for at := 0; ; {
		gap := bytes.IndexByte(data[at:], '"')
		if gap < 0 {
			break
		}
		start := at + gap
		end := endOfString(data, start)
		if end < 0 {
			return nil
		}
		if end-start > bulkSize && isBulkKey(before) && string(bytes.TrimSpace(data[at:start])) == ":" {
			short, copied = append(append(short, data[copied:start]...), `"`+bulkMark+`"`...), end
		}
		before, at = data[start:end], end
	}
	if short == nil {
		return nil
	}
	return append(short, data[copied:]...)
}

// endOfString returns the place after the quote that closes the one at start, or -1.
func endOfString(data []byte, start int) int {
	for at := start + 1; ; {
		gap := bytes.IndexByte(data[at:], '"')
		if gap < 0 {
			return -1
		}
		escapes := gap - len(bytes.TrimRight(data[at:at+gap], `\`))
		if at += gap + 1; escapes%2 == 0 {
			return at
		}
	}
}

// keepBulk lets a call that was decoded without its content still give it.
func (c *ToolCall) keepBulk(data []byte) {
	common, short := c.Common, c.Call.Input
	whole := sync.OnceValue(func() ToolCall { return decodeToolCall(common, parseObject(data)) })
	c.Input = func() string { return whole().Input() }
	c.Call.Input = func(name string) string {
		if value := short(name); !strings.Contains(value, bulkMark) {
			return value
		}
		return whole().Call.Input(name)
	}
}

// readAll is io.ReadAll with room for a large file at once: pages that stay empty cost nothing, and growing copies.
func readAll(r io.Reader) ([]byte, error) {
	const room = 16 << 20
	start, err := io.ReadAll(io.LimitReader(r, bulkSize))
	if err != nil || len(start) < bulkSize {
		return start, err
	}
	all := bytes.NewBuffer(append(make([]byte, 0, room), start...))
	_, err = all.ReadFrom(r)
	return all.Bytes(), err
}
