package text

import (
	"strconv"
	"strings"
	"testing"
)

func TestListed(t *testing.T) {
	if got, want := Listed([]string{"a\nb", "\x1b[2J"}, strings.Clone), "\n  a\\nb\n  \\x1b[2J"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := Listed(make([]int, 12), strconv.Itoa), strings.Repeat("\n  0", 10)+"\n  and 2 more"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
