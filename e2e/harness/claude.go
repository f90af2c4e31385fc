package harness

import (
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"marchas/e2e/fakeapi"
)

const madeUpKey = "sk-ant-made-up-000000000000000000000000"

// Delegate is a reply that runs one of Claude Code's subagents in the
// foreground. Script its side with fakeapi.Subagent and the same prompt.
func Delegate(agent, prompt string) fakeapi.Reply {
	return fakeapi.Use("Agent", fakeapi.Input{
		"subagent_type": agent, "description": "Delegated work", "prompt": prompt, "run_in_background": false,
	})
}

// setUpClaude answers the dialogs of a first start, and keeps the client from
// calling anything but the stand-in.
func (w *World) setUpClaude() {
	w.Setenv("ANTHROPIC_BASE_URL", w.API.URL)
	w.Setenv("ANTHROPIC_API_KEY", madeUpKey)
	w.Setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	w.Setenv("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1")
	w.Setenv("CLAUDE_CODE_MAX_RETRIES", "1")
	w.Setenv("DISABLE_AUTOUPDATER", "1")
	w.Write("~/.claude.json", `{"hasCompletedOnboarding":true,"theme":"dark"}`)
	w.SetJSON("~/.claude.json", "customApiKeyResponses.approved", []string{madeUpKey[len(madeUpKey)-20:]})
	w.Trust(w.Project)
}

// Trust answers Claude Code's question about a folder ahead of time.
func (w *World) Trust(dir string) {
	w.t.Helper()
	key := "projects." + gjson.Escape(dir) + ".hasTrustDialogAccepted"
	if !gjson.Get(w.Read("~/.claude.json"), key).Bool() {
		w.SetJSON("~/.claude.json", key, true)
	}
}

// SetJSON sets one value in a JSON file, such as ~/.claude/settings.json or
// ~/.pi/agent/settings.json, and keeps the rest.
func (w *World) SetJSON(name, key string, value any) {
	w.t.Helper()
	old := "{}"
	if w.Exists(name) {
		old = w.Read(name)
	}
	changed, err := sjson.Set(old, key, value)
	check(w.t, err)
	w.Write(name, changed)
}

func claudeFlags(o Options) []string {
	flags := []string{"--permission-mode", "acceptEdits", "--allowedTools=Bash"}
	if o.Ask {
		flags = []string{"--permission-mode", "default"}
	}
	if o.Fork {
		flags = append(flags, "--fork-session")
	}
	return flags
}

// claudeStatus reads the file in which a running client publishes its session
// and whether it is at work.
func (w *World) claudeStatus(pid string) status {
	data, _ := os.ReadFile(filepath.Join(w.Home, ".claude", "sessions", pid+".json"))
	state := gjson.GetBytes(data, "status").String()
	return status{id: gjson.GetBytes(data, "sessionId").String(), idle: state != "" && state != "busy"}
}
