package verify

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
)

// step is one program that a check starts, with the words that are known before it runs.
type step struct {
	place
	words []string
}

func (s step) program() string { return path.Base(s.words[0]) }

// maxSteps bounds what is followed from one check.
const maxSteps = 5000

// follow returns what a command line runs, and through it the package scripts,
// recipes and shell scripts of the project.
func follow(start place, line string) []step {
	steps, followed := stepsOf(start, line), map[string]bool{}
	for i := 0; i < len(steps) && i < maxSteps; i++ {
		for _, next := range steps[i].leadsTo() {
			if key := next.dir + "\x00" + next.line; !followed[key] {
				followed[key], steps = true, append(steps, stepsOf(next.place, next.line)...)
			}
		}
	}
	return steps
}

// stepsOf returns the commands of one line, those behind wrappers included.
func stepsOf(start place, line string) (steps []step) {
	parsed, err := shell.Parse(line)
	if err != nil { // the shell will refuse it too, which is red
		return nil
	}
	for _, command := range parsed.Commands {
		s := step{place: start}
		if dir := command.Dir; dir.Kind == shell.Literal && !path.IsAbs(dir.Text) {
			s.place = start.in(dir.Text)
		}
		for _, word := range command.Words {
			if word.Kind == shell.Literal && word.Text != "" {
				s.words = append(s.words, word.Text)
			}
		}
		if command.Name() != "" && len(s.words) > 0 {
			steps = append(steps, s)
		}
	}
	return steps
}

// source is a command line or a script, with the folder in which it runs.
type source struct {
	place
	line string
}

func (s step) leadsTo() (next []source) {
	for _, used := range s.scripts() {
		next = append(next, source{used.place, script(used.place, used.line)})
	}
	if p, found := s.recipes(); found != nil {
		for _, target := range s.words[1:] {
			if r := found[target]; r != nil {
				for _, line := range append(r.lines, s.program()+" "+strings.Join(r.needs, " ")) {
					next = append(next, source{p, line})
				}
			}
		}
	}
	if file := s.scriptFile(); file != "" && (path.Ext(file) == "" || strings.HasSuffix(file, "sh")) {
		next = append(next, source{s.place, s.text(file)})
	}
	return next
}

func (s step) runsScripts() bool {
	return slices.Contains(packageManagers(), s.program()) || shell.Among(s.program(), "run-s run-p npm-run-all turbo lerna nx")
}

// scripts returns the names of the package scripts that a step may run, each with its package.
func (s step) scripts() (used []source) {
	if !s.runsScripts() {
		return nil
	}
	packages := []place{s.place}
	isRecursive := func(word string) bool {
		name, _, _ := strings.Cut(word, "=")
		return shell.Among(name, "-r --recursive --workspaces -ws --workspace -w --filter -F workspace workspaces turbo lerna nx")
	}
	if slices.ContainsFunc(s.words, isRecursive) {
		packages = append(packages, members(s.place)...)
	}
	for _, p := range packages {
		for _, word := range s.words[1:] {
			used = append(used, source{p, "pre" + word}, source{p, word}, source{p, "post" + word})
		}
	}
	return used
}

// recipes returns the targets of the Makefile or justfile that a step reads, and its folder.
func (s step) recipes() (place, recipes) {
	switch s.program() {
	case "make", "gmake":
		p := s.place
		if i := slices.Index(s.words, "-C"); i >= 0 && i+1 < len(s.words) {
			p = p.in(s.words[i+1])
		}
		return p, makefile(p)
	case "just":
		return s.place, justfile(s.place)
	}
	return s.place, nil
}

// scriptFile returns the project's file that a step runs as a check, or "".
// The operand of node or python may be the product or its tests, which are meant to change.
func (s step) scriptFile() string {
	operand := ""
	if i := slices.IndexFunc(s.words[1:], func(word string) bool { return word[0] != '-' }); i >= 0 {
		operand = path.Clean(s.words[1+i])
	}
	switch s.program() {
	case "sh", "bash", "dash", "zsh":
		return operand
	case "node", "python", "python3", "ruby", "perl":
		isCheck := func(prefix string) bool { return strings.HasPrefix(path.Base(operand), prefix) }
		if slices.ContainsFunc([]string{"verify", "check", "lint"}, isCheck) {
			return operand
		}
		return ""
	}
	if strings.Contains(s.words[0], "/") && !path.IsAbs(s.words[0]) {
		return path.Clean(s.words[0])
	}
	return ""
}

func (s step) usesNode() bool {
	return s.runsScripts() || shell.Among(s.program(), "node npx") || strings.Contains(s.words[0], "node_modules")
}

// tool names the checker that a step starts, as in "go test" or "pytest".
func (s step) tool() string {
	program, args := s.program(), s.words[1:]
	switch {
	case strings.HasPrefix(program, "python") && len(args) > 1 && args[0] == "-m":
		return args[1]
	case program == "node" && slices.Contains(args, "--test"):
		return "node --test"
	case shell.Among(program, "go cargo bun golangci-lint") && len(args) > 0:
		return program + " " + args[0]
	}
	return program
}

func (s step) runsTests() bool {
	runners := []string{"go test", "gotestsum", "pytest", "unittest", "cargo test", "cargo nextest", "jest", "vitest", "node --test", "bun test", "mocha", "ava", "tap"}
	isTask := s.runsScripts() || shell.Among(s.program(), "make just")
	return slices.Contains(runners, s.tool()) || (isTask && slices.Contains(s.words[1:], "test"))
}
