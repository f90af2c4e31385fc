package tmux

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
)

const (
	// pasteDelay lets the agent finish a paste, which would otherwise swallow Enter.
	pasteDelay = 300 * time.Millisecond
	// echoChecks is how many such delays a busy agent gets to show the paste.
	echoChecks = 30
	// dialogLines is how far above the bottom a dialog's line of keys can be.
	dialogLines = 6
)

var errDialog = errors.New("its pane is waiting for an answer to a question")

// Send pastes text as one message and presses Enter. The text must hold no terminal escapes,
// which could end the paste early.
//
// In a dialog, Enter would grant what only the person may. So nothing is sent to a pane that
// shows one, and in a full-screen program Enter follows only once the paste has appeared.
func (p *Pane) Send(ctx context.Context, text string) error {
	_, _ = tmux(ctx, p.Socket, "", "copy-mode", "-q", "-t", p.ID) // scrolled back, it would keep the keys from the agent
	before, err := p.look(ctx)
	if err != nil {
		return err
	}
	if showsDialog(before.text) {
		return errDialog
	}
	buffer := "vx-" + p.Label
	if _, err := tmux(ctx, p.Socket, text, "load-buffer", "-b", buffer, "-"); err != nil {
		return err
	}
	if _, err := tmux(ctx, p.Socket, "", "paste-buffer", "-d", "-p", "-b", buffer, "-t", p.ID); err != nil {
		return err
	}
	for range echoChecks {
		time.Sleep(pasteDelay)
		switch now, err := p.look(ctx); {
		case err != nil:
			return err
		case showsDialog(now.text) && !showsDialog(text):
			return errDialog
		case !now.drawn || showsPaste(before.text, now.text, text):
			_, err := tmux(ctx, p.Socket, "", "send-keys", "-t", p.ID, "Enter")
			return err
		}
	}
	return errors.New("the text did not appear in its pane, so Enter was not pressed")
}

// Asks reports whether p shows a dialog.
func (p *Pane) Asks(ctx context.Context) bool {
	text, err := tmux(ctx, p.Socket, "", "capture-pane", "-p", "-t", p.ID)
	return err == nil && showsDialog(text)
}

type screen struct {
	text  string
	drawn bool // the program hides the cursor or has the alternate screen, as an agent's interface does
}

func (p *Pane) look(ctx context.Context) (screen, error) {
	mode, err := tmux(ctx, p.Socket, "", "display-message", "-p", "-t", p.ID, "#{cursor_flag}#{alternate_on}")
	if err != nil {
		return screen{}, err
	}
	text, err := tmux(ctx, p.Socket, "", "capture-pane", "-p", "-t", p.ID)
	return screen{text: text, drawn: mode != "10"}, err
}

// showsDialog recognises the line of keys that the hosts print under a question.
func showsDialog(text string) bool {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return ink(line) == "" })
	bottom := ink(strings.Join(lines[max(0, len(lines)-dialogLines):], ""))
	return slices.ContainsFunc([]string{"esc to cancel", "esc to decline", "enter to confirm", "enter to select", "enter select", "enter confirm"},
		func(keys string) bool { return strings.Contains(bottom, ink(keys)) })
}

// showsPaste reports whether the end of text has appeared, or the "[Pasted text]" that stands for a long one.
func showsPaste(before, after, text string) bool {
	const telling = 20
	end := []rune(ink(text))
	return slices.ContainsFunc([]string{string(end[max(0, len(end)-telling):]), "[paste"},
		func(sign string) bool { return strings.Count(ink(after), sign) > strings.Count(ink(before), sign) })
}

// ink is text in lower case, without what wrapping it in a box adds.
func ink(text string) string {
	return strings.Map(func(r rune) rune {
		drawsBox := r >= '─' && r <= '▟'
		if unicode.IsSpace(r) || drawsBox {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}
