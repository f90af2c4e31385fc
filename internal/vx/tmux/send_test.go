package tmux

import "testing"

func TestShowsDialog(t *testing.T) {
	for screen, want := range map[string]bool{
		" Do you want to proceed?\n ❯ 1. Yes\n   2. No\n tab to amend · esc to cancel\n\n\n":        true,
		" → Yes\n ↑↓ navigate  enter select  escape/ctrl+c cancel\n────\n/project (main)\n↑100 ↓10": true,
		"● Working\n────\n❯ \n────\n  esc to interrupt":                                             false,
		"esc to cancel\n1\n2\n3\n4\n5\n❯":                                                           false,
	} {
		if showsDialog(screen) != want {
			t.Errorf("%q: want %v", screen, want)
		}
	}
}

func TestShowsPaste(t *testing.T) {
	const text, earlier = "add a test for it", "add a test for it\n❯ "
	for after, want := range map[string]bool{
		earlier + "┃ add a test ┃\n┃ for it ┃": true,
		earlier + "[Pasted text #1 +30 lines]": true,
		earlier + "✻ a spinner has turned":     false,
	} {
		if showsPaste(earlier, after, text) != want {
			t.Errorf("%q: want %v", after, want)
		}
	}
}
