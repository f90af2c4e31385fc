package text

import "testing"

func TestShowing(t *testing.T) {
	for got, want := range map[string]string{
		Plain("a\x1b[2J\r\n\tb\u202e\u009b\r"):                  "a\\x1b[2J\n\tb\\u202e\\u009b\\r",
		Line(" a\n\n b\xff "):                                   "a b\ufffd",
		Cut("añejo", 5) + Cut("añejos", 5):                      "añejoañej…",
		Nearest("PLAN", []string{"build", "planner", "clan-x"}): "planner",
		Columns([][]string{{"é", "b"}, nil, {"ccc", "d"}}):      "é    b\n\nccc  d\n",
		Or([]string{"a", "b", "c"}):                             "a, b or c",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
