package headless

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"marchas/internal/host"
	"marchas/internal/shell"
	"marchas/internal/sys/text"
)

type claude struct{}

type object = map[string]any

// --safe-mode would switch off the guard's hook with everybody else's. So no
// settings file is loaded at all, and the user's login is copied into ours.
func (claude) prepare(a Agent, r Request, scratch string) (launch, error) {
	settings := claudeLogin()
	// acceptEdits covers the file tools, and rm, mv and the like, inside the folder only.
	access := []string{"--tools", "Read,Grep,Glob,Bash,Edit,Write", "--allowedTools", "Bash(git rm *),Bash(git mv *),Bash(gofmt *)", "--permission-mode", "acceptEdits"}
	var proof string
	switch {
	case r.noShell:
		access = []string{"--tools", "Read,Grep,Glob", "--add-dir", r.diffDir, "--permission-mode", "dontAsk"}
	case !r.Edit:
		if policy := host.Claude.Policy().ForbidsHooks(); policy != "" {
			return launch{}, fmt.Errorf("%w, because of %s", errUnguarded, policy)
		}
		// Beside git, only what Claude Code itself holds to be read-only runs.
		access = []string{"--tools", "Read,Grep,Glob,Bash", "--allowedTools", "Bash(git *)", "--permission-mode", "dontAsk"}
		proof = filepath.Join(scratch, "hooks-run")
		guard := object{"type": "command", "command": a.guard, "args": []string{"guard"}, "onFailure": "block"}
		settings["hooks"] = object{
			"PreToolUse":       []object{{"matcher": "Bash", "hooks": []object{guard}}},
			"UserPromptSubmit": []object{{"hooks": []object{{"type": "command", "command": ": > " + shell.Quote(proof)}}}},
		}
	}
	data, err := json.Marshal(settings)
	if err != nil {
		return launch{}, err
	}
	file := filepath.Join(scratch, "settings.json") // not an argument, which ps would show
	return launch{
		dir:   r.Dir,
		proof: proof,
		args: slices.Concat([]string{"-p", "--model", a.model, "--effort", a.effort}, access, []string{
			"--setting-sources", "", "--settings", file, "--strict-mcp-config", "--disable-slash-commands",
			"--no-session-persistence", "--output-format", "stream-json", "--verbose",
		}, option("--json-schema", r.Schema)),
		env: []string{"CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1"},
	}, os.WriteFile(file, data, 0o600)
}

// claudeLogin returns the part of the user's settings that says how to reach a
// model, and what must not be sent to anyone.
func claudeLogin() object {
	source, _ := text.ReadFile(host.Claude.UserPath("settings.json"), 4<<20) // Claude Code, too, ignores a bad one
	user, settings, env := gjson.Parse(source), object{}, object{}
	for _, key := range []string{"apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "forceLoginMethod", "forceLoginOrgUUID", "modelOverrides"} {
		if value := user.Get(key); value.Exists() {
			settings[key] = value.Value()
		}
	}
	for name, value := range user.Get("env").Map() {
		if reachesModel(name) {
			env[name] = value.String()
		}
	}
	unreadable := []string{}
	for _, rule := range user.Get("permissions.deny").Array() {
		if strings.HasPrefix(rule.String(), "Read(") {
			unreadable = append(unreadable, rule.String())
		}
	}
	settings["env"], settings["permissions"] = env, object{"deny": unreadable}
	return settings
}

func reachesModel(variable string) bool {
	return slices.ContainsFunc([]string{
		"ANTHROPIC_", "AWS_", "AZURE_", "GOOGLE_", "GCLOUD_", "CLOUD_ML_", "VERTEX_", "API_TIMEOUT_MS",
		"CLAUDE_CODE_USE_", "CLAUDE_CODE_SKIP_", "CLAUDE_CODE_OAUTH_", "CLAUDE_CODE_CLIENT_", "CLAUDE_CODE_API_KEY_", "CLAUDE_CODE_MAX_RETRIES",
		"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "NODE_EXTRA_CA_CERTS", "SSL_CERT_",
		"DISABLE_", "DO_NOT_TRACK", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS",
	}, func(prefix string) bool { return strings.HasPrefix(strings.ToUpper(variable), prefix) })
}

func (claude) answer(events []gjson.Result) (string, error) {
	for _, result := range slices.Backward(events) {
		if kind := result.Get("type"); kind.Exists() && kind.String() != "result" {
			continue
		}
		structured, subtype := result.Get("structured_output"), result.Get("subtype").String()
		switch {
		case subtype == "error_max_structured_output_retries":
			return "", fmt.Errorf("%w: it does not fit the schema", ErrMalformed)
		case result.Get("is_error").Bool(), strings.HasPrefix(subtype, "error"): // an API error's subtype is "success"
			return "", errors.New(cmp.Or(result.Get("result").String(), result.Get("errors.0").String(), subtype))
		case structured.IsObject():
			return structured.Raw, nil
		}
		if last := result.Get("result").String(); strings.Contains(last, "{") {
			return last, nil
		}
		return cmp.Or(textBeforeReminder(events), result.Get("result").String()), nil
	}
	return "", errSilent
}

// textBeforeReminder finds an answer that was given as text. Claude Code then
// asks once more for its tool, and its result is only the reply to that.
func textBeforeReminder(events []gjson.Result) string {
	var said, answer string
	for _, event := range events {
		content := event.Get("message.content")
		switch kind := event.Get("type").String(); {
		case content.Get(`#(type=="tool_use")`).Exists():
			said, answer = "", ""
		case kind == "assistant":
			said = content.Get(`#(type=="text").text`).String()
		case kind == "user":
			answer = said
		}
	}
	return answer
}
