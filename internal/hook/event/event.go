// Package event decodes what a host sends and encodes the answer. It decides nothing.
package event

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"marchas/internal/host"
	"marchas/internal/host/tool"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

// SizeLimit is the largest event that is read.
const SizeLimit = 64 << 20

// The events that Claude Code's command hooks send, and that pi's adapter imitates.
const (
	SessionStart      = "SessionStart"
	SessionEnd        = "SessionEnd"
	UserPromptSubmit  = "UserPromptSubmit"
	PreCompact        = "PreCompact"
	PreToolUse        = "PreToolUse"
	PermissionRequest = "PermissionRequest"
	SubagentStart     = "SubagentStart"
	SubagentStop      = "SubagentStop"
	Stop              = "Stop"
	StopFailure       = "StopFailure"
)

// The events that only the adapters send.
const (
	TurnStep      = "TurnStep"      // a request is about to leave
	Command       = "Command"       // a slash command or a shortcut
	CommandOutput = "CommandOutput" // what one of the host's own commands printed
	SessionLoad   = "SessionLoad"   // the conversation was loaded or swapped
	ToolList      = "ToolList"      // the host is listing its tools
	Usage         = "Usage"         // a response arrived
	Attachment    = "Attachment"    // the host attached a reminder to a prompt
	Autonomy      = "Autonomy"      // another plugin's autonomous mode turned on
	Interrupt     = "Interrupt"     // the person cut a turn short
	TurnEnd       = "TurnEnd"       // a turn is over, with or without a Stop
	Refresh       = "Refresh"       // asks for the view alone
)

// The hosts.
const (
	Claude = "claude"
	Pi     = "pi"
)

// Event is one event. Fields that few events have are read with Get.
type Event struct {
	Name      string
	SessionID string // a valid store id
	Cwd       string
	Host      string
	AgentID   string // set in a subagent
	// FromAdapter is true if an adapter sent it, which then wants the view with the answer.
	FromAdapter bool

	fields []field
	call   *tool.Call
}

type field struct {
	name  string
	value gjson.Result
}

// Read decodes one event.
func Read(r io.Reader) (*Event, error) {
	input, err := io.ReadAll(io.LimitReader(r, SizeLimit+1))
	if err != nil {
		return nil, fmt.Errorf("reading the event: %w", err)
	}
	if len(input) > SizeLimit {
		return nil, fmt.Errorf("the event is %w: the limit is %d MiB", text.ErrTooLarge, SizeLimit>>20)
	}
	return Parse(input)
}

// Parse decodes one event from its bytes.
func Parse(data []byte) (*Event, error) {
	data = bytes.TrimSpace(text.StripBOM(data))
	if err := checkObject(data); err != nil {
		return nil, err
	}
	e := &Event{fields: make([]field, 0, 16)}
	gjson.ParseBytes(data).ForEach(func(key, value gjson.Result) bool {
		e.fields = append(e.fields, field{key.Str, value})
		return true
	})
	e.Name, e.SessionID, e.AgentID = e.Text("hook_event_name"), e.Text("session_id"), e.Text("agent_id")
	e.Host, e.FromAdapter = cmp.Or(strings.ToLower(e.Text("host")), Claude), e.Get("adapter").Bool()
	if e.Cwd = e.Text("cwd"); e.Cwd == "" {
		e.Cwd, _ = os.Getwd() // without one, nothing that depends on a folder applies
	}
	return e, e.check()
}

func checkObject(data []byte) error {
	switch {
	case len(data) == 0:
		return errors.New("there is no event on stdin")
	case !json.Valid(data): // unlike gjson's, this check bounds the nesting
		err := json.Unmarshal(data, new(json.RawMessage))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("the event is not JSON: line %d, byte %d: %w", text.LineAfter(data, syntax.Offset), syntax.Offset, err)
		}
		return fmt.Errorf("the event is not JSON: %w", err)
	case data[0] != '{':
		return errors.New("the event is not a JSON object")
	}
	return nil
}

func (e *Event) check() error {
	texts := []string{"hook_event_name", "session_id", "cwd", "host", "command", "args", "prompt"}
	if e.Name != Command && e.Name != TurnStep && e.Name != UserPromptSubmit && e.Name != SessionStart {
		texts = texts[:2] // a guard must get to judge whatever it can
	}
	for i, name := range texts {
		if value := e.Get(name); value.Type != gjson.String && (i < 2 || value.Type != gjson.Null) {
			return fmt.Errorf("the event's %s must be a string, and is %s", name, cmp.Or(text.Cut(value.Raw, 40), "missing"))
		}
	}
	if err := store.CheckID(e.SessionID); err != nil {
		return fmt.Errorf("the event's session_id: %w", err)
	}
	if len(texts) > 2 && e.Host != Claude && e.Host != Pi {
		return fmt.Errorf("the event's host must be claude or pi, and is %q", text.Cut(e.Host, 40))
	}
	return nil
}

// Get returns a top-level field. Of two with one name the last counts, as in the hosts.
func (e *Event) Get(name string) gjson.Result {
	for _, field := range slices.Backward(e.fields) {
		if field.name == name {
			return field.value
		}
	}
	return gjson.Result{}
}

// Text returns a top-level field if it is a string, and otherwise "".
func (e *Event) Text(name string) string { return e.Get(name).Str }

// List returns the strings in a top-level list.
func (e *Event) List(name string) []string {
	var list []string
	for _, item := range e.Get(name).Array() {
		if item.Type == gjson.String {
			list = append(list, item.Str)
		}
	}
	return list
}

// Call is the tool call that the event is about.
func (e *Event) Call() tool.Call {
	if e.call == nil { // several guards ask, and a Write's input can be large
		e.call = new(e.readCall())
	}
	return *e.call
}

func (e *Event) readCall() tool.Call {
	input := e.Get("tool_input")
	call := e.Tool(e.Text("tool_name"))
	call.Input = func(name string) string { return input.Get(gjson.Escape(name)).String() }
	input.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "command":
			call.Command = value.Str
		case "file_path", "notebook_path", "path":
			call.Path = value.Str
		}
		return true
	})
	return call
}

// Tool is a call, with no arguments, of one of the host's tools.
func (e *Event) Tool(name string) tool.Call {
	return tool.Call{Name: name, Job: host.JobOf(name), Cwd: e.Cwd, Unguarded: e.Host == Pi}
}
