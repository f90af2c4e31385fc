// Package text makes what people and programs wrote safe to read and to show.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrTooLarge marks input that is past its stated limit.
var ErrTooLarge = errors.New("too large")

// StripBOM returns data without its byte-order mark. If that mark is UTF-16's, the result is UTF-8.
func StripBOM(data []byte) []byte {
	// The decoder replaces what it cannot read, so it has no error to give.
	stripped, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return stripped
}

// Decode turns a file as an editor saved it into UTF-8 text with \n line ends.
func Decode(data []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(string(StripBOM(data)), "\r\n", "\n"), "\r", "\n")
}

// ReadFile reads and decodes a regular file of at most limit bytes.
// A pipe or a device is refused unopened, since reading one could block for ever.
func ReadFile(path string, limit int64) (string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return "", err
	}
	if int64(len(data)) > limit {
		return "", fmt.Errorf("%s is %w: the limit is %d KiB", path, ErrTooLarge, limit>>10)
	}
	return Decode(data), nil
}

// LineAfter is the line, counted from 1, of the last of the first n bytes of data.
// encoding/json places its errors by such a count.
func LineAfter(data []byte, n int64) int {
	return 1 + bytes.Count(data[:max(0, min(n-1, int64(len(data))))], []byte("\n"))
}
