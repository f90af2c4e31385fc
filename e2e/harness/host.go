package harness

import (
	"cmp"
	"testing"

	"marchas/e2e/fakeapi"
)

// A Host is a coding client, by the name of its program.
type Host string

// The hosts that marchas runs in.
const (
	Claude Host = "claude"
	Pi     Host = "pi"
)

// EachHost runs a subtest in each host.
func EachHost(t *testing.T, test func(t *testing.T, host Host)) {
	t.Helper()
	for _, host := range []Host{Claude, Pi} {
		if host == Claude || !isManaged(t) {
			t.Run(string(host), func(t *testing.T) { test(t, host) })
		}
	}
}

// Pick returns the first value in Claude Code and the second in pi.
func Pick[V any](host Host, claude, pi V) V {
	if host == Claude {
		return claude
	}
	return pi
}

// Bash is a reply that runs a shell command.
func (h Host) Bash(command string) fakeapi.Reply {
	return fakeapi.Use(Pick(h, "Bash", "bash"), fakeapi.Input{"command": command})
}

// Write is a reply that writes a file, given by its absolute path.
func (h Host) Write(path, content string) fakeapi.Reply {
	return fakeapi.Use(Pick(h, "Write", "write"), fakeapi.Input{Pick(h, "file_path", "path"): path, "content": content})
}

// Read is a reply that reads a file, given by its absolute path.
func (h Host) Read(path string) fakeapi.Reply {
	return fakeapi.Use(Pick(h, "Read", "read"), fakeapi.Input{Pick(h, "file_path", "path"): path})
}

// Clear is what a person types to start a new session.
func (h Host) Clear() string { return Pick(h, "/clear", "/new") }

// SetEffort is what a person types to set the level by hand.
func (h Host) SetEffort(level string) string { return Pick(h, "/effort ", "/thinking ") + level }

// A Session is an open conversation, headless or in the TUI.
type Session interface {
	// Send enters a prompt or a slash command, waits until the host is idle,
	// and returns what the person was shown.
	Send(text string) string
	// Submit enters text without waiting.
	Submit(text string)
	// ID returns the host's present session id.
	ID() string
	// Close ends the session as a person would. The end of the test does too.
	Close()
}

// Options say how a host is started. The zero value is a new session in the
// project, at high, with the plugin loaded.
type Options struct {
	Model    string // "opus" in Claude Code and PiModel in pi unless set
	Effort   string // "high" for a new session unless set; HostDefault for no flag
	Resume   string // the id of a session to take up
	Fork     bool   // with Resume, branch off instead
	Dir      string // the working folder, if not the project
	Plugin   string // a plugin folder other than the shared one
	NoPlugin bool   // load only what is installed in the home folder
	Ask      bool   // Claude Code asks before edits and commands, as it does for a new user
	Args     []string
}

// HostDefault leaves the choice of the model or the effort to the host.
const HostDefault = "-"

// commandLine returns the host's program and arguments.
func (w *World) commandLine(host Host, o Options) []string {
	w.t.Helper()
	if host == Pi {
		Program(w.t, "node")
	}
	line := []string{w.find(string(host))}
	add := func(claudeFlag, piFlag, value string) {
		if value != "" && value != HostDefault {
			line = append(line, Pick(host, claudeFlag, piFlag), value)
		}
	}
	if o.Resume == "" {
		o.Model = cmp.Or(o.Model, Pick(host, "opus", PiModel))
		o.Effort = cmp.Or(o.Effort, "high")
	}
	if !o.NoPlugin && o.Plugin == "" {
		o.Plugin = Plugin(w.t)
	}
	add("--model", "--model", o.Model)
	add("--effort", "--thinking", o.Effort)
	add("--plugin-dir", "-e", o.Plugin)
	if o.Fork {
		add("--resume", "--fork", o.Resume)
	} else {
		add("--resume", "--session", o.Resume)
	}
	if host == Claude {
		w.Trust(w.Path(o.Dir))
		line = append(line, claudeFlags(o)...)
	}
	return append(line, o.Args...)
}
