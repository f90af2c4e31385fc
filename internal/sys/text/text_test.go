package text

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestShowing(t *testing.T) {
	for got, want := range map[string]string{
		Plain("a\x1b[2J\r\n\tb\u202e\u009b\r"):                              "a\\x1b[2J\n\tb\\u202e\\u009b\\r",
		Line(" a\n\n b\xff "):                                               "a b\ufffd",
		Cut("añejo", 5) + Cut("añejos", 5):                                  "añejoañej…",
		Nearest("PLAN", []string{"build", "planner", "clan-x"}):             "planner",
		Columns([][]string{{"é", "b"}, {"ccc", ""}, nil, {"", "d"}}):        "é    b\nccc\n\n  d\n",
		CutBytes("añejo", 6) + CutBytes("añejo", 5) + CutBytes("añejo", -1): "añejoa……",
		fmt.Sprintln(FirstWord(" use\u00a0\tmy  agent\n")):                  "use my  agent\n",
		Or([]string{"a", "b", "c"}):                                         "a, b or c",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDecode(t *testing.T) {
	for saved, want := range map[string]string{
		"":                             "",
		"é":                            "é",
		"\ufeffa\r\nb\r":               "a\nb\n",
		"\xff\xfe\xe9\x00\r\x00\n\x00": "é\n",
		"\xfe\xff\xd8\x3d\xde\x00":     "😀",
		"\xff\xfe":                     "",
		"caf\xe9":                      "caf\xe9", // left for the reader to refuse
	} {
		if got := Decode([]byte(saved)); got != want {
			t.Errorf("%q: got %q, want %q", saved, got, want)
		}
	}
}

func TestReadFileKeepsToItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte("abc"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := ReadFile(path, 3); got != "abc" || err != nil {
		t.Errorf("at the limit: %q, %v", got, err)
	}
	if _, err := ReadFile(path, 2); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: %v", err)
	}
	if _, err := ReadFile(os.DevNull, 3); err == nil {
		t.Error("a device was read")
	}
}
