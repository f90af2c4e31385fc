package camp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"marchas/internal/host"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/proc"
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

// messageLabel goes before text whose start would mean something else to a host.
const messageLabel = "Instruction: "

// notInherited keeps a session in its own gear, agent and repository, and no child of the one that called vx.
func notInherited() []string {
	names := []string{"MARCHAS_GEAR", "MARCHAS_AGENT", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}
	for _, h := range host.All() {
		names = append(names, h.SessionEnv...)
	}
	return names
}

// CleanEnvironment is this process's, for a child that must not take after the session that called vx.
func CleanEnvironment() []string { return proc.Without(os.Environ(), notInherited()...) }

// CanStart refuses, before anything is made, if tmux or the host is not installed.
func CanStart(hostName string) error {
	for _, program := range []string{"tmux", hostName} {
		if _, err := exec.LookPath(program); err != nil {
			return hint.Add(fmt.Errorf("--tmux needs %s, which is not on PATH", program), "install it, or leave out --tmux and start the agent in the camp yourself")
		}
	}
	return nil
}

// Start runs the task's agent in a tmux window, and records the pane. The agent begins with
// command, which is one of its host's slash commands, or if that is empty with what the task asks for.
func Start(ctx context.Context, t *task.Locked, command string) error {
	argv := append(paneEnvironment(), agentArgs(t.Task)...)
	if first := cmp.Or(text.Plain(command), firstMessage(t.Task)); first != "" {
		if err := store.WriteFile(t.PromptFile(), []byte(first)); err != nil {
			return err
		}
		argv = append(argv, host.Named(t.Host).PromptFlag)
		argv = append([]string{"/bin/sh", "-c", launcher, t.PromptFile()}, argv...)
	}
	opened, err := tmux.Open(ctx, tmux.Launch{Session: Session, Window: t.ID, Label: task.RandomID(), Dir: t.Path, Argv: argv, Without: notInherited()})
	if err != nil {
		return hint.Add(fmt.Errorf("the camp of %s is made, but %s is not running: %w", t.ID, t.Host, err), "start it yourself in %s", t.Path)
	}
	t.Pane = opened
	return t.Save()
}

// paneEnvironment is an env command that corrects what a pane inherits from the tmux server,
// which may be far older than this process.
func paneEnvironment() []string {
	argv := []string{"/usr/bin/env"}
	for _, name := range notInherited() {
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

// agentArgs is the host's command line, up to where the prompt goes.
func agentArgs(t *task.Task) []string {
	program := host.Named(t.Host)
	argv := []string{program.Name}
	if t.Model != "" {
		argv = append(argv, "--model", t.Model)
	}
	if t.Effort != "" && program.EffortFlag != "" {
		argv = append(argv, program.EffortFlag, t.Effort)
	}
	return argv
}

// firstMessage is the task as it goes on a host's command line, or "" if there is nothing to do.
func firstMessage(t *task.Task) string {
	if t.Brief() == "" || t.Status != task.Running {
		return ""
	}
	message := asMessage(t.Brief())
	if t.Pane != nil {
		return message + "\n\nAn earlier session began this task. Look at git log and git status, and go on from there."
	}
	if strings.Trim(message, "abcdefghijklmnopqrstuvwxyz-") == "" { // a lone "update" is also a subcommand
		return messageLabel + message
	}
	return message
}

// asMessage keeps a host from taking text for keys, a flag, a file, a shell line or one of its own commands.
func asMessage(s string) string {
	s = text.Plain(strings.TrimSpace(s))
	if strings.ContainsAny(s[:1], "-@!/#&") {
		return messageLabel + s
	}
	return s
}

// Amend records an instruction, sets the task running, and passes the text to its pane if it has one.
func Amend(ctx context.Context, t *task.Locked, command, instruction string) (delivered bool, err error) {
	// This stops an agent from widening its own task by accident. It is no security boundary.
	if t.Project.Here.Root == t.Path || paths.Within(task.RealPath("."), t.Path) || t.Pane.HoldsCaller() {
		return false, hint.Add(errors.New(command+" can't amend a task from inside its own camp"), "run it from %s", t.Project.Root)
	}
	t.Amendments = append(t.Amendments, task.Amendment{At: clock.Now().UTC(), Command: command, Text: instruction})
	t.Status = task.Running
	if err := t.Save(); err != nil || !t.Pane.Alive(ctx) {
		return false, err
	}
	if err := t.Pane.Send(ctx, asMessage(instruction)); err != nil {
		return false, hint.Add(fmt.Errorf("the amendment is recorded, but the agent has not got it: %w", err),
			"tell it yourself: %s", t.Pane.ShowCommand())
	}
	return true, nil
}
