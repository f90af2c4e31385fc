package event

import (
	"encoding/json"
	"runtime"
	"strings"
	"testing"
)

func TestALongContentIsDecodedOnlyOnRequest(t *testing.T) {
	content := strings.Repeat("a \"file_path\": \"b\\\"\n", 1<<16) + `\`
	quoted, err := json.Marshal(content)
	if err != nil {
		t.Fatal(err)
	}
	data := []byte(`{"hook_event_name":"PreToolUse","session_id":"s","cwd":"/","tool_name":"Write","tool_input":{"content" : ` +
		string(quoted) + `,"file_path":"/etc/a"}}`)
	noVariables := func(string) string { return "" }

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	ev, err := Parse(data, noVariables)
	runtime.ReadMemStats(&after)
	call, ok := ev.(*ToolCall)
	if !ok || call.Call.Path != "/etc/a" {
		t.Fatalf("got %T, %v", ev, err)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > uint64(len(content)/10) {
		t.Errorf("decoding took %d bytes, so the content was copied", used)
	}
	if call.Call.Arg("content") != content || !strings.Contains(call.Input(), string(quoted)) {
		t.Error("the content is not there when it is asked for")
	}
	if _, err := Parse(data[:len(data)-1], noVariables); err == nil {
		t.Error("an event that is cut short was taken")
	}
}
