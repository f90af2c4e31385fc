package event

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"marchas/internal/host/tool"
	"marchas/internal/sys/store"
)

func noVariables(string) string { return "" }

func TestBadInputNamesItsCause(t *testing.T) {
	const step = `{"hook_event_name":"TurnStep",`
	for input, want := range map[string]string{
		" \n":                                  "no event",
		"{\n\"a\": nope}":                      "not JSON: line 2",
		"[]":                                   "not a JSON object",
		"{}":                                   "hook_event_name must be a string, and is missing",
		step + `"session_id":7}`:               "session_id must be a string, and is 7",
		step + `"session_id":"../x"}`:          `"../x" is no valid id`,
		step + `"session_id":"s","cwd":[]}`:    "cwd must be a string",
		step + `"session_id":"s","host":"vi"}`: "claude or pi",
		`{"a":` + strings.Repeat("[", 1<<20) + "}": "not JSON",
	} {
		if _, err := Read(strings.NewReader(input), noVariables); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", input, err, want)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestInputPastTheLimitIsNotReadToItsEnd(t *testing.T) {
	if _, err := Read(io.Reader(endless{}), noVariables); err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Error(err)
	}
}

func TestTheLastOfTwoKeysCountsAsInTheHosts(t *testing.T) {
	ev, err := Parse([]byte("\ufeff"+`{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Read","tool_name":"Bash",`+
		`"tool_input":{"command":"ls","comm\u0061nd":"rm x"}}`+"\r\n"), noVariables)
	if err != nil {
		t.Fatal(err)
	}
	if call := ev.(*ToolCall).Call; call.Job != tool.Shell || call.Command != "rm x" {
		t.Errorf("got %+v", call)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"hook_event_name":"PreToolUse","session_id":"s","tool_name":"Bash","tool_input":{"command":"\u001b[2J\ud800"}}`)
	f.Add(`{"hook_event_name":"Command","session_id":"s","command":"marcha","args":null,"origin":{"kind":1}}`)
	f.Fuzz(func(t *testing.T, input string) {
		ev, err := Parse([]byte(input), noVariables)
		if err != nil {
			return
		}
		if err := store.CheckID(ev.Shared().SessionID); err != nil {
			t.Fatal(err)
		}
		echo := ev.Shared().Cwd + "."
		switch ev := ev.(type) {
		case *ToolCall:
			echo += ev.Call.Command
		case *Command:
			echo += ev.Args
		}
		encoded, err := Answer{Notices: []string{echo}, Context: []string{echo}, Ruling: tool.Refuse(echo)}.Encode(ev)
		if err != nil || !json.Valid(encoded) {
			t.Fatalf("%v: %s", err, encoded)
		}
	})
}
