package harness

import (
	_ "embed"
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

// pi's models in a world, named for the levels that they have.
const (
	PiModel      = "fake/full"       // low, medium, high, xhigh, max
	PiOther      = "fake/other"      // the same, to change to
	PiUpToHigh   = "fake/up-to-high" // low, medium, high
	PiNoXhigh    = "fake/no-xhigh"   // low, medium, high, max
	PiNoMedium   = "fake/no-medium"  // low, high
	PiOnlyHigh   = "fake/only-high"  // high, max
	PiPerMessage = "fake/per-message"
	PiBudget     = "fake/budget" // levels travel as token budgets
	PiPlain      = "fake/plain"  // does not think
)

//go:embed testdata/pi-models.json
var piModels string

//go:embed testdata/pi-status.js
var piStatusExtension string

func (w *World) setUpPi() {
	w.Setenv("PI_OFFLINE", "1")
	w.Setenv("PI_TELEMETRY", "0")
	w.Write("~/.pi/agent/models.json", strings.ReplaceAll(piModels, "API_URL", w.API.URL))
	// A test's conversation is short, and would otherwise be too small to compact.
	w.Write("~/.pi/agent/settings.json", `{
  "defaultProvider": "fake",
  "defaultModel": "full",
  "compaction": {"keepRecentTokens": 1},
  "retry": {"maxRetries": 1, "baseDelayMs": 10}
}
`)
}

// piStatus reads the file that the status extension keeps.
func piStatus(file string) status {
	data, _ := os.ReadFile(file)
	return status{id: gjson.GetBytes(data, "id").String(), idle: gjson.GetBytes(data, "idle").Bool()}
}

// piCommand turns what a person types into an RPC command, because pi's
// built-in slash commands exist only in its TUI.
func piCommand(text string) map[string]any {
	name, arg, _ := strings.Cut(text, " ")
	switch name {
	case "/compact":
		return map[string]any{"type": "compact"}
	case "/new":
		return map[string]any{"type": "new_session"}
	case "/thinking":
		return map[string]any{"type": "set_thinking_level", "level": arg}
	case "/model":
		provider, id, _ := strings.Cut(arg, "/")
		return map[string]any{"type": "set_model", "provider": provider, "modelId": id}
	}
	return map[string]any{"type": "prompt", "message": text, "streamingBehavior": "steer"}
}
