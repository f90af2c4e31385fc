package cli

import (
	"flag"
	"fmt"
	"slices"
	"strings"

	"marchas/internal/sys/text"
)

// The scripts know nothing of the commands: at each Tab they ask `PROGRAM __complete WORD...`,
// so they never go stale. With no candidate, the shell completes file names.
const (
	bashScript = `# bash completion for PROGRAM
FUNCTION() {
	local line
	COMPREPLY=()
	while IFS= read -r line; do
		printf -v line %q "${line%%$'\t'*}"
		COMPREPLY+=("$line")
	done < <(PROGRAM __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F FUNCTION PROGRAM
`
	zshScript = `#compdef PROGRAM
_PROGRAM() {
	local -a lines
	lines=(${(f)"$(PROGRAM __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
	(($#lines)) || { _files; return }
	lines=("${(@)${(@)lines//:/\\:}/$'\t'/:}")
	_describe PROGRAM lines
}
if [[ $funcstack[1] == _PROGRAM ]]; then
	_PROGRAM "$@"
else
	compdef _PROGRAM PROGRAM
fi
`
	fishScript = `# fish completion for PROGRAM
function FUNCTION
	set -l words (commandline -opc)
	set -l current (commandline -ct)
	set -l lines (PROGRAM __complete $words[2..] "$current" 2>/dev/null)
	if set -q lines[1]
		printf '%s\n' $lines
	else
		__fish_complete_path "$current"
	end
end
complete -c PROGRAM -f -a '(FUNCTION)'
`
)

// Shells lists the shells that CompletionScript knows.
func Shells() []string { return []string{"bash", "zsh", "fish"} }

// CompletionScript returns the script that teaches a shell to complete a program, or "" for an
// unknown shell.
func CompletionScript(shell, program string) string {
	script := map[string]string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[shell]
	function := "_complete_" + strings.ReplaceAll(program, "-", "_")
	return strings.NewReplacer("FUNCTION", function, "PROGRAM", program).Replace(script)
}

func completionCommand(program string) Command {
	run := func(env *Env) error {
		if err := env.Operands(1, 1); err != nil {
			return err
		}
		script := CompletionScript(env.Args[0], program)
		if script == "" {
			return Usagef("there is no completion for %q", env.Args[0])
		}
		env.Printf("%s", script)
		return nil
	}
	return Command{
		Name:    "completion",
		Args:    "bash|zsh|fish",
		Summary: "print a shell's completion script",
		Example: fmt.Sprintf("eval \"$(%s completion zsh)\"\n%[1]s completion fish | source", program),
		Setup:   func(*flag.FlagSet) Runner { return run },
		Complete: func(operands []string) []string {
			if len(operands) > 0 {
				return nil
			}
			return Shells()
		},
	}
}

type candidate struct{ word, meaning string }

// complete prints what the last of words may become: a line each, with any meaning after a tab.
func (p Program) complete(env *Env, words []string) {
	if len(words) == 0 {
		words = []string{""}
	}
	before, current := words[:len(words)-1], words[len(words)-1]
	// bash makes three words of --flag=value, and replaces only the last.
	if current == "=" {
		current = ""
	} else if len(before) > 0 && before[len(before)-1] == "=" {
		before = before[:len(before)-1]
	}
	for _, c := range p.candidates(before, current) {
		if strings.HasPrefix(c.word, current) && c.word == text.Line(c.word) {
			env.Printf("%s\n", strings.TrimSpace(c.word+"\t"+c.meaning))
		}
	}
}

func (p Program) candidates(before []string, current string) []candidate {
	wantsCommand := len(before) == 0 || (len(before) == 1 && isHelp(before[0]))
	if !wantsCommand {
		at := slices.IndexFunc(p.Commands, func(c Command) bool { return c.Name == before[0] })
		if at < 0 {
			return nil
		}
		return p.Commands[at].candidates(before[1:], current)
	}
	if strings.HasPrefix(current, "-") {
		return []candidate{{"--help", "list the commands"}, {"--version", "print the version"}}
	}
	var found []candidate
	for _, c := range p.Commands {
		if !c.Hidden {
			found = append(found, candidate{c.Name, c.Summary})
		}
	}
	return found
}

func (c Command) candidates(before []string, current string) []candidate {
	flags := c.flagSet()
	c.Setup(flags)
	operands, err := c.parse(flags, before)
	var found []candidate
	switch name, _, joined := strings.Cut(current, "="); {
	case err != nil: // the word is a flag's value, or the line is wrong already
		for _, value := range c.valuesOf(before[len(before)-1]) {
			found = append(found, candidate{word: value})
		}
	case joined:
		for _, value := range c.valuesOf(name) {
			found = append(found, candidate{word: name + "=" + value})
		}
	case strings.HasPrefix(current, "-"):
		flags.VisitAll(func(f *flag.Flag) {
			_, usage := flag.UnquoteUsage(f)
			found = append(found, candidate{Spelling(f), usage})
		})
		found = append(found, candidate{"--help", "explain the command"})
	case c.Complete != nil:
		for _, word := range c.Complete(operands) {
			found = append(found, candidate{word: word})
		}
	}
	return found
}

// valuesOf lists the candidates for the value of a flag, which is given as typed.
func (c Command) valuesOf(typed string) []string {
	if !strings.HasPrefix(typed, "-") {
		return nil
	}
	return c.FlagValues[strings.TrimLeft(typed, "-")]
}
