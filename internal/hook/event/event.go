// Package event decodes what a host sends and encodes the answer. It decides nothing.
//
// [Read] returns one of the types in this file. The names of the fields on the wire are in decode.go
// and answer.go, and nothing after decoding reads JSON or the host's variables.
package event

import (
	"marchas/internal/host"
	"marchas/internal/host/effort"
	"marchas/internal/host/tool"
)

// Event is one of the types below. An event that marchas does not know is a bare [Common].
type Event interface{ Shared() *Common }

// Common is what any event may say about its session.
type Common struct {
	Name      string // as the host spells it
	SessionID string // a valid store id
	Host      *host.Host
	HostPID   int // 0 if it is not known
	Cwd       string
	// ProjectDir is the folder in which the session started, as the host spells it.
	ProjectDir string
	// Untrusted is true where the person has not told the host to trust the project's files.
	Untrusted bool

	AgentID   string // set in a subagent
	AgentType string // the host's own agent that runs, in a subagent or with claude --agent

	// FromAdapter is true if an adapter sent the event, which then wants the view with the answer.
	FromAdapter bool
	// HasAdapter is true if an adapter runs in the session, whoever sent this event.
	HasAdapter bool
	// HooksOnly is true in a Claude Code that runs command hooks and no modules.
	HooksOnly bool
	// AdapterMayCome is true of a session's start that may have overtaken the adapter's, and so only seems to have none.
	AdapterMayCome bool
	// Managed is true where an organisation's settings or login make the host skip some of the adapter's hooks.
	Managed bool

	// ByPerson is true if the person gave the command or prompt, rather than the model, a plugin or a schedule.
	ByPerson bool
	// Attended is true if a person has the session before them.
	Attended bool
	// OnScreen is true where an adapter draws in a terminal, so that keys work.
	OnScreen bool
	// BeforeWork is true of the events at which a notice reaches the person before any tool runs.
	BeforeWork bool
	// HeldBack is true of a prompt that is a command. It reaches no model, and takes no context along.
	HeldBack bool
	// Autonomous is true while another plugin's autonomous mode is on.
	Autonomous     bool
	PermissionMode string

	Selection    Selection
	Conversation Conversation
	Env          Environment
}

// Shared returns the part that every event has.
func (c *Common) Shared() *Common { return c }

// InSubagent reports whether the event is a subagent's.
func (c *Common) InSubagent() bool { return c.AgentID != "" }

// InPlanMode reports whether the session is in the host's own plan mode.
func (c *Common) InPlanMode() bool {
	return c.PermissionMode != "" && c.PermissionMode == c.Host.PlanMode.Name
}

// CanAsk reports whether an answer of "ask" would reach a person.
func (c *Common) CanAsk() bool { return c.Attended && c.PermissionMode != "bypassPermissions" }

// Selection is the model and the effort that the host has for the session, as far as the event says.
type Selection struct {
	Model  string
	Effort effort.Level
	// NamesEffort is false if the event has no such field, as for a model that takes none.
	NamesEffort bool
	// Levels are the model's, if the host lists them.
	Levels []effort.Level
	// Models and LockedModels are the host's models with and without credentials, if it lists them.
	Models, LockedModels []string
	// Virtual is true of a model that is only a router, which chooses a real one and its effort for each request.
	Virtual bool
}

// Source is how a session came to start.
type Source string

// The sources.
const (
	Startup    Source = "startup"
	Resumed    Source = "resume"
	Forked     Source = "fork"
	Cleared    Source = "clear"
	Compaction Source = "compact"
	Reloaded   Source = "reload"
)

// Conversation is what the event says of the session's past.
type Conversation struct {
	Source   Source
	Underway bool // it has messages
	// Tags are the conversation tags that an adapter found, oldest first. ListsTags is false if none looked.
	Tags      []string
	ListsTags bool
	// Transcript is the host's file of the conversation.
	Transcript string
	// ParentID or ParentFile names the session that this one was forked from.
	ParentID, ParentFile string
	// StartAgent is the value of the host's --agent flag, where marchas adds that flag.
	StartAgent string
	// UnsavedAgent is that value again, on each later event until an answer says that the record holds it.
	UnsavedAgent string
}

// Environment is what the variables of the host's process say.
type Environment struct {
	Gear, Agent string // with which new sessions start
	Debug       bool
	LoginShell  string // in which the host runs commands, or "" for bash
	ShellPrefix string // through which the host starts its shell
	ShellSetup  bool   // the host runs the user's own set-up before each command, in the same shell
	InsideHost  bool   // false for an event that was piped in by hand
	TmuxPane    string
}

