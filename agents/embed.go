// Package agents holds the agents that come with marchas.
//
// Claude Code also loads this folder as the plugin's subagents, so a header
// here may use only values that both hosts accept.
package agents

import "embed"

// Files holds one Markdown file for each bundled agent.
//
//go:embed *.md
var Files embed.FS
