package event

import (
	"strings"

	"marchas/internal/shell"
)

// Passes returns a shell's case that exits if $event is a PreToolUse event of the main conversation, for one of the tools,
// whose input holds none of the clues. If the host ever spells its events otherwise, nothing matches, and the binary is asked.
func Passes(tools, clues []string) string {
	// The last is another tool whose input imitates an event.
	asked := []string{holding(`"agent_id":`), holding(`"agent_type":`), holding(`"tool_name":`, `"tool_name":`)}
	for _, clue := range clues {
		inJSON := strings.ReplaceAll(clue, `"`, `\"`) // a backslash is left single, and so stands for any escape
		asked = append(asked, holding(`"tool_input":`, inJSON))
	}
	var passed []string
	for _, name := range tools {
		passed = append(passed, holding(`"hook_event_name":"PreToolUse","tool_name":"`+name+`","tool_input":{`))
	}
	return "case $event in\n" + strings.Join(asked, " | ") + ") ;;\n" + strings.Join(passed, " | ") + ") exit 0 ;;\nesac\n"
}

// holding is the pattern of a text that holds the parts in this order.
func holding(parts ...string) string {
	var quoted []string
	for _, part := range parts {
		quoted = append(quoted, shell.Quote(part))
	}
	return "*" + strings.Join(quoted, "*") + "*"
}
