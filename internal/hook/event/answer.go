package event

import (
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/sjson"

	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

// Answer is what the parts have to say to one event. The zero Answer prints nothing.
type Answer struct {
	// Text is a command's reply to the person. On a prompt that is a command, it also holds the prompt back.
	Text string
	// Notices are for the person, and never reach the model.
	Notices []string
	// Context is for the model, and is not shown.
	Context []string
	// Ruling answers PreToolUse and PermissionRequest.
	Ruling tool.Ruling
	// Rewrite is the command line that pi runs in place of the model's.
	Rewrite string
	// Continue sends the model back to work from Stop, with this text.
	Continue string

	fields []extra
}

type extra struct {
	path  string
	value any
}

// Say adds a line to a command's reply. Like the next two, it ignores an empty one.
func (a *Answer) Say(line string) { a.Text = strings.Trim(a.Text+"\n"+line, "\n") }

// Notify adds a notice for the person.
func (a *Answer) Notify(notice string) {
	if notice != "" && !slices.Contains(a.Notices, notice) {
		a.Notices = append(a.Notices, notice)
	}
}

// Tell adds a message for the model.
func (a *Answer) Tell(message string) {
	if message != "" {
		a.Context = append(a.Context, message)
	}
}

// Rule adds a guard's ruling. The strictest wins.
func (a *Answer) Rule(ruling tool.Ruling) { a.Ruling = tool.Strictest(a.Ruling, ruling) }

// Set adds any other field, at a dotted path.
func (a *Answer) Set(path string, value any) { a.fields = append(a.fields, extra{path, value}) }

// Encode returns the answer to the event of that name as one JSON object, or nil if there is nothing to say.
func (a Answer) Encode(name string) ([]byte, error) {
	a.fields = slices.Clip(a.fields)
	if name == Command {
		a.command()
	} else {
		a.hookOutput(name)
	}
	var encoded []byte
	var failure error
	for _, field := range a.fields {
		var err error
		encoded, err = sjson.SetBytes(encoded, field.path, field.value)
		failure = errors.Join(failure, err)
	}
	return encoded, failure
}

func (a *Answer) command() {
	if reply := a.reply(); reply != "" {
		a.fields = slices.Insert(a.fields, 0, extra{"text", reply})
	}
	if len(a.Context) > 0 {
		a.Set("context", a.Context)
	}
}

func (a *Answer) reply() string {
	for _, notice := range a.Notices {
		a.Say(notice)
	}
	return text.Plain(a.Text)
}

func (a *Answer) hookOutput(name string) {
	switch {
	case a.Text != "":
		a.Set("decision", "block")
		a.Set("reason", a.reply())
		return
	case a.Continue != "":
		a.Set("decision", "block")
		a.Set("reason", a.Continue)
	}
	if len(a.Notices) > 0 {
		a.Set("systemMessage", text.Plain(strings.Join(a.Notices, "\n")))
	}
	const specific = "hookSpecificOutput."
	before := len(a.fields)
	if len(a.Context) > 0 {
		a.Set(specific+"additionalContext", strings.Join(a.Context, "\n\n"))
	}
	if a.Rewrite != "" {
		a.Set(specific+"updatedInput.command", a.Rewrite)
	}
	decision := [...]string{tool.Allow: "allow", tool.Ask: "ask", tool.Deny: "deny"}[a.Ruling.Decision]
	switch {
	case name == PreToolUse && decision != "":
		a.Set(specific+"permissionDecision", decision)
		a.Set(specific+"permissionDecisionReason", text.Plain(a.Ruling.Reason))
	case name == PermissionRequest && a.Ruling.Decision == tool.Allow:
		a.Set(specific+"decision.behavior", decision)
	case name == PermissionRequest && a.Ruling.Decision == tool.Deny:
		a.Set(specific+"decision.behavior", decision)
		a.Set(specific+"decision.message", text.Plain(a.Ruling.Reason))
	}
	if len(a.fields) > before {
		a.fields = slices.Insert(a.fields, before, extra{specific + "hookEventName", name})
	}
}
