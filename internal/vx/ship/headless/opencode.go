package headless

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"

	"marchas/internal/sys/paths"
	"marchas/internal/sys/text"
)

type opencode struct{}

// In opencode's permissions the last rule that matches wins, so order matters.
const (
	opencodeReader = `{"*":"deny","read":"allow","grep":"allow","glob":"allow",
		"bash":{"*":"deny","git *":"allow","cd *":"allow","ls*":"allow","cat *":"allow","head*":"allow","tail*":"allow","wc*":"allow","grep *":"allow"}}`
	opencodeEditor = `{"*":"deny","read":"allow","grep":"allow","glob":"allow","edit":"allow",
		"bash":{"*":"allow","gh *":"deny","vx *":"deny"}}`
)

// guardedShell is a reader's shell. opencode's patterns see neither a command's
// options nor every redirection, and it runs a shell as SHELL -c COMMAND.
const guardedShell = `#!/bin/sh
[ "$#" = 2 ] && [ "$1" = -c ] || exit 126
[ "$PWD" != "$MARCHAS_START" ] || cd "$MARCHAS_CAMP" || exit 126
export XDG_CONFIG_HOME="$MARCHAS_CONFIG_HOME"
verdict=$("$MARCHAS_GUARD" check -- "$2" 2>&1) || { printf '%s\n' "$verdict" >&2; exit 126; }
exec bash -c "$2"
`

// opencodeAgent names the agent that a session runs as, and the session.
const opencodeAgent = "vx-ship"

func (opencode) prepare(a Agent, r Request, scratch string) (launch, error) {
	l := launch{dir: r.Dir, env: []string{"OPENCODE_DB=:memory:"}, args: slices.Concat(
		[]string{"run", "--pure", "--format", "json", "--title", opencodeAgent, "--agent", opencodeAgent},
		option("--model", a.model), option("--variant", a.effort),
	)}
	agent := object{"mode": "primary", "prompt": systemPrompt, "permission": json.RawMessage(opencodeEditor)}
	config := opencodeLogin()
	maps.Copy(config, object{"share": "disabled", "snapshot": false, "lsp": false, "formatter": false, "agent": object{opencodeAgent: agent}})
	if !r.Edit {
		permission, err := sjson.Set(opencodeReader, "external_directory", object{r.Dir + "/*": "allow"})
		if err := errors.Join(err, l.guardShell(a, r, scratch, config)); err != nil {
			return l, err
		}
		agent["permission"] = json.RawMessage(permission)
	}
	return l, l.configure(config)
}

// guardShell gives an opencode session the guarded shell, and an empty folder to start in.
// Started in a project, version 1 runs that project's plugins in spite of --pure.
func (l *launch) guardShell(a Agent, r Request, scratch string, config object) error {
	shell := filepath.Join(scratch, "guarded-shell")
	l.dir, config["shell"] = filepath.Join(scratch, "empty"), shell
	l.env = append(l.env, "SHELL="+shell, "MARCHAS_GUARD="+a.guard, "MARCHAS_CAMP="+r.Dir, "MARCHAS_START="+l.dir, "MARCHAS_CONFIG_HOME="+paths.ConfigHome())
	return errors.Join(os.Mkdir(l.dir, 0o700), os.WriteFile(shell, []byte(guardedShell), 0o700))
}

// configure makes config all that an opencode session reads. It would run the user's plugins and read their
// AGENTS.md too, so it gets a config folder of its own: a lasting one, since it installs a package there.
func (l *launch) configure(config object) error {
	content, err := json.Marshal(config)
	l.env = append(l.env, "XDG_CONFIG_HOME="+paths.State("headless"), "OPENCODE_CONFIG_CONTENT="+string(content),
		"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1", "OPENCODE_DISABLE_AUTOUPDATE=1")
	return err
}

// relativeFile is the start of a {file:…} reference that is relative to its config file.
var relativeFile = regexp.MustCompile(`\{file:([^/~])`)

// opencodeLogin returns the part of the user's config that names providers and
// models, merged in opencode's order. moreKeys are those that version 1 would refuse.
func opencodeLogin(moreKeys ...string) object {
	var files []string
	for _, folder := range []string{filepath.Join(paths.ConfigHome(), "opencode"), filepath.Join(paths.Home(), ".opencode"), os.Getenv("OPENCODE_CONFIG_DIR")} {
		if folder != "" {
			files = append(files, filepath.Join(folder, "config.json"), filepath.Join(folder, "opencode.json"), filepath.Join(folder, "opencode.jsonc"))
		}
	}
	login := object{}
	take := func(source string) {
		config := gjson.ParseBytes(pretty.Spec([]byte(source)))
		for _, key := range append(moreKeys, "provider", "model", "small_model", "enabled_providers", "disabled_providers") {
			if value := config.Get(key); value.Exists() {
				merge(login, object{key: value.Value()})
			}
		}
	}
	const globalFiles = 3
	for _, file := range slices.Insert(files, globalFiles, os.Getenv("OPENCODE_CONFIG")) {
		if source, err := text.ReadFile(file, 4<<20); err == nil {
			folder, _ := filepath.Abs(filepath.Dir(file)) // it fails only without a working directory
			take(relativeFile.ReplaceAllString(source, "{file:"+strings.ReplaceAll(filepath.ToSlash(folder), "$", "$$")+"/$1"))
		}
	}
	take(os.Getenv("OPENCODE_CONFIG_CONTENT"))
	return login
}

func merge(into, from object) {
	for key, value := range from {
		old, wasObject := into[key].(object)
		if newer, isObject := value.(object); wasObject && isObject {
			merge(old, newer)
		} else {
			into[key] = value
		}
	}
}

func (opencode) answer(events []gjson.Result) (string, error) {
	var parts []string
	var finish gjson.Result
	for _, event := range events {
		switch event.Get("type").String() {
		case "error":
			return "", errors.New(cmp.Or(event.Get("error.data.message").String(), event.Get("error.message").String(), event.Get("error").Raw))
		case "step_start":
			parts, finish = nil, gjson.Result{}
		case "text":
			parts = append(parts, event.Get("part.text").String())
		case "step_finish":
			finish = event.Get("part.reason")
		}
	}
	switch {
	case !finish.Exists():
		return "", errSilent
	case finish.String() != "stop":
		return "", fmt.Errorf("%w: it was cut short (%s)", ErrMalformed, finish)
	}
	return strings.Join(parts, "\n"), nil
}
