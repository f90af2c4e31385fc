package event

import "strings"

// Passes describes the PreToolUse events of the main conversation's calls of the tools, unless their input holds one of
// the clues. Each line is "+" or "-" and a pattern for a shell's case, and the first that matches says whether an event is one.
// If the host ever spells its events otherwise, nothing matches, and the binary is asked.
func Passes(tools, clues []string) string {
	// hook.sh reads the event and these lines as one text, so they begin with a line break.
	// The third pattern is another tool whose input imitates an event.
	lines := []string{"", `-*"agent_id":*`, `-*"agent_type":*`, `-*"tool_name":*"tool_name":*`}
	// JSON spells both of these with a backslash.
	inJSON := strings.NewReplacer(`\`, `[\\]`, `"`, `[\\]"`)
	for _, clue := range clues {
		lines = append(lines, `-*"tool_input":*`+inJSON.Replace(clue)+`*`)
	}
	for _, name := range tools {
		lines = append(lines, `+*"hook_event_name":"PreToolUse","tool_name":"`+name+`","tool_input":{*`)
	}
	return strings.Join(lines, "\n") + "\n"
}
