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

// Unmark returns data as UTF-8 without a byte-order mark. UTF-16 is known by its mark.
func Unmark(data []byte) []byte {
	if len(data) == 0 || data[0] < 0xEF {
		return data
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return data
	}
	return decoded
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
