package camp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
	"marchas/internal/vx/task"
	"marchas/internal/vx/tmux"
)

// Session is the tmux session that gets the agents' windows when vx runs outside tmux.
const Session = "vx"

// launcher runs the agent with the prompt, read from the file $0, as its last argument:
// tmux refuses a command line of more than a few pages.
const launcher = `exec "$@" "$(cat "$0")"`

// messageLabel goes before text whose start would mean something else to a harness.
const messageLabel = "Instruction: "

// notInherited keeps a session in its own gear, agent and repository, and no child of the one that called vx.
var notInherited = []string{
	"MARCHAS_GEAR", "MARCHAS_AGENT", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "PI_SESSION_ID", "PI_SESSION_FILE",
	"CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_SESSION_ID", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_PROJECT_DIR", "CLAUDE_PID",
}

// CanStart refuses, before anything is made, if tmux or the harness is not installed.
func CanStart(harness string) error {
	for _, program := range []string{"tmux", harness} {
		if _, err := exec.LookPath(program); err != nil {
			return hint.Add(fmt.Errorf("--tmux needs %s, which is not on PATH", program), "install it, or leave out --tmux and start the agent in the camp yourself")
		}
	}
	return nil
}

// Start runs the task's agent in a tmux window, with its prompt, and records the pane.
func Start(ctx context.Context, h *task.Held) error {
	argv := append(paneEnvironment(), agentArgs(h.Task)...)
	if h.Prompt != "" {
		prompt := asMessage(h.Prompt)
		if strings.Trim(prompt, "abcdefghijklmnopqrstuvwxyz-") == "" { // a lone "update" is also a subcommand
			prompt = messageLabel + prompt
		}
		if err := store.WriteFile(h.PromptFile(), []byte(prompt)); err != nil {
			return err
		}
		argv = append([]string{"/bin/sh", "-c", launcher, h.PromptFile()}, argv...)
	}
	opened, err := tmux.Open(ctx, tmux.Launch{Session: Session, Window: h.ID, Label: task.RandomID(), Dir: h.Path, Argv: argv, Without: notInherited})
	if err != nil {
		return hint.Add(fmt.Errorf("the camp of %s is made, but %s is not running: %w", h.ID, h.Harness, err), "start it yourself in %s", h.Path)
	}
	h.Pane = opened
	return h.Save()
}

// paneEnvironment is an env command that corrects what a pane inherits from the tmux server,
// which may be far older than this process.
func paneEnvironment() []string {
	argv := []string{"/usr/bin/env"}
	for _, name := range notInherited {
		argv = append(argv, "-u", name)
	}
	// Its hook must find the same tasks. Secrets are not passed on: a command line is public.
	var settings []string
	for _, name := range []string{"PATH", "HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"} {
		if value, ok := os.LookupEnv(name); ok {
			settings = append(settings, name+"="+value)
		} else {
			argv = append(argv, "-u", name)
		}
	}
	return append(argv, settings...)
}

// agentArgs is the harness's command line, up to where the prompt goes.
func agentArgs(t *task.Task) []string {
	argv := []string{t.Harness}
	if t.Model != "" {
		argv = append(argv, "--model", t.Model)
	}
	switch {
	case t.Thinking != "" && t.Harness == task.Claude:
		argv = append(argv, "--effort", t.Thinking)
	case t.Thinking != "" && t.Harness == task.Pi:
		argv = append(argv, "--thinking", t.Thinking)
	case t.Prompt != "" && t.Harness == task.Opencode: // its interface has no flag for the level
		argv = append(argv, "--prompt")
	}
	if t.Prompt != "" && t.Harness != task.Opencode {
		argv = append(argv, "--")
	}
	return argv
}

// asMessage keeps a harness from taking text for keys, a flag, a file, a shell line or one of its own commands.
func asMessage(s string) string {
	s = text.Plain(strings.TrimSpace(s))
	if strings.ContainsAny(s[:1], "-@!/#&") {
		return messageLabel + s
	}
	return s
}

// Amend records an instruction, sets the task running, and passes the text to its pane if it has one.
func Amend(ctx context.Context, h *task.Held, command, instruction string) (delivered bool, err error) {
	// This stops an agent from widening its own task by accident. It is no security boundary.
	if h.Project.Here.Root == h.Path || task.Within(task.RealPath("."), h.Path) || h.Pane.HoldsCaller() {
		return false, hint.Add(errors.New(command+" can't amend a task from inside its own camp"), "run it from %s", h.Project.Root)
	}
	h.Amendments = append(h.Amendments, task.Amendment{At: clock.Now().UTC(), Command: command, Text: instruction})
	h.Status = task.Running
	if err := h.Save(); err != nil || !h.Pane.Alive(ctx) {
		return false, err
	}
	if err := h.Pane.Send(ctx, asMessage(instruction)); err != nil {
		return false, hint.Add(fmt.Errorf("the amendment is recorded, but the agent has not got it: %w", err),
			"tell it yourself: %s", h.Pane.ShowCommand())
	}
	return true, nil
}
