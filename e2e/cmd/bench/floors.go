package main

import (
	"fmt"

	"marchas/e2e/harness"
)

// floors are plugins that Claude Code calls wherever it must call marchas, and that do nothing.
// They show what the host itself charges.
func floors(t harness.T, w *harness.World) []*setup {
	setPrefix := fmt.Sprintf(`on("session.start", async ($, e, next) => {
		await $.env.set("CLAUDE_CODE_SHELL_PREFIX", %q);
		return next(e);
	});`, helper(t, w, "relay"))
	return []*setup{
		{name: "a plugin whose hooks do nothing", options: emptyPlugin(w, "empty", "")},
		{name: "the same, with a shell prefix that only starts the shell", options: emptyPlugin(w, "prefixed", setPrefix)},
	}
}

// emptyPlugin hears each prompt, request, tool call and stop.
func emptyPlugin(w *harness.World, name, moreHooks string) harness.Options {
	const hook = `[{"hooks": [{"type": "command", "command": "/bin/sh", "args": ["-c", ":"]}]}]`
	root := "~/" + name
	w.Write(root+"/.claude-plugin/plugin.json", `{"name": "`+name+`", "hooks": "./hooks.json"}`)
	w.Write(root+"/hooks.json", fmt.Sprintf(`{"modules": ["./index.ts"], "hooks": {"UserPromptSubmit": %[1]s, "PreToolUse": %[1]s, "Stop": %[1]s}}`, hook))
	w.Write(root+"/index.ts", `export function register(on) {
		on("turn.step", async function* (_, e, next) { return yield* next(e); });
		`+moreHooks+`
	}`)
	return harness.Options{Plugin: w.Path(root)}
}
