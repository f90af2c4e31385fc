// Package consent says which tool calls land, ship or discard work, and so need a person's yes.
// Start with [Needed].
//
// It reads the command line, so it guards against an eager agent and not a hostile one: a script
// in a file can do what it likes. Where a line can't be read for sure, it leans to asking.
package consent

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/host/tool"
	"marchas/internal/shell"
)

// What a call may need a yes for. Each completes "This ...".
const (
	Lands    = "lands a task (vx land)"
	Ships    = "pushes a task and opens a pull request (vx ship)"
	Merges   = "merges a pull request"
	Discards = "discards a task's work (vx strike --discard)"
	Yolo     = "lets agents land without asking (vx yolo on)"
	Unknown  = "runs a vx command that is only known at run time"
	TooLong  = "is too long to be checked for vx land and vx ship"
)

// mostLandings bounds the tasks that one line makes the caller look up.
const mostLandings = 50

// Need is one thing that a call does which is the person's to decide.
type Need struct {
	What string
	// Landing is set for a vx land whose task is known for sure, which yolo may cover.
	Landing *Landing
}

// Landing names the task of a vx land.
type Landing struct {
	Dir string // where it runs: absolute, or relative to the call's folder
	Ref string // "" for the task of that folder
}

// Needed lists what call does that needs a yes. Most calls are cleared without being parsed.
func Needed(call tool.Call) []Need {
	switch {
	case call.Job == tool.External && mergingTool(call.Name):
		return []Need{{What: Merges}}
	case call.Job != tool.Shell && call.Job != tool.PowerShell, !worthReading(call.Command):
		return nil
	case len(call.Command) > shell.MaxLength:
		return []Need{{What: TooLong}}
	case call.Job == tool.PowerShell:
		return inText(call.Command)
	}
	script, err := shell.Parse(call.Command)
	if err != nil { // bash runs the lines before a syntax error
		return inText(call.Command)
	}
	var needs []Need
	for _, command := range script.Commands {
		needs = append(needs, inCommand(command)...)
	}
	if len(script.Opaque) > 0 || writesAndRuns(script) {
		needs = append(needs, inText(call.Command)...)
	}
	// With other variables, vx may find another task of the same name.
	if len(needs) > mostLandings || slices.ContainsFunc(script.Assigns, func(a shell.Assign) bool { return shell.Among(a.Name, "HOME XDG_STATE_HOME CDPATH") }) {
		return unsure(needs)
	}
	return needs
}

