// Package tool describes a model's tool call, and a guard's answer to it, the same for every host.
package tool

import "strings"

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
	Path    string // the file or folder that it names, as written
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

// JobOf translates a tool's name from Claude Code, pi or opencode, in any letter case.
func JobOf(name string) Job {
	name = strings.ToLower(name)
	switch name {
	case "read", "notebookread":
		return Read
	case "grep":
		return Grep
	case "glob", "find", "ls", "list":
		return Find
	case "edit", "multiedit", "patch", "apply_patch":
		return Edit
	case "write":
		return Write
	case "notebookedit":
		return Notebook
	case "bash", "monitor": // Claude Code's Monitor runs a command line too
		return Shell
	case "powershell":
		return PowerShell
	case "webfetch", "fetch_content":
		return WebFetch
	case "websearch", "web_search":
		return WebSearch
	case "agent", "task", "delegate", "bg_wait", "contact_supervisor", "get_subagent_result", "steer_subagent":
		return Delegate
	case "askuserquestion", "question", "questionnaire", "ask_user", "ask_user_question":
		return Question
	case "todo", "todowrite", "todoread", "taskcreate", "taskupdate", "tasklist", "taskget":
		return Todo
	}
	switch {
	case strings.HasPrefix(name, "subagent"):
		return Delegate
	case strings.HasPrefix(name, "mcp__"), strings.HasPrefix(name, "mcp:"):
		return External
	}
	return Other
}
