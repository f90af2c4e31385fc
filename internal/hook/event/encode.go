package event

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"

	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

// output is an answer on the wire. The fields after Context are Claude Code's own hook output.
type output struct {
	Text string `json:"text,omitempty"`
	Fields
	Context       []string   `json:"context,omitempty"`
	Decision      string     `json:"decision,omitempty"`
	Reason        string     `json:"reason,omitempty"`
	SystemMessage string     `json:"systemMessage,omitempty"`
	Specific      hookOutput `json:"hookSpecificOutput,omitzero"`
}

type hookOutput struct {
	Event        string `json:"hookEventName"`
	Context      string `json:"additionalContext,omitempty"`
	UpdatedInput struct {
		Command string `json:"command"`
	} `json:"updatedInput,omitzero"`
	Permission       string `json:"permissionDecision,omitempty"`
	PermissionReason string `json:"permissionDecisionReason,omitempty"`
	Decision         struct {
		Behavior string `json:"behavior"`
		Message  string `json:"message,omitempty"`
	} `json:"decision,omitzero"`
}

// Encode returns the answer to an event as one line of JSON, or nil if there is nothing to say.
func (a Answer) Encode(ev Event) ([]byte, error) {
	out := a.outputFor(ev)
	if reflect.ValueOf(out).IsZero() {
		return nil, nil // as after most tool calls, whose process then never sets up the encoder
	}
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(out); err != nil || line.String() == "{}\n" {
		return nil, err
	}
	return line.Bytes(), nil
}

func (a Answer) outputFor(ev Event) output {
	out := output{Fields: a.Fields}
	if command, ok := ev.(*Command); ok && !command.HeldBack {
		out.Text, out.Context = a.replyWithNotices(), a.Context
		return out
	}
	if a.Text != "" {
		out.Decision, out.Reason = "block", a.replyWithNotices()
		return out
	}
	if a.Continue != "" {
		out.Decision, out.Reason = "block", a.Continue
	}
	out.SystemMessage = text.Plain(strings.Join(a.Notices, "\n"))
	out.Specific.Context = strings.Join(a.Context, "\n\n")
	out.Specific.UpdatedInput.Command = a.Rewrite
	out.addRuling(ev, a.Ruling)
	if out.Specific != (hookOutput{}) {
		out.Specific.Event = ev.Shared().Name
	}
	return out
}

func (a Answer) replyWithNotices() string {
	for _, notice := range a.Notices {
		a.Reply(notice)
	}
	return text.Plain(a.Text)
}

func (out *output) addRuling(ev Event, ruling tool.Ruling) {
	decision := [...]string{tool.Allow: "allow", tool.Ask: "ask", tool.Deny: "deny"}[ruling.Decision]
	if decision == "" {
		return
	}
	switch reason := text.Plain(ruling.Reason); ev.(type) {
	case *ToolCall:
		out.Specific.Permission, out.Specific.PermissionReason = decision, reason
	case *PermissionRequest:
		if ruling.Decision != tool.Ask { // the host is asking already
			out.Specific.Decision.Behavior, out.Specific.Decision.Message = decision, reason
		}
	case *ToolList:
		out.Reason = reason
	}
}