// worthReading is false only for a line that can spell neither program nor any of their verbs.
func worthReading(line string) bool {
	if strings.Contains(line, "$'") {
		return true
	}
	for _, quoting := range [...]string{"\\\n", `'`, `"`, `\`} {
		line = strings.ReplaceAll(line, quoting, "")
	}
	for _, clue := range [...]string{"vx", "VX", "Vx", "vX", "gh ", "land", "ship", "strike", "yolo", "erge", "enqueue"} {
		if strings.Contains(line, clue) {
			return true
		}
	}
	return false
}

func mergingTool(name string) bool {
	name = strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
	return strings.Contains(name, "mergepullrequest") || strings.HasSuffix(name, "mergepr") || strings.HasSuffix(name, "pullrequestmerge")
}

func inCommand(c *shell.Command) []Need {
	name := programName(c.Words[0])
	switch {
	case name == "vx":
		return vx(c.Args(), c.Dir)
	case name == "gh":
		return gh(c.Args())
	case name == "": // it may be either, if what follows reads like theirs
		needs := vx(c.Args(), shell.Word{Kind: shell.Dynamic})
		if !strings.Contains(c.Words[0].Source, "$'") { // "$EDITOR" "$file" is innocent; a name in escapes is not
			needs = slices.DeleteFunc(needs, func(n Need) bool { return n.What == Unknown })
		}
		if len(c.Args()) > 0 && c.Args()[0].Kind == shell.Literal {
			needs = append(needs, gh(c.Args())...)
		}
		return needs
	case shell.Among(name, "curl wget http https xh"):
		return request(c.Args())
	case runsText(name, c.Args()):
		line := c.String()
		if c.Stdin != nil {
			line += "\n" + c.Stdin.Text
		}
		return inText(line)
	case c.Wraps || shell.Among(name, onlyMentions):
		return nil
	}
	return inWords(c.Args()) // a wrapper that the parser does not know, such as direnv exec or go run
}

// onlyMentions are programs whose operands are never a command.
const onlyMentions = "echo printf grep egrep fgrep rg ag git man which type command whereis ls cat head tail wc " +
	"touch mkdir rm cp mv test [ for find fd"

// runsText reports whether a program takes code in a string or on its input.
func runsText(name string, args []shell.Word) bool {
	if name == "git" {
		git := shell.Git(args)
		return slices.ContainsFunc(git.Values("-c"), func(w shell.Word) bool { return strings.HasPrefix(w.Prefix, "alias.") }) ||
			len(git.Operands) > 0 && shell.Among(git.Operands[0].Text, "rebase bisect submodule config")
	}
	return shell.Among(strings.TrimRight(name, "0123456789."),
		"python node bun deno perl ruby php lua awk gawk expect osascript fish csh tcsh nu pwsh powershell cmd "+
			"tmux screen script ssh su runuser at batch parallel flock entr nix-shell npx npm alias")
}

// writesAndRuns reports whether a line may write a script and then run it.
func writesAndRuns(script *shell.Script) bool {
	written := map[string]bool{}
	for _, redirect := range script.Redirects {
		if redirect.Access == shell.WriteFile {
			written[path.Base(redirect.Target.Text)] = true
		}
	}
	return slices.ContainsFunc(script.Commands, func(c *shell.Command) bool {
		run := c.Words[:1]
		if shell.Among(c.Name(), "sh bash zsh dash source .") {
			run = c.Args()
		}
		return slices.ContainsFunc(run, func(w shell.Word) bool { return written[path.Base(w.Text)] })
	})
}

// inText looks for the commands in text that is not known to be bash, taking punctuation for spaces.
func inText(s string) []Need {
	s = strings.NewReplacer(`\n`, " ", `\t`, " ").Replace(s)
	var words []shell.Word
	for field := range strings.FieldsFuncSeq(s, func(r rune) bool { return r <= ' ' || strings.ContainsRune("'\"`\\,;|&()[]{}<>!=", r) }) {
		words = append(words, shell.Lit(field))
	}
	return append(inWords(words), request(words)...)
}

// inWords looks for the commands anywhere among words.
func inWords(words []shell.Word) []Need {
	const reach = 24 // keeps a line of nothing but "vx" linear
	var needs []Need
	for i, word := range words {
		if i+1 == len(words) || words[i+1].Kind != shell.Literal { // in install vx "$dir", vx is a file
			continue
		}
		// What follows may belong to another command, so a request for help there proves nothing.
		rest := func() []shell.Word {
			return slices.DeleteFunc(slices.Clone(words[i+1:min(len(words), i+reach)]), func(w shell.Word) bool { return shell.Among(w.Text, "-h -help --help") })
		}
		switch programName(word) {
		case "vx":
			needs = append(needs, vx(rest(), shell.Word{Kind: shell.Dynamic})...)
		case "gh":
			needs = append(needs, gh(rest())...)
		}
	}
	return needs
}

// programName is "" if it is only known at run time. macOS and Windows ignore letter case.
func programName(word shell.Word) string {
	name := strings.ToLower(word.Text[strings.LastIndexAny(word.Text, `/\`)+1:])
	name = strings.TrimSuffix(strings.TrimSuffix(name, `"`), ".exe")
	if word.Kind != shell.Literal && name != "vx" && name != "gh" {
		return ""
	}
	return name
}

func unsure(needs []Need) []Need {
	for i := range needs {
		needs[i].Landing = nil
	}
	return needs
}
