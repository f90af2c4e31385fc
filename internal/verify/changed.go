package verify

import (
	"path"
	"reflect"
	"slices"
	"strings"

	"marchas/internal/config"
	"marchas/internal/shell"
)

// Changed names what differs, between two states of a project, in the
// definition of these commands: their configuration, the scripts and Makefile
// that they run, and the test runner's settings.
func Changed(commands []string, before, after Files) []string {
	var changed []string
	differs := func(name string, read func(Files) any) {
		if !slices.Contains(changed, name) && !reflect.DeepEqual(read(before), read(after)) {
			changed = append(changed, name)
		}
	}
	differs("[verify] in "+config.ProjectFile, func(f Files) any {
		source, _ := f(config.ProjectFile)
		project, _ := config.ParseProject(config.ProjectFile, []byte(source))
		return project.Verify
	})

	// A package script is a command line too, and joins the queue once.
	queue, followed := slices.Clone(commands), map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, words := range simpleCommands(queue[0]) {
			switch program := path.Base(words[0]); {
			case program == "make":
				differs("the Makefile", func(f Files) any { return makefile(f) })
			case slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"}, program):
				for _, word := range words[1:] {
					for _, name := range []string{"pre" + word, word, "post" + word} {
						differs("the script "+name+" in package.json", func(f Files) any { return scripts(f)[name].Str })
						if !followed[name] {
							followed[name], queue = true, append(queue, scripts(before)[name].Str)
						}
					}
				}
			case slices.Contains(words, "pytest"):
				differs("pytest's settings", func(f Files) any {
					ini, _ := f("pytest.ini")
					return []any{ini, pythonTools(f)["pytest"]}
				})
			}
			if script := scriptOf(words); script != "" && before.has(script) {
				differs(script, func(f Files) any {
					content, _ := f(script)
					return content
				})
			}
		}
	}
	return changed
}

// simpleCommands returns the known words of each command that a line runs.
func simpleCommands(line string) [][]string {
	script, err := shell.Parse(line)
	if err != nil { // the shell will refuse it too, which is red
		return nil
	}
	var commands [][]string
	for _, command := range script.Commands {
		var words []string
		for _, word := range command.Words {
			if word.Kind == shell.Literal && word.Text != "" {
				words = append(words, word.Text)
			}
		}
		if command.Name() != "" && len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

// scriptOf returns the project's file that a command runs as a check, or "".
// The operand of node or python may be the product or its tests, which are meant to change.
func scriptOf(words []string) string {
	operand := ""
	if i := slices.IndexFunc(words[1:], func(word string) bool { return word[0] != '-' }); i >= 0 {
		operand = path.Clean(words[1+i])
	}
	switch path.Base(words[0]) {
	case "sh", "bash", "dash", "zsh":
		return operand
	case "node", "python", "python3", "ruby", "perl":
		if name := path.Base(operand); strings.HasPrefix(name, "verify") || strings.HasPrefix(name, "check") || strings.HasPrefix(name, "lint") {
			return operand
		}
		return ""
	}
	if strings.Contains(words[0], "/") && !path.IsAbs(words[0]) {
		return path.Clean(words[0])
	}
	return ""
}
