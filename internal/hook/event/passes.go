package event

import "strings"

// Passes describes the PreToolUse events that the command hook may pass without asking the binary: those
// that match a line of Matching and no line of Except. The lines are patterns for a shell's case.
type Passes struct {
	Matching string `json:"matching"`
	Except   string `json:"except"`
}

// PassesOf covers the main conversation's calls of the tools, unless their input holds one of the clues.
// If the host ever spells its events otherwise, nothing matches, and the binary is asked.
func PassesOf(tools, clues []string) Passes {
	var matching []string
	for _, name := range tools {
		matching = append(matching, `*"hook_event_name":"PreToolUse","tool_name":"`+name+`","tool_input":{*`)
	}
	// The last is another tool whose input imitates an event.
	except := []string{`*"agent_id":*`, `*"agent_type":*`, `*"tool_name":*"tool_name":*`}
	// JSON spells both of these with a backslash.
	inJSON := strings.NewReplacer(`\`, `[\\]`, `"`, `[\\]"`)
	for _, clue := range clues {
		except = append(except, `*"tool_input":*`+inJSON.Replace(clue)+`*`)
	}
	return Passes{strings.Join(matching, "\n"), strings.Join(except, "\n")}
}
