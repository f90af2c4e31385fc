package hook

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"marchas/internal/hook/event"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

type fields = map[string]any

// sitting is one session, driven through events as a host would.
type sitting struct {
	t    *testing.T
	id   string
	cwd  string
	with fields // added to every event
}

func newSitting(t *testing.T) *sitting {
	t.Helper()
	testenv.Home(t)
	return &sitting{t: t, id: "s", cwd: testenv.Repo(t), with: fields{}}
}

// as is another session on the same machine.
func (s *sitting) as(id string) *sitting { return &sitting{s.t, id, s.cwd, maps.Clone(s.with)} }

func (s *sitting) send(name string, more fields) gjson.Result {
	s.t.Helper()
	all := fields{"hook_event_name": name, "session_id": s.id, "cwd": s.cwd}
	maps.Copy(all, s.with)
	maps.Copy(all, more)
	data, err := json.Marshal(all)
	if err != nil {
		s.t.Fatal(err)
	}
	ev, err := event.Parse(data, os.Getenv)
	if err != nil {
		s.t.Fatal(err)
	}
	encoded, err := Handle(ev).Encode(ev)
	if err != nil || strings.Contains(string(encoded), "marchas failed") {
		s.t.Fatalf("%s: %v: %s", name, err, encoded)
	}
	return gjson.Parse(strings.TrimSpace(string(encoded)))
}

// typed runs a slash command, given without its slash.
func (s *sitting) typed(line string) gjson.Result {
	s.t.Helper()
	command, args, _ := strings.Cut(line, " ")
	return s.send("Command", fields{"command": command, "args": args})
}

func (s *sitting) says(line string, parts ...string) {
	s.t.Helper()
	s.holds(s.typed(line).Get("text").Str, parts...)
}

func (s *sitting) holds(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("want %q in %q", part, text)
		}
	}
}

func (s *sitting) is(got, want string) {
	s.t.Helper()
	if got != want {
		s.t.Errorf("got %q, want %q", got, want)
	}
}

// sends checks the effort with which a main request at the session's level leaves; "" is untouched.
func (s *sitting) sends(session, want string) {
	s.t.Helper()
	s.is(s.send("TurnStep", fields{"model": "claude-opus-5-6", "effort": session}).Get("effort").Str, want)
}

func (s *sitting) start(source string) gjson.Result {
	s.t.Helper()
	return s.send("SessionStart", fields{"source": source})
}

// prompted returns what the model is told with a prompt.
func (s *sitting) prompted() string {
	s.t.Helper()
	return told(s.send("UserPromptSubmit", fields{"prompt": "hello"}))
}

func told(answer gjson.Result) string { return answer.Get("hookSpecificOutput.additionalContext").Str }

// ruling returns the decision on a tool call, then its reason.
func (s *sitting) ruling(tool string, input, more fields) (string, string) {
	s.t.Helper()
	call := fields{"tool_name": tool, "tool_input": input}
	maps.Copy(call, more)
	output := s.send("PreToolUse", call).Get("hookSpecificOutput")
	return output.Get("permissionDecision").Str, output.Get("permissionDecisionReason").Str
}

// writes checks the decision on a call of Write, by the subagent named if any.
func (s *sitting) writes(subagent, want string) {
	s.t.Helper()
	decision, _ := s.ruling("Write", fields{"file_path": "a.txt"}, fields{"agent_id": subagent})
	s.is(decision, want)
}

func (s *sitting) config(toml string) { testenv.Write(s.t, paths.Config("config.toml"), toml) }

func (s *sitting) userAgent(name, header string) {
	testenv.Write(s.t, paths.Config("agents", name+".md"), "---\n"+header+"\n---\nPrompt of "+name+".\n")
}

func (s *sitting) projectFile(name, content string) {
	testenv.Write(s.t, filepath.Join(s.cwd, name), content)
}

func (s *sitting) record() string { return paths.State("sessions", s.id+".json") }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
