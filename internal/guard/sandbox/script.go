package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// script is what Claude Code hands to its shell prefix. For the Bash tool and
// for the person's "!" commands alike, that is
//
//	source SNAPSHOT ... && eval 'COMMAND' [< /dev/null] && pwd -P >| CWDFILE
//
// while a hook, the status line or an MCP server comes as its bare command.
type script struct {
	text       string
	command    string
	hasCommand bool
	evalAt     int // where in text the eval of the command starts
	cwdFile    string
}

func readScript(text string) script {
	const reportCwd = " && pwd -P >| "
	s := script{text: text}
	end := strings.LastIndex(text, reportCwd)
	if end < 0 {
		return s
	}
	path := text[end+len(reportCwd):]
	if before, unquoted, ok := cutQuoted(path); ok && before == "" {
		path = unquoted
	}
	if filepath.IsAbs(path) && strings.Contains(filepath.Base(path), "cwd") && !strings.ContainsAny(path, "'\"\n") {
		s.cwdFile = path
	}
	before, command, ok := cutWord(strings.TrimSuffix(text[:end], " < /dev/null"))
	if ok && (before == "eval " || strings.HasSuffix(before, " eval ")) {
		s.command, s.hasCommand, s.evalAt = command, true, len(before)-len("eval ")
	}
	return s
}

// cutWord splits off the word that ends text. Claude Code quotes a command only if it needs that, so "ls" comes bare.
func cutWord(text string) (before, word string, ok bool) {
	if strings.HasSuffix(text, "'") {
		return cutQuoted(text)
	}
	start := strings.LastIndexByte(text, ' ') + 1
	return text[:start], text[start:], !strings.ContainsAny(text[start:], "'\"\\$`\n")
}

// cutQuoted undoes [quote] on the word that ends text.
func cutQuoted(text string) (before, word string, ok bool) {
	text, ok = strings.CutSuffix(text, "'")
	for rest := text; ok; {
		i := strings.LastIndexByte(rest, '\'')
		if i < 0 {
			break
		}
		inner, escaped := strings.CutSuffix(rest[:i+1], quotedQuote)
		if !escaped {
			return text[:i], strings.ReplaceAll(text[i+1:], quotedQuote, "'"), true
		}
		rest = inner
	}
	return "", "", false
}

// mayBeToolCall errs towards yes, so that a host that changes the form of its
// scripts does not take the sandbox away.
func (s script) mayBeToolCall() bool {
	return s.hasCommand || s.cwdFile != "" || s.snapshotShell() != "" || strings.HasSuffix(os.Getenv("AI_AGENT"), "_agent")
}

// snapshotShell names the shell whose saved functions and aliases the script loads.
func (s script) snapshotShell() string {
	_, name, _ := strings.Cut(s.text, "/shell-snapshots/snapshot-")
	if name, _, _ = strings.Cut(name, "-"); name == "bash" || name == "zsh" {
		return name
	}
	return ""
}

// shell is the program in which Claude Code would have run the script.
func (s script) shell() string {
	if !s.mayBeToolCall() {
		return "/bin/sh"
	}
	wanted := s.snapshotShell()
	return firstShell(wanted, os.Getenv("CLAUDE_CODE_SHELL"), os.Getenv("SHELL"), wanted)
}

// firstShell is the first candidate that is a bash or a zsh, and has wanted in its name. Failing that, it is bash.
func firstShell(wanted string, candidates ...string) string {
	for _, candidate := range candidates {
		name := filepath.Base(candidate)
		supported := strings.Contains(name, "bash") || strings.Contains(name, "zsh")
		if !supported || !strings.Contains(name, wanted) {
			continue
		}
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	for _, name := range []string{"bash", "/bin/bash"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return "/bin/sh"
}

// withTempDir is the script with TMPDIR set just before the command.
// Claude Code's own sandbox adds a step that sets it to a folder which ours denies.
func (s script) withTempDir(temp string) string {
	if !s.hasCommand {
		return s.text
	}
	return s.text[:s.evalAt] + "export TMPDIR=" + quote(temp) + " && " + s.text[s.evalAt:]
}
