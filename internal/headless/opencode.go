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
	"github.com/tidwall/pretty"
	"github.com/tidwall/sjson"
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
verdict=$("$MARCHAS_GUARD" check -- "$2" 2>&1) || { printf '%s\n' "$verdict" >&2; exit 126; }
exec bash -c "$2"
`

func (opencode) prepare(a Agent, r Request, scratch string) (launch, error) {
	const agent = "vx-ship"
	l := launch{dir: r.Dir, args: slices.Concat(
		[]string{"run", "--pure", "--format", "json", "--title", agent, "--agent", agent},
		option("--model", a.model), option("--variant", a.thinking),
	)}
	// The user's own inline config may be what names the provider.
	config := string(pretty.Spec([]byte(cmp.Or(os.Getenv("OPENCODE_CONFIG_CONTENT"), "{}"))))
	var failed error
	set := func(path string, value any) {
		var err error
		config, err = sjson.Set(config, path, value)
		failed = errors.Join(failed, err)
	}
	for _, key := range []string{"snapshot", "lsp", "formatter"} {
		set(key, false)
	}
	set("share", "disabled")
	set("agent."+agent, object{"mode": "primary", "prompt": systemPrompt, "permission": json.RawMessage(opencodeEditor)})

	if !r.Edit {
		// Started in a project, opencode runs its plugins in spite of --pure.
		scratch, err := filepath.EvalSymlinks(scratch)
		if err != nil {
			return l, err
		}
		l.dir = filepath.Join(scratch, "empty")
		shell := filepath.Join(scratch, "guarded-shell")
		failed = errors.Join(failed, os.Mkdir(l.dir, 0o700), os.WriteFile(shell, []byte(guardedShell), 0o700)) //nolint:gosec // it must be executable
		set("shell", shell)
		set("agent."+agent+".permission", json.RawMessage(opencodeReader))
		set("agent."+agent+".permission.external_directory", object{r.Dir + "/*": "allow"})
		l.env = []string{"SHELL=" + shell, "MARCHAS_GUARD=" + a.guard, "MARCHAS_CAMP=" + r.Dir, "MARCHAS_START=" + l.dir}
	}
	l.env = append(l.env, "OPENCODE_CONFIG_CONTENT="+config, "OPENCODE_DB=:memory:", "OPENCODE_DISABLE_PROJECT_CONFIG=1",
		"OPENCODE_DISABLE_CLAUDE_CODE=1", "OPENCODE_DISABLE_EXTERNAL_SKILLS=1", "OPENCODE_DISABLE_AUTOUPDATE=1")
	return l, failed
}

func (opencode) answer(events []gjson.Result) (string, error) {
	var parts []string
	var finish gjson.Result
	for _, event := range events {
		switch event.Get("type").String() {
		case "error":
			return "", errors.New(cmp.Or(event.Get("error.data.message").String(), event.Get("error").Raw))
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
