// Package host says what each coding agent that marchas works with is, and what it can do.
//
// The rows are in table.go. Other code asks a [Host] what it can do, and never compares its name.
// Only the drivers that install or start a host know one by name.
package host

import (
	"os"
	"slices"
	"strings"

	"marchas/internal/host/effort"
	"marchas/internal/host/tool"
)

// Host is one row of the table. Each field's zero value is its most restrictive one.
type Host struct {
	Name  string // as events, flags and records spell it
	Title string // as its makers spell it

	// SendsEvents is true of a host that has an adapter. Another one only has agent files and reviews.
	SendsEvents bool
	// CommandHooks is true where events also arrive from the host's own hooks, which no adapter has seen.
	CommandHooks bool
	// EverydayTools are the shell and the tools that read, as the events of those hooks spell them.
	EverydayTools []string
	// Efforts are the levels of a model that lists none, lowest first.
	Efforts []effort.Level
	// RewritesModel is true where a request can go to another model than the session's.
	// Elsewhere the adapter changes the session's own model, between prompts.
	RewritesModel bool
	// LiveSystemPrompt is true where the system prompt and the tool list can change before any prompt.
	// Elsewhere they are fixed when the conversation starts.
	LiveSystemPrompt bool
	// LiveEffort is true where a change of effort reaches the very next request on every model.
	LiveEffort bool
	// ClearKeepsSelection is true where the model and the modes outlast /clear.
	ClearKeepsSelection bool
	// RelaysPermissions is true where the host's own permission prompts can be answered by a hook.
	RelaysPermissions bool
	// GuardsSubagents is true where a subagent's tool calls reach the guards too.
	GuardsSubagents bool
	// SearchesInShell is true where the main conversation has no tools to search with, other than the shell.
	SearchesInShell bool
	// PlanMode is the host's own, if it has one.
	PlanMode PlanMode
	// memoryFolders is nil if the host has the model keep no notes.
	memoryFolders func(project, transcript string) []string
	// SandboxBy is how a shell command gets into the kernel's sandbox.
	SandboxBy SandboxBy
	// ownSandbox reads the settings of the host's own sandbox. It is nil if there is none.
	ownSandbox func(project string) OwnSandbox
	// policy reads what an organisation imposes. It is nil if the host has no such thing.
	policy func() Policy
	// RunsLoginShell is true where commands run in $SHELL. Elsewhere they run in bash.
	RunsLoginShell bool
	// Variables name what the host tells its children through the environment.
	Variables Variables

	// EffortFlag sets the effort on the command line of an interactive session. It is empty if there is none.
	EffortFlag string
	// PromptFlag goes before the first prompt on that command line.
	PromptFlag string
	// SessionEnv are the variables that tie a process to the session that started it.
	SessionEnv []string

	// userDir is the folder of the user's settings.
	userDir func() string
	// ProjectDir is the folder of a project's settings, relative to the project.
	ProjectDir string
	// AgentDirs hold agent files, below the user's folder and a project's. The later one wins.
	AgentDirs []string
	// PluginIndex lists the installed plugins, which may hold agents too. It lies below the user's folder.
	PluginIndex string
	// tools gives the job of each of its tools, by the name in lower case.
	tools map[string]tool.Job
	// toolPath is nil if its file tools take a path as it is written.
	toolPath func(written string) string
	// takenKeys are its default bindings, as package hotkey spells them.
	takenKeys string
}

// SandboxBy is a way to run the model's shell command in the sandbox.
type SandboxBy int

// The ways into the sandbox.
const (
	NoSandbox   SandboxBy = iota
	ShellPrefix           // the host starts every shell through a program of ours
	Rewrite               // the adapter replaces the command line
)

// Variables are the names of a host's environment variables. A name is empty if the host has none.
type Variables struct {
	SessionID   string
	ProjectDir  string // the folder in which the session started
	PID         string // the host's process id
	Inside      string // set in every child of the host
	PluginRoot  string // set for a plugin's command hook, and not for the model's shell
	Attended    string // "0" if nobody has the session before them
	ShellPrefix string
}

// All lists the hosts.
func All() []*Host { return []*Host{Claude, Pi, Opencode} }

// Names lists the names of the hosts for which keep is true.
func Names(keep func(*Host) bool) []string {
	var names []string
	for _, h := range All() {
		if keep(h) {
			names = append(names, h.Name)
		}
	}
	return names
}

// Named returns the row of a name, in any letter case. No name means Claude Code, whose own hooks give none.
// A host that is not in the table gets a row that can do nothing.
func Named(name string) *Host {
	if name == "" {
		return Claude
	}
	for _, h := range All() {
		if strings.EqualFold(h.Name, name) {
			return h
		}
	}
	return &Host{Name: name, Title: name}
}

// CallingSession is the session in whose shell this process runs, in whichever host, or "".
func CallingSession() string {
	for _, h := range All() {
		if id := os.Getenv(h.Variables.SessionID); id != "" {
			return id
		}
	}
	return ""
}

// Takes reports whether the host binds a key by default. The key is spelled as package hotkey does.
func (h *Host) Takes(key string) bool { return slices.Contains(strings.Fields(h.takenKeys), key) }

// Call is a call, with no arguments, of one of the host's tools.
func (h *Host) Call(name, cwd string) tool.Call {
	return tool.Call{Name: name, Job: JobOf(name), Cwd: cwd, Unguarded: !h.GuardsSubagents}
}

// JobOf says what a tool does. It takes any host's name for it, in any letter case, because an
// agent file that was written for one host applies in the others too.
func JobOf(name string) tool.Job {
	name = strings.ToLower(name)
	for _, h := range All() {
		if job, ok := h.tools[name]; ok {
			return job
		}
	}
	switch {
	case strings.HasPrefix(name, "subagent"):
		return tool.Delegate
	case strings.HasPrefix(name, "mcp__"), strings.HasPrefix(name, "mcp:"):
		return tool.External
	}
	return tool.Other
}
