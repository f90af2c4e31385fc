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
	"marchas/internal/shell/program"
)

// What a call may need a yes for. Each completes "This ...".
const (
	Lands        = "lands a task (vx land)"
	Ships        = "pushes a task and opens a pull request (vx ship)"
	Fixes        = "has a fixer change a task, and pushes that to its pull request (vx fix)"
	Runs         = "starts an autonomous run (vx camp --auto)"
	RunsAndShips = "starts an autonomous run, then pushes its work and opens a pull request (vx camp --auto --ship)"
	Merges       = "merges a pull request"
	Discards     = "discards a task's work (vx strike --discard)"
	Yolo         = "lets agents land without asking (vx yolo on)"
	Unknown      = "runs a vx command that is only known at run time"
	TooLong      = "is too long to be checked for vx land and vx ship"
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
	movesState := slices.ContainsFunc(script.Assigns, func(a shell.Assign) bool { return shell.Among(a.Name, "HOME XDG_STATE_HOME CDPATH") })
	if movesState || len(needs) > mostLandings {
		return unsure(needs)
	}
	return needs
}

// names are parts of the two programs' names and of their verbs.
var names = [...]string{"vx", "VX", "Vx", "vX", "gh ", "land", "ship", "fix", "strike", "yolo", "erge", "enqueue"}

// Clues lists texts of which a shell line holds at least one if it needs a yes. Quoting can hide a name, so it is a clue too.
func Clues() []string { return append([]string{`\`, `"`, `'`}, names[:]...) }

// worthReading is false only for a line that can spell neither program nor any of their verbs.
func worthReading(line string) bool {
	if strings.Contains(line, "$'") {
		return true
	}
	for _, quoting := range [...]string{"\\\n", `'`, `"`, `\`} {
		line = strings.ReplaceAll(line, quoting, "")
	}
	return slices.ContainsFunc(names[:], func(name string) bool { return strings.Contains(line, name) })
}

func mergingTool(name string) bool {
	name = strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(name))
	return strings.Contains(name, "mergepullrequest") || strings.HasSuffix(name, "mergepr") || strings.HasSuffix(name, "pullrequestmerge")
}

func inCommand(c *shell.Command) []Need {
	name := program.Name(c.Words[0])
	switch {
	case name == "vx" && c.Reach == shell.Direct:
		return vx(c.Args(), c.Dir)
	case name == "vx": // a launcher may change the folder or the variables, and so the task
		return unsure(vx(c.Args(), c.Dir))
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
	case shell.Among(name, program.WebClients):
		return request(program.Web(name, c.Args()), c.Args())
	}
	if code := c.Code(); code != "" {
		return inText(code)
	}
	return inGuesses(c.MayRun())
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

// inText looks for the commands in text that is not known to be bash.
func inText(text string) []Need {
	words := shell.Fields(text)
	// Any word may be the method or the address of a request that the code sends.
	return append(inGuesses(shell.Tails(words)), request(program.Request{Methods: words, Addresses: words}, words)...)
}

func inGuesses(guesses []shell.Guess) []Need {
	var needs []Need
	for _, guess := range guesses {
		name, args := program.Name(guess.Words[0]), guess.Words[1:]
		// In install vx "$dir", vx is a file.
		if !shell.Among(name, "vx gh") || len(args) == 0 || args[0].Kind != shell.Literal {
			continue
		}
		// What follows may belong to another command, so a request for help there proves nothing.
		args = slices.DeleteFunc(slices.Clone(args), asksForHelp)
		if name == "vx" {
			needs = append(needs, vx(args, shell.Word{Kind: shell.Dynamic})...)
		} else {
			needs = append(needs, gh(args)...)
		}
	}
	return needs
}

func unsure(needs []Need) []Need {
	for i := range needs {
		needs[i].Landing = nil
	}
	return needs
}
