package vxcmd

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { //nolint:gochecknoinits // it joins the tables of script_test.go
	scriptCommands["event"] = cmdEvent
}

// event NAME SESSION [KEY=VALUE]... sends marchas-hook an event from the working directory.
// The key command makes it a Bash call, and a value in JSON is sent as such.
func cmdEvent(ts *testscript.TestScript, _ bool, args []string) {
	event := map[string]any{"hook_event_name": args[0], "session_id": args[1], "cwd": ts.MkAbs(".")}
	for _, field := range args[2:] {
		switch key, value, _ := strings.Cut(field, "="); {
		case key == "command":
			event["tool_name"], event["tool_input"] = "Bash", map[string]string{key: value}
		case json.Valid([]byte(value)):
			event[key] = json.RawMessage(value)
		default:
			event[key] = value
		}
	}
	data, err := json.Marshal(event)
	ts.Check(err)
	path := filepath.Join(ts.Getenv("WORK"), "event.json")
	ts.Check(os.WriteFile(path, data, 0o600))
	ts.Check(ts.Exec("sh", "-c", `exec marchas-hook <"$0"`, path))
}
