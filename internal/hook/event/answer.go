package event

import (
	"fmt"
	"slices"
	"strings"

	"marchas/internal/hook/session"
	"marchas/internal/host/effort"
	"marchas/internal/host/tool"
)

// Answer is what the parts have to say to one event. The zero Answer prints nothing.
type Answer struct {
	// Text is a command's reply to the person. On a prompt that is a command, it also holds the prompt back.
	Text string
	// Notices are for the person, and never reach the model.
	Notices []string
	// Context is for the model, and is not shown.
	Context []string
	// Ruling answers a ToolCall and a PermissionRequest.
	Ruling tool.Ruling
	// Rewrite is the command line that the adapter runs in place of the model's.
	Rewrite string
	// Continue sends the model back to work from a Stop, with this text.
	Continue string
	// Log explains the decisions, for MARCHAS_DEBUG.
	Log []string

	Fields
}

// Fields are the parts of an answer that go out as they are.
type Fields struct {
	// Model and Effort are those of a step's request, each only if it changes.
	Model  string       `json:"model,omitempty"`
	Effort effort.Level `json:"effort,omitempty"`
	Label  *UsageLabel  `json:"tag,omitempty"`
	// AskRouted has the adapter ask about a virtual model's request again, once the router has chosen.
	AskRouted bool `json:"ask_routed,omitempty"`
	// EndTurn has the adapter end the turn with these words, in place of a step's request.
	EndTurn string `json:"end_turn,omitempty"`
	// Halt says why a request must not leave: a budget is spent.
	Halt string `json:"halt,omitempty"`
	// Select is the model on which the adapter is to put the session.
	Select *Selected `json:"select,omitempty"`
	// Picker is a list to choose from. Its values are arguments of the command that was given.
	Picker []Choice `json:"picker,omitempty"`
	// Tools are those to offer to the model. An empty list offers none.
	Tools []string `json:"tools,omitzero"`
	// Submit is the person's own prompt, which came with a command and is to be sent now.
	Submit string `json:"submit,omitempty"`
	// AgentSaved is true once the record holds the agent that the --agent flag names.
	AgentSaved bool `json:"agent_saved,omitempty"`
	// Announce has Claude Code's module tell the command hooks of itself, since no note could be left for them.
	Announce bool `json:"announce,omitempty"`
	// Wake is a prompt with which the adapter starts a turn.
	Wake string `json:"wake,omitempty"`
	// InRun is true if the adapter is to give the session a run's tools and watcher.
	InRun bool   `json:"run,omitempty"`
	Band  string `json:"band,omitempty"`
	View  *View  `json:"view,omitempty"`
}

// UsageLabel goes out with a step and comes back with its usage, which a shift in between must not move.
type UsageLabel struct {
	Gear      string `json:"gear"`
	Agent     string `json:"agent"`
	Rewritten bool   `json:"rewritten"`
}

// Selected is a model with its effort.
type Selected struct {
	Model  string       `json:"model"`
	Effort effort.Level `json:"thinking"`
}

// Choice is one row of a picker or of a command's completions.
type Choice struct {
	Value       string `json:"value"`
	Label       string `json:"label,omitempty"`
	Description string `json:"description,omitempty"`
}

// View is what an adapter keeps and draws from, so that a redraw asks nothing of the binary.
// A field that is absent is as it was.
type View struct {
	Band        []Span               `json:"band"`
	Shortcuts   []Shortcut           `json:"shortcuts,omitempty"`
	Completions map[string][]Choice  `json:"completions,omitempty"`
	Agent       *session.AgentPrompt `json:"agent,omitempty"`
	ShellPrefix *string              `json:"shell_prefix,omitempty"`
	// OnePrompt is true while the turn has a gear of its own, so that the adapter must report its end.
	OnePrompt *bool `json:"one_prompt,omitempty"`
	// BoundsSubagents is true while the gear or a budget has a say in subagents' requests.
	BoundsSubagents *bool `json:"bounds_subagents,omitempty"`
}

// Span is a stretch of the band in one colour; without one it is dim.
type Span struct {
	Text  string `json:"text"`
	Color string `json:"color,omitempty"`
}

// Shortcut is a key that gives a command.
type Shortcut struct {
	Key         string `json:"key"`
	Command     string `json:"command"`
	Args        string `json:"args"`
	Description string `json:"description"`
}

// Reply adds a line to a command's reply. Like the next two, it ignores an empty one.
func (a *Answer) Reply(line string) { a.Text = strings.Trim(a.Text+"\n"+line, "\n") }

// ToUser adds a notice for the person.
func (a *Answer) ToUser(notice string) {
	if notice != "" && !slices.Contains(a.Notices, notice) {
		a.Notices = append(a.Notices, notice)
	}
}

// ToModel adds a message for the model.
func (a *Answer) ToModel(message string) {
	if message != "" {
		a.Context = append(a.Context, message)
	}
}

// Rule adds a guard's ruling. The strictest wins.
func (a *Answer) Rule(ruling tool.Ruling) { a.Ruling = tool.Strictest(a.Ruling, ruling) }

// Refuse adds a guard's refusal.
func (a *Answer) Refuse(reason string) { a.Rule(tool.Refuse(reason)) }

// Refused reports whether a guard has refused the call.
func (a *Answer) Refused() bool { return a.Ruling.Decision == tool.Deny }

// Logf explains a decision.
func (a *Answer) Logf(format string, args ...any) {
	a.Log = append(a.Log, fmt.Sprintf(format, args...))
}
