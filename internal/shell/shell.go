// Package shell says what a bash command line would run, without running it.
// Start at [Parse]; read a command's arguments with a [Grammar].
//
// # Promises
//
// Every command that bash could start is listed, whether or not its branch is
// taken: those in lists, loops, functions, substitutions and here-documents,
// and those behind wrappers such as env, xargs, find -exec and bash -c. Where
// that cannot be told, the place is listed in [Script.Opaque].
//
// What a launcher such as uv run, direnv exec or docker exec starts is listed too,
// as far as the line shows it. For any other program, [Command.MayRun] guesses.
// This is the one account of wrappers: a row in wrapper.go or launcher.go teaches
// every guard.
//
// Time is linear in the length of the line. Nothing is read from the disk or
// the environment.
package shell

import (
	"errors"
	"path"
	"strings"
)

// The limits past which a line is refused.
const (
	MaxLength = 1 << 20
	MaxDepth  = 200
)

// Script is all that a command line would do, each list in source order.
type Script struct {
	// Commands has a wrapper before what it wraps, and a substitution before
	// the command that uses its output.
	Commands []*Command
	// Assigns has every way of setting a variable: x=1, env x=1, export, for,
	// read, printf -v, ${x:=1} and arithmetic.
	Assigns []Assign
	// Redirects has those of compound commands too.
	Redirects []Redirect
	// Functions names the functions defined. Their bodies are in Commands.
	Functions []string
	// Opaque lists the places where code that is not in Commands could run.
	Opaque []Opaque
	// PastesNames is set when file names are pasted into a script, as in
	// find -exec sh -c 'wc {}', which was read as if the names were plain.
	PastesNames bool
}

// Command is one simple command.
type Command struct {
	// Words are the program and its arguments after expansion; never empty.
	Words []Word
	// Own is Words without the commands that a wrapper runs. A launcher keeps them all.
	Own []Word
	// Assigns are the variables set for this command alone.
	Assigns []Assign
	// Source is the text of the simple command that it came from.
	Source string
	// Via is the wrapper or launcher that runs it, or nil.
	Via *Command
	// Reach is the farthest step on the way to it.
	Reach Reach
	// Wraps is set when what it runs follows it in Script.Commands.
	Wraps bool
	// Function is set when it surely calls a function defined on the line.
	Function bool
	// Shadowed is set when the line defines a function of its name.
	Shadowed bool
	// Dir is where the cd commands before it lead, assuming that they succeed:
	// "." or another path, relative to where the line starts or absolute.
	Dir Word
	// Stdin is its here-document or here-string, or nil.
	Stdin *Word
	// Fed is set when a pipe or a redirection gives it input.
	Fed bool
}

// Name returns the program's name without its folder, or "" if it is only
// known at run time.
func (c *Command) Name() string {
	if c.Words[0].Kind != Literal || c.Words[0].Text == "" {
		return ""
	}
	return path.Base(c.Words[0].Text)
}

// Args returns the words after the program.
func (c *Command) Args() []Word { return c.Words[1:] }

// String returns the words, quoted where needed and joined by spaces.
func (c *Command) String() string {
	words := make([]string, len(c.Words))
	for i, word := range c.Words {
		words[i] = word.String()
	}
	return strings.Join(words, " ")
}

// Assign is one setting of a variable.
type Assign struct {
	Name   string
	Value  Word
	Source string
	Reach  Reach
}

// Access is what a redirection does with its target.
type Access int

// The kinds of redirection.
const (
	ReadFile   Access = iota // <
	WriteFile                // > >> >| &> &>> <> and >&FILE
	Descriptor               // 2>&1 <&3 >&-
	Inline                   // << <<- <<<; the target is the text
)

// Redirect is one redirection.
type Redirect struct {
	Access Access
	// Number is the descriptor that it changes, such as "2".
	Number string
	Target Word
	Source string
	// Dir and Reach are as in [Command].
	Dir   Word
	Reach Reach
}

// Opaque is a place where the line could run code that cannot be seen.
type Opaque struct {
	Source string
	// Why completes a sentence whose subject is Source.
	Why   string
	Reach Reach
}

// Parse reads a bash command line. It fails if the line is not valid bash or
// is past [MaxLength] or [MaxDepth].
func Parse(line string) (*Script, error) { return ParseWith(line, nil) }

// ParseWith is [Parse] for a line that starts with the given variables. With
// HOME among them, ~/x and $HOME/x are literal words.
func ParseWith(line string, env map[string]string) (*Script, error) {
	if len(line) > MaxLength {
		return nil, errors.New("the command is longer than 1 MiB")
	}
	file, err := parseTree(line, bash)
	if err != nil {
		return nil, err
	}
	// A loop can set a variable after a use of it, so the tree is walked until
	// what is known of the variables has settled.
	vars := &variables{env: env}
	for {
		w := newWalker(line, vars)
		w.lines(file)
		if w.err != nil {
			return nil, w.err
		}
		if vars.settled() {
			return w.script, nil
		}
	}
}
