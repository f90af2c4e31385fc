package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"marchas/e2e/fakeapi"
	"marchas/e2e/harness"
)

// mcpServer serves a tool that declares readOnlyHint, look, and with writes one that does not, change.
func mcpServer(t *testing.T, writes bool) string {
	t.Helper()
	tools := `{"name":"look","description":"Looks","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}`
	if writes {
		tools += `,{"name":"change","description":"Changes","inputSchema":{"type":"object"}}`
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := gjson.ParseBytes(body)
		reply, known := map[string]string{
			"initialize": `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}`,
			"tools/list": `"result":{"tools":[` + tools + `]}`,
			"tools/call": `"result":{"content":[{"type":"text","text":"ran ` + request.Get("params.name").Str + `"}]}`,
		}[request.Get("method").Str]
		if !known {
			reply = `"error":{"code":-32601,"message":"no such method"}`
		}
		switch {
		case r.Method != http.MethodPost:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case !request.Get("id").Exists():
			w.WriteHeader(http.StatusAccepted)
		default:
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, request.Get("id").Raw, reply)
		}
	}))
	t.Cleanup(server.Close)
	return fmt.Sprintf(`{"type":"http","url":%q,"exposure":"direct"}`, server.URL)
}

func TestAPlannerUsesTheMCPToolsThatOnlyRead(t *testing.T) {
	harness.EachHost(t, func(t *testing.T, host harness.Host) {
		w := harness.New(t)
		w.Config("[readonly]\nallow = [\"mcp__db\", \"mcp__docs\"]\n")
		w.Setenv("MARCHAS_AGENT", "planner")
		const servers = "~/.pi/agent/mcp.json"
		w.Write(servers, fmt.Sprintf(`{"mcpServers":{"notes":%s,"db":%s,"docs":%s}}`, mcpServer(t, true), mcpServer(t, true), mcpServer(t, false)))
		args := harness.Pick(host, []string{"--mcp-config", w.Path(servers), "--allowedTools", "mcp__notes"}, nil)
		s := w.Headless(host, harness.Options{Args: args})
		var replies []string
		for i, name := range []string{"look", "change", "change"} {
			prompt := fmt.Sprintf("call %d.", i)
			w.API.Script(prompt, fakeapi.Use("mcp__notes__"+name, map[string]any{}), fakeapi.Say("tried"))
			replies = append(replies, s.Send(prompt))
			wantText(t, w.API.Last().LastResult().Text, map[string]string{"look": "ran look", "change": "read-only"}[name])
		}
		shown := strings.Join(replies, "")
		wantText(t, shown, "may write: mcp__db__change.", `allow = ["mcp__db", "mcp__docs", "mcp__notes__change"]`)
		if strings.Count(shown, "Warning: allow") != 1 || strings.Count(shown, "marchas refused") != 1 {
			t.Errorf("want one warning, and one notice of the refusal:\n%s", shown)
		}
	})
}
