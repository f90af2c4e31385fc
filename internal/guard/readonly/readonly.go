// Package readonly decides whether a command line or a tool call can change
// anything. Start at [Judge] and [JudgeTool].
//
// What each program does is data: see [rule], and the programs_*.go files.
// Whatever is not known to read is refused.
package readonly

import (
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/sys/paths"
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
	// OnlyScratch is set for an Unknown line that would read, but that it writes temporary files.
	// A sandbox whose temporary folder is private can run it with the network open.
	OnlyScratch bool
	// Setting is the line under [readonly] with which the call would pass, or "" if there is none.
	Setting string
	// DeniedBy is the entry of the deny list that refused the call, or "".
	DeniedBy string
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
func Judge(line string, policy Policy) Verdict {
	j := newJudge(policy)
	verdict := j.line(line)
	if verdict.Class != Reads && verdict.DeniedBy == "" {
		verdict.Setting = j.settingFor(line, policy)
	}
	return verdict
}

func newJudge(policy Policy) *judge {
	j := &judge{allow: prefixes(policy.Allow), deny: denials(policy.Deny), folder: folder{path: policy.Dir}}
	j.zsh = strings.HasSuffix(policy.Shell, "zsh")
	j.judgeLine = j.line
	return j
}

// judge holds what one call of Judge needs.
type judge struct {
	allow, deny []prefix
	zsh         bool
	folder      folder
	script      *shell.Script // that is being judged
	refused     []refusedCommand
	looksInside bool // the line enters a container in a way that passes, so what runs there counts
	// judgeLine is line, for the table's checks: naming the method there would
	// make the table depend on itself.
	judgeLine func(string) Verdict
	nesting   int // of lines inside other languages
	cases     int // tried so far for variables with several values
}

// parse knows the home folder, so that ~/x is a path like any other.
func parse(line string) (*shell.Script, error) {
	if home := paths.Home(); filepath.IsAbs(home) && (strings.Contains(line, "~") || strings.Contains(line, "HOME")) {
		return shell.ParseWith(line, map[string]string{"HOME": home})
	}
	return shell.Parse(line)
}

func (j *judge) line(line string) Verdict {
	script, err := parse(line)
	if err != nil {
		return Verdict{Class: Unknown, Why: err.Error(), Unreadable: true}
	}
	defer func(outer *shell.Script) { j.script = outer }(j.script)
	j.script = script
	j.folder.notice(script)
	var worst, worstInside refusal
	noteIn := func(reach shell.Reach, part string, f finding) {
		if reach == shell.Contained {
			worstInside.note(part, inside(reach, f))
		} else {
			worst.note(part, f)
		}
	}
	readsFile := slices.ContainsFunc(script.Redirects, func(r shell.Redirect) bool { return r.Access == shell.ReadFile })
	for _, r := range script.Redirects {
		noteIn(r.Reach, r.Source, j.redirection(r, readsFile))
	}
	for _, place := range script.Opaque {
		noteIn(place.Reach, place.Source, unknown(place.Why))
	}
	for _, c := range script.Commands {
		if entry := deniedBy(j.deny, c); entry != "" {
			return Verdict{Class: Writes, Part: spelled(c), Why: "is denied by `" + entry + "` in the [readonly] settings", DeniedBy: entry}
		}
		if f := j.command(c); f.class != Reads {
			noteIn(c.Reach, spelled(c), f)
			j.noteRefused(c, f.class)
		}
	}
	environment := environmentOf(script)
	for _, a := range script.Assigns {
		noteIn(a.Reach, a.Source, environment.assignment(a))
	}
	if j.zsh {
		inZsh(line, script, worst.note)
	}
	if j.looksInside {
		worst.note(worstInside.part, worstInside.finding)
	}
	if script.PastesNames && worst.rank() < unknown("").rank() {
		if name := j.folder.codeName(); name != "" {
			worst.note(name, unknown("is a file's name that would be pasted into a script as code"))
		}
	}
	return Verdict{Class: worst.class, Part: worst.part, Why: worst.why, OnlyScratch: worst.scratch && !j.mayRunScratch(script)}
}

// refusal is the worst finding so far, and the part of the line that it is about.
type refusal struct {
	finding
	part string
}

func (r *refusal) note(part string, f finding) {
	if f.rank() > r.rank() {
		*r = refusal{f, part}
	}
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
	class   Class
	why     string
	scratch bool // it is Unknown only for a temporary file
}

// rank orders findings from a read to a write.
func (f finding) rank() int {
	if f.scratch {
		return 1
	}
	return 2 * int(f.class)
}

func unknown(why string) finding { return finding{class: Unknown, why: why} }
func writes(why string) finding  { return finding{class: Writes, why: why} }

// or returns the worse of two findings, the first if they are equal.
func (f finding) or(other finding) finding {
	if other.rank() > f.rank() {
		return other
	}
	return f
}

func (j *judge) redirection(r shell.Redirect, lineReadsFile bool) finding {
	output := r.Number == "1" || r.Number == "2"
	switch {
	case r.Access == shell.WriteFile && j.isTemporary(r.Target, r.Dir):
		return scratch()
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
