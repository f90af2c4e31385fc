// Package cli runs a program from a table of commands, and gives all three binaries one voice.
//
// Results go to stdout. Progress, warnings and errors go to stderr, after the program's name,
// in lower case and with no final period. A refusal is followed by a hint at the next step.
package cli

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"marchas/internal/sys/console"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/text"
	"marchas/internal/sys/version"
)

// Exit statuses. Claude Code reads 2 as "block", so nothing here exits with it.
const (
	ExitOK      = 0
	ExitFailure = 1
)

// Program is one binary.
type Program struct {
	Name     string
	Summary  string
	Details  string // optional paragraphs for --help
	Example  string
	Commands []Command
	// Advise, if set, returns a hint for a word that is no command but has a plain intent, or "".
	Advise func(word string) string
	// Bare runs when there are no arguments. If it is nil, the help is printed.
	Bare Runner
}

// Command is one subcommand.
type Command struct {
	Name    string
	Args    string // the synopsis after the name, such as "ID [--discard]"
	Summary string // one line, lower case
	Details string // optional paragraphs for --help
	Example string // one or more whole command lines
	Hidden  bool   // left out of the help and of completion
	// FlagsFirst stops reading flags at the first operand, for commands whose operands are free text.
	FlagsFirst bool
	// OwnsFlags makes every argument an operand, for a command that hands options on to another program.
	OwnsFlags bool
	// Setup declares the flags and returns what to run once they are parsed.
	Setup func(flags *flag.FlagSet) Runner
	// Complete, if set, lists the candidates for the operand that follows those given.
	Complete func(operands []string) []string
	// FlagValues lists, by a flag's name, the candidates for its value.
	FlagValues map[string][]string
}

// Runner does a command's work.
type Runner func(env *Env) error

// Main runs the program on the process's own arguments and streams, and returns the exit status.
func (p Program) Main() int { return p.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr) }

// Run runs the program and returns the exit status. A panic is reported as a failure.
func (p Program) Run(args []string, stdin io.Reader, stdout, stderr io.Writer) (status int) {
	env := &Env{Console: console.Console{Program: p.Name, Stdout: stdout, Stderr: stderr}, Stdin: stdin}
	defer func() {
		if cause := recover(); cause != nil {
			status = env.report(fmt.Errorf("internal fault: %v", cause))
		}
	}()
	return env.report(p.dispatch(env, args))
}

func (p Program) dispatch(env *Env, args []string) error {
	if len(args) == 0 && p.Bare != nil {
		return p.Bare(env)
	}
	p.Commands = append(slices.Clip(p.Commands), completionCommand(p.Name))
	if len(args) > 0 && args[0] == "__complete" {
		p.complete(env, args[1:])
		return nil
	}
	if len(args) == 0 || (len(args) == 1 && isHelp(args[0])) {
		env.Printf("%s", p.help())
		return nil
	}
	if isHelp(args[0]) {
		args = []string{args[1], "--help"}
	}
	if args[0] == "--version" || args[0] == "version" {
		env.Printf("%s %s\n", p.Name, version.Number)
		return nil
	}
	at := slices.IndexFunc(p.Commands, func(c Command) bool { return c.Name == args[0] })
	if at < 0 {
		return hint.Add(fmt.Errorf("unknown command %q", args[0]), "%s", p.advice(args[0]))
	}
	return p.Commands[at].run(env, args[1:])
}

func (p Program) advice(unknown string) string {
	if p.Advise != nil {
		if advice := p.Advise(strings.ToLower(unknown)); advice != "" {
			return advice
		}
	}
	return fmt.Sprintf("the nearest is %q; %s --help lists them all", text.Nearest(unknown, p.names()), p.Name)
}

func (p Program) names() []string {
	var names []string
	for _, c := range p.Commands {
		if !c.Hidden {
			names = append(names, c.Name)
		}
	}
	return names
}

func isHelp(word string) bool { return word == "help" || word == "--help" || word == "-h" }

func (c Command) flagSet() *flag.FlagSet {
	flags := flag.NewFlagSet(c.Name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

func (c Command) run(env *Env, args []string) error {
	flags := c.flagSet()
	run := c.Setup(flags)
	operands, err := c.parse(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		env.Printf("%s", c.help(env.Program, flags))
		return nil
	}
	if err == nil {
		env.Args = operands
		err = run(env)
	}
	if _, ok := errors.AsType[usageError](err); ok {
		return hint.Add(err, "usage: %s", c.synopsis(env.Program))
	}
	return err
}

// flagWording puts the flag package's complaints in the terms of our help.
var flagWording = strings.NewReplacer(
	"flag provided but not defined: -", "unknown flag --",
	"for flag -timeout: parse error", "for --timeout: write a number with its unit, such as 90s, 30m or 2h",
)

// parse lets flags follow operands, which the flag package alone does not.
func (c Command) parse(flags *flag.FlagSet, args []string) ([]string, error) {
	wantsHelp := len(args) == 1 && (args[0] == "--help" || args[0] == "-h")
	if c.OwnsFlags && !wantsHelp {
		return args, nil
	}
	var operands []string
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, Usagef("%s", flagWording.Replace(err.Error()))
		}
		rest := flags.Args()
		read := len(args) - len(rest)
		flagsEnded := read > 0 && args[read-1] == "--"
		if len(rest) == 0 || c.FlagsFirst || flagsEnded {
			return append(operands, rest...), nil
		}
		operands, args = append(operands, rest[0]), rest[1:]
	}
}
