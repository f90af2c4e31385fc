package event

import (
	"cmp"
	"os"
	"strconv"
)

// ByPerson reports whether the person gave a command, rather than the model, a plugin or a schedule.
// Claude Code's own words for where it came from are taken too.
func (e *Event) ByPerson() bool {
	origin := e.Get("origin")
	switch cmp.Or(origin.Get("kind").Str, origin.Str, e.Text("source")) {
	case "", "user", "composer", "bridge", "sdk":
		return e.AgentID == "" && !e.fromOwnShell()
	}
	return false
}

// fromOwnShell reports whether the event was piped from the shell tool of the very session that it names.
func (e *Event) fromOwnShell() bool {
	inClaudesShell := os.Getenv("CLAUDECODE") != "" && os.Getenv("CLAUDE_PLUGIN_ROOT") == ""
	return os.Getenv("PI_SESSION_ID") == e.SessionID || inClaudesShell && os.Getenv("CLAUDE_CODE_SESSION_ID") == e.SessionID
}

// CanAsk reports whether an answer of "ask" would reach a person.
func (e *Event) CanAsk() bool {
	return e.Attended() && e.Text("permission_mode") != "bypassPermissions"
}

// Attended reports whether a person has the session before them.
func (e *Event) Attended() bool {
	if canAsk := e.Get("can_ask"); canAsk.Exists() {
		return canAsk.Bool()
	}
	return os.Getenv("CLAUDE_CODE_SESSION_ATTENDED") != "0"
}

// ProjectDir is the folder in which the session started, as the host spells it.
func (e *Event) ProjectDir() string { return cmp.Or(e.claudeVariable("CLAUDE_PROJECT_DIR"), e.Cwd) }

// HostPID is the host's process id, or 0 if it is not known.
func (e *Event) HostPID() int {
	pid, _ := strconv.Atoi(cmp.Or(e.Get("pid").Raw, e.claudeVariable("CLAUDE_PID")))
	return pid
}

// HasAdapter reports whether an adapter runs in the event's session, whoever sent this event.
// Claude Code's says so with its process id, which a nested session does not share.
func (e *Event) HasAdapter() bool {
	pid := e.claudeVariable("MARCHAS_MODULE")
	return e.FromAdapter || pid != "" && pid == os.Getenv("CLAUDE_PID")
}

// HooksOnly reports whether the event comes from a Claude Code that runs command hooks and no modules.
func (e *Event) HooksOnly() bool {
	return e.Name != Command && e.claudeVariable("CLAUDE_PLUGIN_ROOT") != "" && !e.HasAdapter()
}

// claudeVariable reads a variable of Claude Code's. A pi that was started from inside it inherits them.
func (e *Event) claudeVariable(name string) string {
	if e.Host != Claude {
		return ""
	}
	return os.Getenv(name)
}
