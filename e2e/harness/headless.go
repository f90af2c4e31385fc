package harness

import (
	"encoding/json"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

// A Headless session speaks lines of JSON: stream-json in Claude Code, RPC in pi.
type Headless struct {
	t      T
	host   Host
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout stream
	stderr stream
	exited chan struct{}
	sent   int    // commands written
	mark   int    // events that came before the latest prompt
	prompt string // its id, in pi
}

// Headless starts a host without a terminal.
func (w *World) Headless(host Host, o Options) *Headless {
	w.t.Helper()
	line := append(w.commandLine(host, o), Pick(host,
		[]string{"--print", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose"},
		[]string{"--mode", "rpc"})...)
	s := &Headless{t: w.t, host: host, cmd: w.Command(line[0], line[1:]...), exited: make(chan struct{})}
	s.stdout.grew = make(chan struct{}, 1)
	s.cmd.Dir, s.cmd.Stdout, s.cmd.Stderr = w.Path(o.Dir), &s.stdout, &s.stderr
	var err error
	s.stdin, err = s.cmd.StdinPipe()
	check(w.t, err)
	check(w.t, s.cmd.Start())
	go func() {
		_ = s.cmd.Wait()
		close(s.exited)
	}()
	w.t.Cleanup(func() {
		if w.t.Failed() {
			w.t.Logf("%s printed:\n%s\nand on stderr:\n%s", host, s.digest(), s.Stderr())
		}
		s.Kill()
	})
	return s
}

// Send implements [Session].
func (s *Headless) Send(text string) string {
	s.t.Helper()
	s.Submit(text)
	return s.Wait()
}

// Submit implements [Session].
func (s *Headless) Submit(text string) {
	s.t.Helper()
	s.mark = len(s.Events())
	s.prompt = s.write(Pick(s.host,
		map[string]any{"type": "user", "message": map[string]any{"role": "user", "content": text}},
		piCommand(text)))
}

// Wait waits for the end of what was last submitted, and returns what the
// person was shown since.
func (s *Headless) Wait() string {
	s.t.Helper()
	if s.host == Claude {
		s.WaitEvent("result")
	} else if s.response(s.prompt).Get("data.disposition").String() == "started" {
		s.WaitEvent("agent_settled")
	}
	var shown []string
	for _, event := range s.Events()[s.mark:] {
		for _, text := range Pick(s.host, shownByClaude, shownByPi)(event) {
			if text.String() != "" && !slices.Contains(shown, text.String()) {
				shown = append(shown, text.String())
			}
		}
	}
	return strings.Join(shown, "\n")
}

func shownByClaude(event gjson.Result) []gjson.Result {
	switch event.Get("type").String() {
	case "assistant":
		return event.Get("message.content.#.text").Array()
	case "system":
		return []gjson.Result{event.Get("content"), event.Get("text")}
	}
	return []gjson.Result{event.Get("result")}
}

func shownByPi(event gjson.Result) []gjson.Result {
	switch event.Get("type").String() {
	case "message_end":
		if message := event.Get("message"); message.Get("role").String() == "assistant" {
			return append(message.Get("content.#.text").Array(), message.Get("errorMessage"))
		} else if message.Get("display").Bool() {
			return []gjson.Result{message.Get("content")}
		}
	case "entry_appended":
		return []gjson.Result{event.Get("entry.data")}
	case "extension_ui_request":
		return []gjson.Result{event.Get("message")}
	}
	return []gjson.Result{event.Get("error")}
}

// WaitEvent waits for an event of a type since the last prompt, and returns it.
func (s *Headless) WaitEvent(kind string) gjson.Result {
	s.t.Helper()
	return s.await("an event of type "+kind, func(event gjson.Result) bool { return event.Get("type").String() == kind })
}

// RPC sends one of pi's RPC commands, which must succeed, and returns its data.
func (s *Headless) RPC(command map[string]any) gjson.Result {
	s.t.Helper()
	return s.response(s.write(command)).Get("data")
}

// Interrupt stops the turn, as Escape does.
func (s *Headless) Interrupt() {
	s.t.Helper()
	s.write(Pick(s.host,
		map[string]any{"type": "control_request", "request_id": "interrupt", "request": map[string]any{"subtype": "interrupt"}},
		map[string]any{"type": "abort"}))
}

// ID implements [Session]. Claude Code tells it only after the first prompt.
func (s *Headless) ID() string {
	s.t.Helper()
	if s.host == Pi {
		return s.RPC(map[string]any{"type": "get_state"}).Get("sessionId").String()
	}
	for _, event := range slices.Backward(s.Events()) {
		if id := event.Get("session_id").String(); id != "" {
			return id
		}
	}
	s.t.Fatalf("claude has named no session yet: send something first")
	return ""
}

// Events returns every line that the host has printed.
func (s *Headless) Events() []gjson.Result {
	var events []gjson.Result
	for line := range strings.Lines(s.stdout.String()) {
		if strings.HasSuffix(line, "\n") {
			events = append(events, gjson.Parse(line))
		}
	}
	return events
}

// Stderr returns what the host has written there.
func (s *Headless) Stderr() string { return s.stderr.String() }

// Close implements [Session].
func (s *Headless) Close() {
	s.t.Helper()
	_ = s.stdin.Close()
	select {
	case <-s.exited:
	case <-time.After(Patience):
		s.t.Fatalf("%s did not exit when its input ended", s.host)
	}
}

// Crash ends the host with no chance to tidy up.
func (s *Headless) Crash() {
	_ = s.cmd.Process.Kill()
	<-s.exited
}

// Kill ends the host in the middle of whatever it is doing, after a short
// chance to stop its children.
func (s *Headless) Kill() {
	_ = s.stdin.Close()
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-s.exited:
	case <-time.After(5 * time.Second):
		_ = s.cmd.Process.Kill()
		<-s.exited
	}
}

func (s *Headless) write(command map[string]any) (id string) {
	s.t.Helper()
	s.sent++
	id = "test-" + strconv.Itoa(s.sent)
	if s.host == Pi {
		command["id"] = id
	}
	check(s.t, json.NewEncoder(s.stdin).Encode(command))
	return id
}

func (s *Headless) response(id string) gjson.Result {
	s.t.Helper()
	response := s.await("the response to "+id, func(event gjson.Result) bool {
		return event.Get("type").String() == "response" && event.Get("id").String() == id
	})
	if !response.Get("success").Bool() {
		s.t.Fatalf("pi refused: %s", response.Raw)
	}
	return response
}

func (s *Headless) await(what string, match func(gjson.Result) bool) gjson.Result {
	s.t.Helper()
	deadline := time.After(Patience)
	for exited := false; ; {
		events := s.Events()[s.mark:]
		if i := slices.IndexFunc(events, match); i >= 0 {
			return events[i]
		}
		if exited {
			s.t.Fatalf("%s exited before %s", s.host, what)
		}
		select {
		case <-s.stdout.grew:
		case <-s.exited:
			exited = true
		case <-deadline:
			s.t.Fatalf("waited %v for %s from %s", Patience, what, s.host)
		}
	}
}

// digest shortens the output to what helps in reading a failure.
func (s *Headless) digest() string {
	const width = 400
	var lines []string
	for _, event := range s.Events() {
		if event.Get("type").String() != "message_update" {
			line := strings.TrimSpace(event.Raw)
			lines = append(lines, line[:min(len(line), width)])
		}
	}
	return strings.Join(lines[max(0, len(lines)-40):], "\n")
}

// A stream collects a child's output while others read it.
type stream struct {
	mu   sync.Mutex
	text strings.Builder
	grew chan struct{}
}

func (s *stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.grew <- struct{}{}:
	default:
	}
	return s.text.Write(p)
}

func (s *stream) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}
