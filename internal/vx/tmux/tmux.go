// Package tmux runs an agent in a tmux window, types to it and closes it.
//
// A pane runs the agent itself, with no shell behind it. It therefore closes
// when the agent exits, and text sent to it can never reach a shell.
package tmux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"marchas/internal/sys/proc"
)

const (
	// labelOption marks a pane as ours: a restarted server uses the same ids again.
	labelOption = "@vx-task"
	timeout     = 10 * time.Second
)

// ErrExited means that the program ended before its pane could be recorded.
var ErrExited = errors.New("it exited as soon as it started")

// A Pane names one tmux pane from any terminal.
type Pane struct {
	ID     string `json:"id"`
	Socket string `json:"socket"`
	Label  string `json:"label"`
}

// A Launch describes the window to open.
type Launch struct {
	Session string   // used, and made if need be, when the caller is outside tmux
	Window  string   // the window's name
	Label   string   // unique to the task
	Dir     string   // the working directory
	Argv    []string // the program and at least one argument
	Without []string // variables that a tmux server must not inherit, if this starts one
}

// Open starts a window in the background: in the caller's tmux session, else
// in the session that l names.
func Open(ctx context.Context, l Launch) (*Pane, error) {
	args := []string{"new-window"}
	if os.Getenv("TMUX") == "" {
		args = []string{"new-window", "-t", "=" + l.Session + ":"}
		if _, err := tmux(ctx, "", "", "has-session", "-t", "="+l.Session); err != nil {
			args = []string{"new-session", "-s", l.Session}
		}
	}
	args = append(args, "-d", "-P", "-F", "#{pane_id} #{socket_path}",
		"-n", noFormats(l.Window), "-c", noFormats(l.Dir), "--")
	out, err := run(ctx, proc.Without(os.Environ(), l.Without...), "", "", append(args, l.Argv...))
	if err != nil {
		if args[0] == "new-session" && strings.Contains(err.Error(), "duplicate session") {
			return Open(ctx, l) // another command made the session just now
		}
		return nil, err
	}
	id, socket, _ := strings.Cut(out, " ")
	if _, err := tmux(ctx, socket, "", "set-option", "-p", "-t", id, labelOption, l.Label); err != nil {
		return nil, ErrExited
	}
	return &Pane{ID: id, Socket: socket, Label: l.Label}, nil
}

// Alive reports whether the agent still runs in p, which may be nil.
func (p *Pane) Alive(ctx context.Context) bool {
	exists, dead := p.state(ctx)
	return exists && !dead
}

func (p *Pane) state(ctx context.Context) (exists, dead bool) {
	if p == nil {
		return false, false
	}
	out, err := tmux(ctx, p.Socket, "", "display-message", "-p", "-t", p.ID, "#{pane_dead} #{"+labelOption+"}")
	flag, label, _ := strings.Cut(out, " ")
	return err == nil && label == p.Label, flag == "1"
}

// HoldsCaller reports whether this process runs in p, so that closing p ends it.
func (p *Pane) HoldsCaller() bool {
	return p != nil && os.Getenv("TMUX_PANE") == p.ID && strings.HasPrefix(os.Getenv("TMUX"), p.Socket+",")
}

// ShowCommand is what the caller would type to look at p.
func (p *Pane) ShowCommand() string {
	if os.Getenv("TMUX") != "" {
		return "tmux select-window -t " + p.ID
	}
	return "tmux attach -t " + p.ID
}

// Close ends the pane and reports whether there was one to end.
func (p *Pane) Close(ctx context.Context) (bool, error) {
	if exists, _ := p.state(ctx); !exists {
		return false, nil
	}
	_, err := tmux(ctx, p.Socket, "", "kill-pane", "-t", p.ID)
	return err == nil, err
}

// noFormats keeps tmux from expanding #{...} and running #(...) in s.
func noFormats(s string) string { return strings.ReplaceAll(s, "#", "##") }

func tmux(ctx context.Context, socket, stdin string, args ...string) (string, error) {
	return run(ctx, nil, socket, stdin, args)
}

func run(ctx context.Context, env []string, socket, stdin string, args []string) (string, error) {
	var argv []string
	if socket != "" {
		argv = []string{"-S", socket}
	}
	for _, arg := range args {
		// tmux takes a final semicolon for the end of a command.
		if rest, ok := strings.CutSuffix(arg, ";"); ok {
			arg = rest + `\;`
		}
		argv = append(argv, arg)
	}
	result, err := proc.Output(ctx, proc.Call{Program: "tmux", Args: argv, Env: env, Stdin: stdin, Limit: timeout})
	if err != nil {
		return "", fmt.Errorf("tmux %s: %s (%w)", args[0], strings.TrimSpace(result.Stderr), err)
	}
	return strings.TrimSuffix(result.Stdout, "\n"), nil
}
