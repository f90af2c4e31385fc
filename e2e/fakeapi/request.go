package fakeapi

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Kind says on whose behalf a request was made.
type Kind int

// The kinds of request.
const (
	Main     Kind = iota // the conversation that the person sees
	Subagent             // one of Claude Code's subagents
	Side                 // a title, a compaction's summary or a probe
	Any                  // in a rule, every kind
)

func (k Kind) String() string { return [...]string{"main", "subagent", "side", "any"}[k] }

// A Request is one request as it arrived.
type Request struct {
	N      int // counted from 1
	Header http.Header
	Body   string
}

// A Message is one message of a request, with its text and tool results joined.
type Message struct{ Role, Text string }

// A ToolResult is what the model was told of one call.
type ToolResult struct {
	Text    string
	IsError bool
}

// Get returns a part of the body, by a gjson path.
func (r *Request) Get(path string) gjson.Result { return gjson.Get(r.Body, path) }

// Model returns the model asked for.
func (r *Request) Model() string { return r.Get("model").String() }

// Effort returns the level that the provider would apply. On the newest models
// the last message that names a level decides, whatever the top of the request
// says. A token budget reads "budget:N", disabled thinking "off", and none "".
func (r *Request) Effort() string {
	if levels := r.Get("messages.#.output_config.effort").Array(); len(levels) > 0 {
		return levels[len(levels)-1].String()
	}
	if level := r.Get("output_config.effort"); level.Exists() {
		return level.String()
	}
	if budget := r.Get("thinking.budget_tokens"); budget.Exists() {
		return "budget:" + budget.String()
	}
	if r.Get("thinking.type").String() == "disabled" {
		return "off"
	}
	return ""
}

// Kind tells the main conversation from the rest.
func (r *Request) Kind() Kind {
	system := r.System()
	switch {
	case strings.Contains(system, "You are a context summarization assistant"):
		return Side
	case !strings.HasPrefix(r.Header.Get("User-Agent"), "claude-cli"):
		return Main
	case len(r.Tools()) == 0, strings.Contains(r.Tail(), "Your task is to create a detailed summary of"):
		return Side
	case r.Header.Get("X-Claude-Code-Agent-Id") != "":
		return Subagent
	}
	return Main
}

// System returns the system prompt.
func (r *Request) System() string { return textOf(r.Get("system")) }

// Tools returns the names of the tools declared.
func (r *Request) Tools() []string {
	var names []string
	for _, name := range r.Get("tools.#.name").Array() {
		names = append(names, name.String())
	}
	return names
}

// Messages returns the conversation.
func (r *Request) Messages() []Message {
	var messages []Message
	for _, m := range r.Get("messages").Array() {
		messages = append(messages, Message{m.Get("role").String(), textOf(m.Get("content"))})
	}
	return messages
}

// Text returns all that the model reads: the system prompt and every message.
func (r *Request) Text() string { return r.System() + "\n" + join(r.Messages()) }

// Tail returns what is new to the model: the messages after its last one.
func (r *Request) Tail() string {
	messages := r.Messages()
	for i, m := range slices.Backward(messages) {
		if m.Role == "assistant" {
			return join(messages[i+1:])
		}
	}
	return join(messages)
}

// Results returns the result of every tool call in the conversation, in order.
func (r *Request) Results() []ToolResult {
	var results []ToolResult
	for _, m := range r.Get("messages").Array() {
		for _, block := range m.Get(`content.#(type=="tool_result")#`).Array() {
			results = append(results, ToolResult{textOf(block.Get("content")), block.Get("is_error").Bool()})
		}
	}
	return results
}

// LastResult returns the result of the latest tool call, or an empty one.
func (r *Request) LastResult() ToolResult {
	if results := r.Results(); len(results) > 0 {
		return results[len(results)-1]
	}
	return ToolResult{}
}

// String sums the request up in a line.
func (r *Request) String() string {
	const shown = 300
	tail := []rune(r.Tail())
	return fmt.Sprintf("#%d %s %s effort=%s tools=%d %q",
		r.N, r.Kind(), r.Model(), r.Effort(), len(r.Tools()), string(tail[max(0, len(tail)-shown):]))
}

func join(messages []Message) string {
	var text strings.Builder
	for _, m := range messages {
		text.WriteString(m.Text + "\n")
	}
	return text.String()
}

// textOf flattens content, which is a string or a list of blocks.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var parts []string
	for _, block := range content.Array() {
		switch block.Get("type").String() {
		case "text":
			parts = append(parts, block.Get("text").String())
		case "tool_result":
			parts = append(parts, textOf(block.Get("content")))
		}
	}
	return strings.Join(parts, "\n")
}
