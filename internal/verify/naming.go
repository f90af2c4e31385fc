package verify

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"marchas/internal/shell"
	"marchas/internal/sys/proc"
)

// The report files that runners are asked to write, in a scratch folder.
const (
	junitFile = "junit.xml"
	jestFile  = "jest.json"
)

// namingOptions make a tool name every test or finding, and go on after a failure.
func namingOptions(tool, reports string) []string {
	switch tool {
	case "go test":
		return []string{"-json"}
	case "cargo test":
		return []string{"--no-fail-fast"}
	case "pytest": // the environment's own does not hold against an -x on the line
		return []string{"--maxfail=0"}
	case "unittest":
		return []string{"--verbose"}
	case "jest":
		return []string{"--json", "--outputFile=" + filepath.Join(reports, jestFile)}
	case "vitest":
		return []string{"--reporter=default", "--reporter=json", "--outputFile.json=" + filepath.Join(reports, jestFile)}
	case "golangci-lint run":
		return []string{"--max-issues-per-linter=0", "--max-same-issues=0"}
	case "biome":
		return []string{"--max-diagnostics=none"}
	}
	return nil
}

// withNaming adds the naming options to a line that ends in a tool, or in a
// package script that does. Any other line is returned as it is.
func withNaming(root place, line, reports string) string {
	last, ok := lastStep(root, line)
	if !ok {
		return line
	}
	if whole, isRecursive := inEveryPackage(line, last); isRecursive {
		return whole
	}
	separator := ""
	if name := last.soleScript(); name != "" {
		if last.program() == "npm" {
			separator = " --"
		}
		if last, ok = lastStep(last.place, script(last.place, name)); !ok || slices.Contains(last.words, "--") {
			return line
		}
	}
	options := namingOptions(last.tool(), reports)
	for i, option := range options {
		// The project's own choice of the same option stands.
		name, _, _ := strings.Cut(strings.TrimSuffix(option, ".json="+filepath.Join(reports, jestFile)), "=")
		if slices.ContainsFunc(last.words, func(word string) bool { return strings.HasPrefix(word, name) }) {
			return line
		}
		options[i] = shell.Quote(option)
	}
	if options == nil {
		return line
	}
	added := separator + " " + strings.Join(options, " ")
	for _, rest := range []string{"--", "-args"} { // what follows these is for the test program
		if i := strings.LastIndex(line, " "+rest+" "); i >= 0 && slices.Contains(last.words, rest) {
			return line[:i] + added + line[i:]
		}
	}
	return strings.TrimSpace(line) + added
}

// soleScript returns the script of "npm run NAME" or "npm test", or "".
func (s step) soleScript() string {
	switch {
	case !slices.Contains(packageManagers(), s.program()):
	case len(s.words) == 3 && s.words[1] == "run":
		return s.words[2]
	case len(s.words) == 2 && s.words[1] == "test" && s.program() != "bun":
		return "test"
	}
	return ""
}

// lastStep returns the program that would get words added to the end of the line.
func lastStep(start place, line string) (step, bool) {
	parts := chain(line)
	if parts == nil {
		return step{}, false
	}
	own := stepsOf(start, parts[len(parts)-1])
	if len(own) == 0 {
		return step{}, false
	}
	// A wrapper passes its last words on, and sh -c does not.
	outer, inner := own[0].words, own[len(own)-1].words
	if len(inner) > len(outer) || !slices.Equal(outer[len(outer)-len(inner):], inner) {
		return step{}, false
	}
	all := stepsOf(start, line)
	return all[len(all)-1], true
}

// chain returns the plain commands that a line joins with &&, or nil if it is anything more.
func chain(line string) (parts []string) {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(line), "")
	if err != nil || len(file.Stmts) != 1 || len(file.Last) > 0 {
		return nil
	}
	var add func(*syntax.Stmt) bool
	add = func(s *syntax.Stmt) bool {
		if s.Negated || s.Semicolon.IsValid() || len(s.Redirs)+len(s.Comments) > 0 {
			return false
		}
		switch command := s.Cmd.(type) {
		case *syntax.BinaryCmd:
			return command.Op == syntax.AndStmt && add(command.X) && add(command.Y)
		case *syntax.CallExpr:
			parts = append(parts, line[s.Pos().Offset():s.End().Offset()])
			return len(command.Args) > 0
		}
		return false
	}
	if !add(file.Stmts[0]) {
		return nil
	}
	return parts
}

// split cuts "cd a && lint && test" into "cd a && lint" and "cd a && test", so that
// an old failure of one does not hide the other. A line that needs its one shell stays whole.
func split(line string) (lines []string) {
	var moves []string
	parts := chain(line)
	for i, part := range parts {
		switch program := strings.Fields(part)[0]; {
		case program == "cd" && i < len(parts)-1:
			moves = append(moves, part)
		case shell.Among(program, ". source set unset export eval exec exit trap umask ulimit pushd popd alias read shift conda nvm"):
			return []string{line}
		default:
			lines = append(lines, strings.Join(append(slices.Clip(moves), part), " && "))
		}
	}
	if lines == nil {
		return []string{line}
	}
	return lines
}

// namingEnv does what namingOptions does for the tools that read options from
// the environment, which also reaches them behind make.
func namingEnv(ctx context.Context, dir string, steps []step, line, reports string) []string {
	env := []string{
		"PYTEST_ADDOPTS=" + os.Getenv("PYTEST_ADDOPTS") + " -rfE --maxfail=0 --continue-on-collection-errors --junitxml=" + shell.Quote(filepath.Join(reports, junitFile)),
		// With pretty set, mypy breaks a message at a place that depends on its line number.
		"MYPY_FORCE_TERMINAL_WIDTH=2000",
	}
	if path := pathPastFailures(steps, reports); path != "" {
		env = append(env, "PATH="+path)
	}
	isTask := func(s step) bool {
		return s.runsScripts() || s.scriptFile() != "" || shell.Among(s.program(), "make just")
	}
	isGo := func(s step) bool { return s.tool() == "go test" || (isTask(s) && s.has("go.mod", "go.work")) }
	if slices.ContainsFunc(steps, isGo) && !strings.Contains(line, " -json") {
		// Setting the variable hides what go env -w has stored.
		flags, _ := proc.Output(ctx, proc.Call{Program: "go", Args: []string{"env", "GOFLAGS"}, Dir: dir, Limit: time.Minute})
		env = append(env, "GOFLAGS="+strings.TrimSpace(flags.Stdout)+" -test.v=true")
	}
	return env
}
