// Package tool describes a model's tool call, and a guard's answer to it, the same for every host.
package tool

import (
	"path/filepath"
	"strings"
)

// Job is what a tool does, whatever a host calls it.
type Job string

// The jobs. Other is any tool that this package does not know.
const (
	Other      Job = ""
	Read       Job = "read"
	Grep       Job = "grep"
	Find       Job = "find"
	Edit       Job = "edit"
	Write      Job = "write"
	Notebook   Job = "notebook"
	Shell      Job = "bash"
	PowerShell Job = "powershell"
	WebFetch   Job = "webfetch"
	WebSearch  Job = "websearch"
	Delegate   Job = "delegate"
	Question   Job = "question"
	Todo       Job = "todo"
	External   Job = "external" // an MCP tool
)

// Call is one call of a tool.
type Call struct {
	Name    string // as the host spells it
	Job     Job
	Cwd     string
	Command string // the command line, for Shell and PowerShell
	Path    string // the file or folder that it names
	// Unguarded is true where a delegate's own calls would not reach the guards, as in pi.
	Unguarded bool
	// Input returns a top-level argument as text, or "" if there is none. It may be nil: use Arg.
	Input func(name string) string
}

// Arg returns one of the call's top-level arguments as text, or "".
func (c Call) Arg(name string) string {
	if c.Input == nil {
		return ""
	}
	return c.Input(name)
}

// Bash is a call of the shell tool.
func Bash(command string) Call { return Call{Name: "Bash", Job: Shell, Command: command} }

// ChangesFiles reports whether the job is to change files.
func (j Job) ChangesFiles() bool { return j == Edit || j == Write || j == Notebook }

// Absolute is the file that a tool opens when it is given path. It is not cleaned,
// since .. after a link leads elsewhere than the text suggests.
func Absolute(path, cwd, home string) string {
	path = strings.TrimPrefix(path, "@") // pi drops it
	switch {
	case path == "~" || strings.HasPrefix(path, "~/"):
		return home + path[1:]
	case filepath.IsAbs(path):
		return path
	}
	return cwd + "/" + path
}
