package hotkey

import "testing"

func TestParse(t *testing.T) {
	for written, want := range map[string]string{
		"F5": "f5", "Shift + Control + P": "ctrl+shift+p", "option+1": "alt+1", "shift+f6": "shift+f6", "ctrl+pageUp": "ctrl+pageup",
		"p": "", "shift+p": "", "enter": "", "shift+tab": "", "f13": "", "cmd+k": "", "ctrl+": "", "ctrl+banana": "",
	} {
		if got, ok := Parse(written); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, want %q", written, got, want)
		}
	}
}