// The variables that choose how a session starts.
const (
	GearVariable  = "MARCHAS_GEAR"
	AgentVariable = "MARCHAS_AGENT"
)

// Step is a request that is about to leave.
type Step struct {
	Common
	// Routed is true of a virtual model's request, asked about again once the router has chosen.
	Routed bool
}

// ToolCall is a call that is about to run.
type ToolCall struct {
	Common
	Call tool.Call
	// Input spells the call's arguments the same way whatever their order.
	Input func() string
}

// ProposesPlan reports whether the call puts the model's plan before the person.
func (c *ToolCall) ProposesPlan() bool {
	return c.Call.Name != "" && c.Call.Name == c.Host.PlanMode.Tool
}

// PlanFile names the file in which the host's plan mode has the model write.
type PlanFile struct {
	Common
	Path string
}

// PlanAccepted says that the host's plan mode has ended with a plan, whoever let it.
type PlanAccepted struct {
	Common
	Plan string
}

// PlanAnswered says that a hook has answered the question about a plan, in the person's place.
type PlanAnswered struct{ Common }

// TurnStart is the start of a turn, with or without a prompt before it.
type TurnStart struct {
	Common
	Text string // the beginning of what the model is asked
}

// PermissionRequest is a call about which the host would now ask the person.
type PermissionRequest struct{ ToolCall }

// Command is a slash command or a shortcut. Where Claude Code runs no modules, it arrives as a prompt.
type Command struct {
	Common
	Slash
	Busy    bool // a turn is under way
	Picker  bool // the host can show a list to choose from
	Pending bool // the host has yet to accept its own command
	Cache   Cache
	// ToolsRefused is the host's reason for keeping a run's tools from the model, or "".
	ToolsRefused string
}

// CommandOutput is what one of the host's own commands printed.
type CommandOutput struct {
	Common
	Text string
}

// Prompt is a prompt that is about to go to the model.
type Prompt struct {
	Common
	Text string
}

// Typed is a line just entered, which the host holds back until the running tool has returned.
type Typed struct{ Prompt }

// SessionStart is the start of a session, or the end of a compaction.
type SessionStart struct{ Common }

// SessionLoad is an adapter's news of a conversation that was resumed, forked or rewound.
type SessionLoad struct {
	Common
	Swapped bool // it is another session than before, in the same process
}

// SessionEnd is the end of a session. Its process may go on with another, which Next says.
type SessionEnd struct {
	Common
	Next Source
}

// PreCompact comes before a compaction.
type PreCompact struct{ Common }

// SubagentStart is the start of a subagent, or its waking.
type SubagentStart struct{ Common }

// SubagentStop is the end of a subagent's work.
type SubagentStop struct{ Common }

// Stop asks whether the model's turn may end.
type Stop struct {
	Common
	Background bool   // tasks of the session are still running
	Reply      string // the model's last message
}

// StopFailure is a turn that ended in an error of the API.
type StopFailure struct {
	Common
	Reason string
}

// Interrupt is a turn that the person cut short.
type Interrupt struct{ Common }

// TurnEnd is the end of a turn that had a sandboxed shell or a gear of its own, or ended in a dialog, with or without a Stop.
type TurnEnd struct{ Common }

// TurnOver is the end of a run's turn, whether or not Stop was asked about it.
type TurnOver struct{ Common }

// DialogOver says that the host no longer waits on a dialog of its own.
type DialogOver struct{ Common }

// ModuleStart says that Claude Code has loaded the module, before the first command hook runs.
type ModuleStart struct{ Common }

// Rejoin asks whether the session that was just loaded has a run.
type Rejoin struct{ Common }

// ToolList asks which of the host's tools to offer to the model, or why one that it called is missing.
type ToolList struct {
	Common
	Tools []string
	// Active are those that are on offer now. ListsActive is false if the event does not say.
	Active      []string
	ListsActive bool
	Missing     string
}

// ToolHints says which MCP tools declare readOnlyHint, and which do not.
type ToolHints struct {
	Common
	ReadOnly, Others []string
	All              bool // these are all the servers' tools
}

// Ultracode is the host's reminder that its ultracode mode has been turned on or off.
type Ultracode struct {
	Common
	On bool
}

// Autonomy says that another plugin's autonomous mode has turned on.
type Autonomy struct{ Common }

// Refresh asks for the view.
type Refresh struct {
	Common
	Tell bool // and for what was too long for a command hook to tell the model
}
