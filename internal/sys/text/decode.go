// Package text makes what people and programs wrote safe to read and to show.
package text

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf16"
)

// ErrTooLarge marks input that is past its stated limit.
var ErrTooLarge = errors.New("too large")

// Unmark returns data as UTF-8 without a byte-order mark. UTF-16 is known by its mark.
func Unmark(data []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte("\ufeff"))
	}
	units := make([]uint16, len(data)/2-1)
	for i := range units {
		units[i] = order.Uint16(data[2+2*i:])
	}
	return []byte(string(utf16.Decode(units)))
}

// Decode turns a file as an editor saved it into UTF-8 text with \n line ends.
func Decode(data []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(string(Unmark(data)), "\r\n", "\n"), "\r", "\n")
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
	data := bytes.NewBuffer(make([]byte, 0, min(info.Size(), limit)+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(file, limit+1)); err != nil {
		return "", err
	}
	if int64(data.Len()) > limit {
		return "", fmt.Errorf("%s is %w: the limit is %d KiB", path, ErrTooLarge, limit>>10)
	}
	return Decode(data.Bytes()), nil
}

// LineAfter is the line, counted from 1, of the last of the first n bytes of data.
// encoding/json places its errors by such a count.
func LineAfter(data []byte, n int64) int {
	return 1 + bytes.Count(data[:max(0, min(n-1, int64(len(data))))], []byte("\n"))
}
