package agenthook

import (
	"testing"

	"marchas/internal/agent"
	"marchas/internal/agent/agentfile"
	"marchas/internal/config"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/facts"
	"marchas/internal/host"
)

func TestAReadOnlyAgentDelegatesOnlyWhereSubagentsAreGuarded(t *testing.T) {
	for name, wantRefused := range map[string]bool{"claude": false, "pi": true, "a host from the future": true} {
		d := &decision.Decision{
			Event: &event.Common{Host: host.Named(name)},
			Facts: &facts.Facts{
				Root:     func() string { return "/" },
				ReadOnly: func() config.ReadOnly { return config.ReadOnly{} },
				Agents:   func() agentfile.Catalog { return agentfile.Catalog{} },
			},
		}
		d.Record.Agent, d.Record.Active = "planner", agent.Active{ReadOnly: true}
		Guard(d, d.Event.Host.Call("Task", "/"))
		if d.Answer.Refused() != wantRefused {
			t.Errorf("%s: got %+v", name, d.Answer.Ruling)
		}
	}
}
