package config

import (
	"maps"
	"slices"
	"strings"

	"marchas/internal/host/effort"
	"marchas/internal/host/hotkey"
)

// Agent changes an agent and leaves its file, with its prompt and its restrictions, as it is.
type Agent struct {
	Model    string       `toml:"model"`
	Effort   effort.Level `toml:"thinking" oneof:"off minimal low medium high xhigh max"`
	Shortcut string       `toml:"shortcut"` // keys by commas, or "none"
}

// Shortcuts lists the keys that the agent is given.
func (a Agent) Shortcuts() []string {
	var keys []string
	for key := range strings.SplitSeq(a.Shortcut, ",") {
		if key = strings.ToLower(strings.ReplaceAll(key, " ", "")); key != "" && key != "none" {
			keys = append(keys, key)
		}
	}
	return keys
}

// UserProblem is a fault that only the user of a setting can see, such as the name of an agent that does not exist.
func UserProblem(message string, path ...string) Problem {
	source, _ := read(UserPath())
	return Problem{File: UserPath(), Line: lineOf(source, path), Message: strings.Join(path, ".") + " " + message}
}

func (d *decoder) checkAgents(user *User) {
	user.DefaultAgent = strings.TrimSpace(user.DefaultAgent)
	for _, name := range slices.Sorted(maps.Keys(user.Agents)) {
		a := user.Agents[name]
		for _, key := range a.Shortcuts() {
			if _, ok := hotkey.Parse(key); !ok {
				d.reject([]string{"agents", name, "shortcut"}, `must be keys such as "f9" or "alt+1", not %s`, describe(key))
				a.Shortcut = ""
			}
		}
		user.Agents[name] = a
	}
}
