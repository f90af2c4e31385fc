package event

import (
	"slices"
	"strings"

	"marchas/internal/sys/text"
)

// pluginPrefix is what Claude Code puts before the name of a plugin's command.
const pluginPrefix = "marchas:"

// Slash is a slash command, without its slash.
type Slash struct{ Command, Args string }

// The commands of marchas, and the two of the hosts' own that it follows.
const (
	Marcha   = "marcha"
	Agent    = "agent"
	Agents   = "agents"
	HwipAuto = "hwip-auto"

	HostEffort = "effort"
	HostModel  = "model"
)

// ParseSlash reads a prompt that is one of marchas's commands, in either spelling.
func ParseSlash(prompt string) (slash Slash, ours bool) {
	line, slashed := strings.CutPrefix(strings.TrimSpace(prompt), "/")
	name, args := text.FirstWord(line)
	name = strings.TrimPrefix(strings.ToLower(name), pluginPrefix)
	return Slash{name, args}, slashed && slices.Contains([]string{Marcha, Agent, Agents, HwipAuto}, name)
}
