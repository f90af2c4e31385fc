package fakeapi

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
)

// A Reply is the model's side of one request.
type Reply struct {
	Text       string
	Calls      []Call
	Usage      Usage             // 100 tokens in and 10 out unless set
	StopReason string            // end_turn or tool_use unless set
	Status     int               // an HTTP error instead, with Text as its message
	Header     map[string]string // added to the response
	Hold       <-chan struct{}   // the reply waits until this is closed
}

// A Call is one use of a tool.
type Call struct {
	Name  string
	Input any // anything that encodes as a JSON object
}

// Input is the usual form of a call's input.
type Input = map[string]any

// Usage is what a reply reports as billed.
type Usage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

// Say is a reply that ends the turn with text.
func Say(text string) Reply { return Reply{Text: text} }

// Use is a reply that calls one tool.
func Use(tool string, input any) Reply { return Reply{Calls: []Call{{tool, input}}} }

// Fail is an API error. Hosts retry a 429 or a 5xx, and give up on a 400.
func Fail(status int, message string) Reply { return Reply{Status: status, Text: message} }

type object = map[string]any

func (reply Reply) write(w http.ResponseWriter, r *Request) {
	for name, value := range reply.Header {
		w.Header().Set(name, value)
	}
	if reply.Status != 0 {
		writeJSON(w, reply.Status, object{"type": "error", "error": object{"type": errorType(reply.Status), "message": reply.Text}})
		return
	}
	stop := "end_turn"
	if len(reply.Calls) > 0 {
		stop = "tool_use"
	}
	stop = cmp.Or(reply.StopReason, stop)
	usage := cmp.Or(reply.Usage, Usage{Input: 100, Output: 10})
	message := object{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": r.Model(),
		"content": reply.blocks(), "stop_reason": stop, "stop_sequence": nil, "usage": usage,
	}
	if !r.Get("stream").Bool() {
		writeJSON(w, http.StatusOK, message)
		return
	}

	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event string, fields object) {
		fields["type"] = event
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", event, encode(fields))
	}
	message["content"], message["stop_reason"] = []object{}, nil
	send("message_start", object{"message": message})
	for i, block := range reply.blocks() {
		delta := object{"type": "text_delta", "text": block["text"]}
		if block["type"] == "tool_use" {
			delta = object{"type": "input_json_delta", "partial_json": string(encode(block["input"]))}
			block["input"] = object{}
		} else {
			block["text"] = ""
		}
		send("content_block_start", object{"index": i, "content_block": block})
		send("content_block_delta", object{"index": i, "delta": delta})
		send("content_block_stop", object{"index": i})
	}
	send("message_delta", object{"delta": object{"stop_reason": stop, "stop_sequence": nil}, "usage": usage})
	send("message_stop", object{})
}

func (reply Reply) blocks() []object {
	blocks := []object{}
	if reply.Text != "" {
		blocks = append(blocks, object{"type": "text", "text": reply.Text})
	}
	for _, call := range reply.Calls {
		if call.Input == nil {
			call.Input = object{}
		}
		blocks = append(blocks, object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": call.Name, "input": call.Input})
	}
	return blocks
}

func errorType(status int) string {
	switch status {
	case http.StatusBadRequest:
		return "invalid_request_error"
	case http.StatusUnauthorized:
		return "authentication_error"
	case http.StatusTooManyRequests:
		return "rate_limit_error"
	case 529:
		return "overloaded_error"
	}
	return "api_error"
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(encode(value))
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("fakeapi: a scripted reply is not JSON: %v", err))
	}
	return data
}
