package harness

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// A Terminal is a program in a tmux server of its own, 120 columns by 50 rows.
type Terminal struct {
	w   *World
	dir string // holds the socket
	pid string
}

// Terminal runs a command line in a terminal, in a folder of the world. The
// screen stays readable after the program ends.
func (w *World) Terminal(dir string, line ...string) *Terminal {
	w.t.Helper()
	term := &Terminal{w: w, dir: w.tempDir()}
	config := filepath.Join(term.dir, "tmux.conf")
	w.Write(config, "set -g status off\nset -g remain-on-exit on\nset -g escape-time 0\nset -g extended-keys on\nset -g focus-events on\n")
	// env -i keeps tmux's own variables from the program.
	start := []string{"-f", config, "new-session", "-d", "-P", "-F", "#{pane_pid}", "-x", "120", "-y", "50", "-c", w.Path(dir), "env", "-i"}
	start = append(append(start, w.Environ()...), w.find(line[0]))
	term.pid = term.tmux(append(start, line[1:]...)...)
	w.t.Cleanup(func() {
		if w.t.Failed() {
			w.t.Logf("the screen of %s:\n%s", filepath.Base(line[0]), term.History())
		}
		term.hangUp()
		_ = w.Run("tmux", "-S", term.socket(), "kill-server")
	})
	return term
}

func (w *World) tempDir() string {
	dir, err := os.MkdirTemp(w.Root, "t")
	check(w.t, err)
	return dir
}

func (term *Terminal) socket() string { return filepath.Join(term.dir, "tmux") }

func (term *Terminal) tmux(args ...string) string {
	term.w.t.Helper()
	return term.w.Must("tmux", append([]string{"-u", "-S", term.socket()}, args...)...)
}

// Screen returns the visible text.
func (term *Terminal) Screen() string { return term.tmux("capture-pane", "-p", "-J") }

// History returns the visible text and what has scrolled away.
func (term *Terminal) History() string { return term.tmux("capture-pane", "-p", "-J", "-S", "-") }

// Colours returns the visible text with its colour escapes and all its blanks.
func (term *Terminal) Colours() string {
	return term.w.Run("tmux", "-u", "-S", term.socket(), "capture-pane", "-p", "-e", "-N").Stdout
}

// Resize changes the size of the window.
func (term *Terminal) Resize(columns, rows int) {
	term.tmux("resize-window", "-x", strconv.Itoa(columns), "-y", strconv.Itoa(rows))
}

// Type types text, and does not press Enter.
func (term *Terminal) Type(text string) {
	term.w.t.Helper()
	// To tmux, a final semicolon would end the command.
	if rest, ok := strings.CutSuffix(text, ";"); ok {
		text = rest + `\;`
	}
	term.tmux("send-keys", "-l", "--", text)
}

// Key presses keys by their tmux names: Enter, Escape, Down, F7, BTab, C-c.
func (term *Terminal) Key(keys ...string) {
	term.w.t.Helper()
	for _, key := range keys {
		term.tmux("send-keys", key)
		// Keys that arrive together are read as a paste or an escape sequence.
		time.Sleep(150 * time.Millisecond)
	}
}

// WaitFor waits until the screen shows text, and returns the screen.
func (term *Terminal) WaitFor(text string) string {
	term.w.t.Helper()
	return term.WaitUntil("the screen to show "+text, func(screen string) bool { return strings.Contains(screen, text) })
}

// WaitGone waits until the screen no longer shows text, and returns the screen.
func (term *Terminal) WaitGone(text string) string {
	term.w.t.Helper()
	return term.WaitUntil("the screen to lose "+text, func(screen string) bool { return !strings.Contains(screen, text) })
}

// WaitUntil waits until the screen meets a condition, and returns the screen.
func (term *Terminal) WaitUntil(what string, done func(screen string) bool) (screen string) {
	term.w.t.Helper()
	Eventually(term.w.t, what, func() bool {
		exited := term.Exited()
		if screen = term.Screen(); done(screen) {
			return true
		}
		if exited {
			term.w.t.Fatalf("the program exited while waiting for %s", what)
		}
		time.Sleep(60 * time.Millisecond)
		return false
	})
	return screen
}

// Exited reports whether the program has ended.
func (term *Terminal) Exited() bool { return term.tmux("display-message", "-p", "#{pane_dead}") == "1" }

// hangUp ends the program as closing its window does, and kills one that stays.
func (term *Terminal) hangUp() {
	for _, signal := range []string{"-HUP", "-KILL"} {
		if term.Exited() {
			return
		}
		term.w.Run("sh", "-c", `kill "$@"`, "sh", signal, term.pid)
		for deadline := time.Now().Add(10 * time.Second); !term.Exited() && time.Now().Before(deadline); {
			time.Sleep(50 * time.Millisecond)
		}
	}
}
