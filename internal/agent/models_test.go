package agent

import (
	"strings"
	"testing"

	"marchas/internal/host"
)

func TestResolve(t *testing.T) {
	claude := Models{Host: host.Claude}
	pi := Models{
		Host:    host.Pi,
		Current: "anthropic/claude-opus-5-5",
		Usable: []string{
			"anthropic/claude-opus-5-5", "anthropic/claude-sonnet-4-6", "anthropic/claude-sonnet-5-5-20260101", "anthropic/claude-sonnet-5-5",
			"router/anthropic/claude-sonnet-9", "router/shared", "local/shared", "local/qwen:30b", "local/haiku-1", "router/haiku-2",
		},
		Locked: []string{"openai/gpt-5.5", "openai/qwen"},
	}
	for _, row := range []struct {
		models    Models
		ref, want string
	}{
		{claude, "Opus[1m]", "opus[1m]"},
		{claude, "anthropic/claude-sonnet-4-6", "claude-sonnet-4-6"},
		{claude, "openai/gpt-5.5", "unknown"},
		{claude, "sonet", "unknown"},
		{pi, "router/anthropic/claude-sonnet-9", "router/anthropic/claude-sonnet-9"},
		{pi, "QWEN:30b", "local/qwen:30b"},
		{pi, "sonnet", "anthropic/claude-sonnet-5-5"},
		{pi, "opus[1m]", "anthropic/claude-opus-5-5"},
		{pi, "haiku", "ambiguous"},
		{pi, "shared", "ambiguous"},
		{pi, "gpt-5.5", "no credentials"},
		{pi, "qwen", "no credentials"},
		{pi, "nonesuch", "unknown"},
	} {
		got, err := row.models.Resolve(row.ref)
		if (err == nil && got != row.want) || (err != nil && (!strings.Contains(err.Error(), row.want) || !strings.Contains(err.Error(), row.ref))) {
			t.Errorf("%s: got %q, %v; want %s", row.ref, got, err, row.want)
		}
	}
}
