// Package readonly decides whether a command line or a tool call can change
// anything. Start at [Judge] and [JudgeTool].
//
// What each program does is data: see [rule], and the programs_*.go files.
// Whatever is not known to read is refused.
package readonly

import (
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/sys/text"
)

// Class is what a command or a tool does. A later one is worse.
type Class int

// The classes.
const (
	Reads   Class = iota // it changes nothing
	Unknown              // it may change something
	Writes               // it is meant to change something, or the policy denies it
)

func (c Class) String() string { return [...]string{"reads", "unknown", "writes"}[c] }

// Policy is what the settings and the session add to the built-in knowledge.
type Policy struct {
	// Allow and Deny hold command prefixes and tool names. Deny wins. An allowed
	// prefix covers its own command, and nothing else on the line.
	Allow, Deny []string
	// Dir is the folder in which the line would start; "" is the current one.
	// A few verdicts depend on the names of its files.
	Dir string
	// Shell is the path of the user's shell, if the host runs commands in it.
	Shell string
}

// Verdict is the answer for a command line or a tool call.
type Verdict struct {
	Class Class
	// Part is what was refused, and Why completes a sentence about it.
	Part, Why string
	// Unreadable is set for a line that does not parse or is past a limit. It is
	// Unknown, but should not be run even in a sandbox.
	Unreadable bool
}

// Reason says in a clause, safe for a terminal, what was refused and why.
func (v Verdict) Reason() string {
	switch {
	case v.Class == Reads:
		return "it only reads"
	case v.Part == "":
		return brief(v.Why)
	}
	return "`" + brief(v.Part) + "` " + brief(v.Why)
}

func brief(s string) string {
	const limit = 200
	return text.Cut(text.Line(s[:min(len(s), 8*limit)]), limit)
}

// Refusal is what the model is told when the named agent's call is refused.
func (v Verdict) Refusal(agent string) string {
	who, advice := "This agent", "Do not look for another way to make the change."
	if agent != "" {
		who = "The agent " + brief(agent)
	}
	if v.Class == Unknown {
		advice = "If you only meant to read, use a plainer command or a reading tool."
	}
	return who + " is read-only, so this was refused: " + v.Reason() + ". " + advice +
		" Only the person can switch agents (/agent build); if a change is needed, describe it and ask them."
}

// Judge says what a bash command line does. Of several refused parts it
// reports the first that writes, or else the first that is unknown.
func Judge(line string, policy Policy) Verdict { return newJudge(policy).line(line) }

func newJudge(policy Policy) *judge {
	j := &judge{allow: prefixes(policy.Allow), deny: prefixes(policy.Deny), folder: folder{path: policy.Dir}}
	j.zsh = strings.HasSuffix(policy.Shell, "zsh")
	j.judgeLine = j.line
	return j
}

// judge holds what one call of Judge needs.
type judge struct {
	allow, deny []prefix
	zsh         bool
	folder      folder
	// judgeLine is line, for the table's checks: naming the method there would
	// make the table depend on itself.
	judgeLine func(string) Verdict
	nesting   int // of lines inside other languages
	cases     int // tried so far for variables with several values
}

func (j *judge) line(line string) Verdict {
	script, err := shell.Parse(line)
	if err != nil {
		return Verdict{Class: Unknown, Why: err.Error(), Unreadable: true}
	}
	j.folder.notice(script)
	var worst Verdict
	note := func(part string, f finding) {
		if f.class > worst.Class {
			worst = Verdict{Class: f.class, Part: part, Why: f.why}
		}
	}
	readsFile := slices.ContainsFunc(script.Redirects, func(r shell.Redirect) bool { return r.Access == shell.ReadFile })
	for _, r := range script.Redirects {
		if r.Reach != shell.Contained {
			note(r.Source, redirection(r, readsFile))
		}
	}
	for _, place := range script.Opaque {
		if place.Reach != shell.Contained {
			note(place.Source, unknown(place.Why))
		}
	}
	for _, c := range script.Commands {
		if worst.Class == Writes {
			return worst
		}
		if f := j.command(c); f.class > worst.Class {
			note(spelled(c), f)
		}
	}
	environment := environmentOf(script, j.zsh)
	for _, a := range script.Assigns {
		if a.Reach != shell.Contained {
			note(a.Source, environment.assignment(a))
		}
	}
	if script.PastesNames && worst.Class == Reads {
		if name := j.folder.codeName(); name != "" {
			worst = Verdict{Class: Unknown, Part: name, Why: "is a file's name that would be pasted into a script as code"}
		}
	}
	return worst
}

// spelled returns the command as the model would recognise it.
func spelled(c *shell.Command) string {
	if c.Via == nil {
		return c.Source
	}
	return c.String()
}

// finding is a verdict without its subject. The zero finding is a read.
type finding struct {
	class Class
	why   string
}

func unknown(why string) finding { return finding{Unknown, why} }
func writes(why string) finding  { return finding{Writes, why} }

// or returns the worse of two findings, the first if they are equal.
func (f finding) or(other finding) finding {
	if other.class > f.class {
		return other
	}
	return f
}

func redirection(r shell.Redirect, lineReadsFile bool) finding {
	output := r.Number == "1" || r.Number == "2"
	switch {
	case r.Access == shell.WriteFile && !isSink(r.Target):
		return writes("writes to a file")
	case r.Access == shell.ReadFile && (strings.HasPrefix(r.Target.Prefix, "/dev/tcp") || strings.HasPrefix(r.Target.Prefix, "/dev/udp")):
		return unknown("opens a network connection")
	case output && r.Access == shell.ReadFile,
		output && r.Access == shell.Descriptor && lineReadsFile && !isOneOf(r.Target, "1 2 -"):
		// Opening /dev/stdout opens its file anew, for writing.
		return unknown("puts a file where /dev/stdout or /dev/stderr would overwrite it")
	}
	return finding{}
}

// isSink reports whether writing to the path changes no file.
func isSink(path shell.Word) bool {
	return path.Pipe || isOneOf(path, "/dev/null /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2 /dev/tty")
}

// isOneOf reports whether word is literally one of the space-separated names.
func isOneOf(word shell.Word, names string) bool {
	return word.Kind == shell.Literal && shell.Among(word.Text, names)
}
