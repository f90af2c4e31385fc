package agent

import (
	"slices"
	"strings"
	"unicode/utf8"

	"marchas/internal/host/tool"
	"marchas/internal/shell"
	"marchas/internal/shell/program"
)

// target is one thing that a call acts on, to be held against a pattern: a command of its line,
// a path, a kind of subagent or a web address.
type target struct {
	job   tool.Job
	shown string
	// spellings are the forms in which a pattern may name it. With none, no pattern can vouch for it.
	spellings []string
	// path is the file or folder, if it is one. A pattern that starts at / or ~ may name it by its anchored forms too.
	path     string
	anchored []string
	// loosely are further forms that count against it only.
	loosely []string
	// unseen is true where only the start is known before it runs; that start is in known.
	unseen bool
	known  string
	// indirect is true for what a launcher or an unknown program runs. The allowance of the outer
	// command covers it, so it counts only against the patterns that refuse or ask.
	indirect bool
	// guessed is true where it only stands among a program's arguments.
	guessed bool
	// marksOne is true where ? in a pattern stands for any one character, as it always does for a path.
	marksOne bool
	// command is the one that it stands for, if it is one of the line's own.
	command *shell.Command
}

func targetsOf(call tool.Call, place Place) []target {
	one := target{job: call.Job}
	switch {
	case call.Job == tool.Shell:
		return commandTargets(call.Command)
	case call.Job == tool.Delegate:
		one.shown = call.Arg("subagent_type") + call.Arg("agent")
		one.spellings = []string{strings.ToLower(one.shown)}
	case call.Job == tool.WebFetch:
		one.shown = call.Arg("url")
		one.spellings = []string{one.shown, "domain:" + hostOf(one.shown)}
	case strings.EqualFold(call.Name, "skill"):
		one.shown = call.Arg("skill")
		one.spellings = []string{one.shown}
	case call.Path != "":
		return place.fileTargets(call.Job, call.Path, place.absolute(call.Cwd, call.Path))
	default:
		one.unseen = true
	}
	return []target{one}
}

func commandTargets(line string) []target {
	script, err := shell.Parse(line)
	if err != nil || len(script.Commands) == 0 {
		return []target{{job: tool.Shell, shown: line, unseen: true}}
	}
	var targets []target
	for _, command := range script.Commands {
		t := commandTarget(command)
		t.indirect, t.command = command.Reach != shell.Direct, command
		targets = append(targets, t)
		for _, guess := range command.MayRun() {
			t := commandTarget(&shell.Command{Words: guess.Words})
			t.indirect, t.guessed = true, !guess.Marked
			targets = append(targets, t)
		}
	}
	// What else the line does is no part of any command that a pattern names.
	for _, opaque := range script.Opaque {
		targets = append(targets, target{job: tool.Shell, shown: opaque.Source, unseen: true, indirect: opaque.Reach != shell.Direct})
	}
	for _, redirect := range script.Redirects {
		if redirect.Access == shell.WriteFile && !redirect.Target.Is("/dev/null") && redirect.Reach != shell.Contained {
			targets = append(targets, target{job: tool.Shell, shown: redirect.Source})
		}
	}
	for _, assign := range script.Assigns {
		if assign.Name == strings.ToUpper(assign.Name) && assign.Reach == shell.Direct {
			targets = append(targets, target{job: tool.Shell, shown: assign.Source})
		}
	}
	return targets
}

func commandTarget(command *shell.Command) target {
	t := target{job: tool.Shell, shown: command.String(), spellings: []string{command.String()}}
	words := []string{command.Name()}
	for _, word := range command.Args() {
		if t.unseen = word.Kind != shell.Literal; t.unseen {
			words = append(words, word.Prefix)
			break
		}
		words = append(words, word.Text)
	}
	t.known = strings.Join(words, " ")
	words[0] = program.Name(command.Words[0]) // vercel for vercel@latest
	t.loosely = []string{t.known, strings.Join(words, " ")}
	if words[0] == "git" { // git's own options may stand before the subcommand
		words = words[:1]
		for _, word := range shell.Git(command.Args()).Operands {
			words = append(words, word.Text)
		}
		t.loosely = append(t.loosely, strings.Join(words, " "))
	}
	return t
}

func hostOf(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, `/?#\`); end >= 0 {
		rest = rest[:end]
	}
	host, _, _ := strings.Cut(rest[strings.LastIndex(rest, "@")+1:], ":")
	return strings.ToLower(host)
}

// matches reports whether pattern surely names the target. The empty pattern names any.
func (t target) matches(pattern string) bool {
	return pattern == "" || pattern == "*" || t.spelledBy(pattern, t.spellings) || (isAnchored(pattern) && t.spelledBy(pattern, t.anchored))
}

// mayMatch reports whether pattern could name the target once it runs.
func (t target) mayMatch(pattern string) bool {
	// A pattern for every command has had its say on the outer one, and a lone word
	// among a program's arguments is no sign of a command.
	words := strings.Fields(strings.TrimRight(pattern, ":* "))
	if (t.indirect && len(words) == 0) || (t.guessed && len(words) < 2) {
		return false
	}
	if t.matches(pattern) || t.spelledBy(pattern, t.loosely) {
		return true
	}
	if t.path != "" {
		return t.mayLieIn(pattern)
	}
	fixed, _, _ := strings.Cut(strings.TrimSuffix(pattern, ":*"), "*")
	return t.unseen && (strings.HasPrefix(fixed, t.known) || (strings.HasPrefix(t.known, fixed) && fixed != pattern))
}

func (t target) spelledBy(pattern string, spellings []string) bool {
	patterns := []string{pattern}
	switch t.job {
	case tool.Shell:
		// Both "git log:*" and "git log *" name the bare command too, and never "git logs".
		for _, suffix := range []string{":*", " *"} {
			if command, ok := strings.CutSuffix(pattern, suffix); ok {
				patterns = []string{command, command + " *"}
			}
		}
	case tool.Delegate:
		patterns = strings.FieldsFunc(strings.ToLower(pattern), func(r rune) bool { return r == ',' || r == ' ' })
	default:
		patterns = append(patterns, strings.ReplaceAll(pattern, "**/", ""))
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.ContainsFunc(spellings, func(spelling string) bool { return wildcard(pattern, spelling, t.path != "" || t.marksOne) })
	})
}

// Wildcard matches s against a pattern whose only special character is *, for any run of characters.
func Wildcard(pattern, s string) bool { return wildcard(pattern, s, false) }

func wildcard(pattern, s string, marksOne bool) bool {
	p, at := 0, 0
	afterStar, retryAt := -1, 0
	for at < len(s) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			p++
			afterStar, retryAt = p, at
		case p < len(pattern) && pattern[p] == s[at]:
			p, at = p+1, at+1
		case p < len(pattern) && pattern[p] == '?' && marksOne:
			_, size := utf8.DecodeRuneInString(s[at:])
			p, at = p+1, at+size
		case afterStar >= 0:
			retryAt++
			p, at = afterStar, retryAt
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}
