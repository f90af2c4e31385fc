package sandbox

import "strings"

// Decide is what the prefix would do with a script: "closed", "open" or "unrestricted".
func Decide(session, text string) string {
	kind, _ := decide(session, readScript(text))
	switch {
	case kind.isolated():
		return "closed"
	case kind == kindUnrestricted:
		return "unrestricted"
	}
	return "open"
}

// ClaudeScript has the form in which Claude Code hands a command to its prefix.
func ClaudeScript(command, cwdFile string) string {
	if strings.Trim(command, "abcdefghijklmnopqrstuvwxyz./") != "" {
		command = quote(command)
	}
	return `source /nowhere/shell-snapshots/snapshot-bash-a.sh 2>/dev/null || true && { 'eval' ': '"'"''"'"'' || :; } && eval ` +
		command + " < /dev/null && pwd -P >| " + cwdFile
}
