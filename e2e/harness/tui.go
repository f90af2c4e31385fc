package harness

import (
	"path/filepath"
	"strings"
	"time"
)

// A TUI is a host's interactive session in a [Terminal].
type TUI struct {
	*Terminal
	host   Host
	status func() status
}

// status is what a host publishes about itself. A host that waits for the
// person in a dialog counts as idle.
type status struct {
	id   string
	idle bool
}

// TUI starts a host in a terminal and waits until it takes input.
func (w *World) TUI(host Host, o Options) *TUI {
	w.t.Helper()
	s := &TUI{host: host}
	line := w.commandLine(host, o)
	if host == Pi {
		dir := w.tempDir()
		w.Write(filepath.Join(dir, "status.js"), piStatusExtension)
		line = append(line, "-e", filepath.Join(dir, "status.js"))
		s.status = func() status { return piStatus(filepath.Join(dir, "status.json")) }
	} else {
		s.status = func() status { return w.claudeStatus(s.pid) }
	}
	s.Terminal = w.Terminal(o.Dir, line...)
	s.WaitUntil("the input box", func(screen string) bool {
		_, drawn := inputBox(screen)
		return drawn
	})
	s.WaitIdle()
	return s
}

// Send implements [Session], and returns the whole screen. After a slash
// command, wait for its answer with [Terminal.WaitFor]: the hosts do not
// count every command as work.
func (s *TUI) Send(text string) string {
	s.w.t.Helper()
	before := len(s.w.API.Requests())
	s.Submit(text)
	if !strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "!") {
		s.WaitUntil("a request for "+text, func(string) bool { return len(s.w.API.Requests()) > before })
	}
	return s.WaitIdle()
}

// Submit implements [Session]. It types one line, and presses Enter until the
// host has taken it: the first press may only accept a completion.
func (s *TUI) Submit(text string) {
	s.w.t.Helper()
	typed := squeeze(strings.TrimPrefix(text, "!"))
	inBox := func(screen string) bool {
		box, _ := inputBox(screen)
		return strings.Contains(squeeze(box), typed)
	}
	s.Type(text)
	s.WaitUntil("the input box to show "+text, inBox)
	var pressed time.Time
	s.WaitUntil("the host to take "+text, func(screen string) bool {
		if !inBox(screen) && !pressed.IsZero() {
			return true
		}
		if time.Since(pressed) > s.retryAfter() {
			s.Key("Enter")
			pressed = time.Now()
		}
		return false
	})
}

func (s *TUI) retryAfter() time.Duration { return Pick(s.host, 10*time.Second, 2*time.Second) }

// WaitIdle waits until the host has nothing left to do and its screen has
// come to rest, and returns the screen.
func (s *TUI) WaitIdle() string {
	s.w.t.Helper()
	const looks = 4
	var last string
	var still int
	return s.WaitUntil(string(s.host)+" to be idle", func(screen string) bool {
		if screen == last && s.status().idle && !s.w.API.Busy() {
			still++
		} else {
			still = 0
		}
		last = screen
		return still >= looks
	})
}

// ID implements [Session].
func (s *TUI) ID() (id string) {
	s.w.t.Helper()
	Eventually(s.w.t, "a session id", func() bool {
		id = s.status().id
		return id != ""
	})
	return id
}

// Close implements [Session].
func (s *TUI) Close() { s.hangUp() }

// inputBox returns what stands between the last two rules on the screen, which
// is where both hosts take input.
func inputBox(screen string) (text string, drawn bool) {
	lines := strings.Split(screen, "\n")
	var rules []int
	for i, line := range lines {
		if strings.HasPrefix(line, "──") && strings.Count(line, "─") > 40 {
			rules = append(rules, i)
		}
	}
	if len(rules) < 2 {
		return "", false
	}
	return strings.Join(lines[rules[len(rules)-2]+1:rules[len(rules)-1]], "\n"), true
}

// squeeze drops white space, so that wrapped text compares equal.
func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }
