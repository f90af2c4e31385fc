package verify

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"marchas/internal/shell"
)

// A runner that stops at a failure hides the later ones, which look new once the first is mended.

// inEveryPackage has a line that ends in pnpm -r, or in a script that is just that, go on after a package fails.
// No other run of pnpm may get --no-bail, by a flag or the environment: it would end a failed script with status 0.
func inEveryPackage(line string, last step) (string, bool) {
	parts := chain(line)
	own := parts[len(parts)-1]
	command := own
	if name := last.soleScript(); name != "" && script(last.place, "pre"+name)+script(last.place, "post"+name) == "" {
		command = strings.TrimSpace(script(last.place, name))
	}
	isRecursive := regexp.MustCompile(`^pnpm (?:run )?(?:-r|--recursive|--filter)[ =]`).MatchString(command)
	if !isRecursive || !strings.HasPrefix(own, "pnpm ") || len(chain(command)) != 1 {
		return line, false
	}
	return line[:strings.LastIndex(line, own)] + "pnpm --no-bail" + strings.TrimPrefix(command, "pnpm"), true
}

// pathPastFailures returns a PATH on which cargo test and pytest -x go on after a failure, or "" if
// no step needs that. No option reaches them behind make or just, and no variable has the effect.
// It writes a script for each into dir, which starts the real program with the option.
func pathPastFailures(steps []step, dir string) (path string) {
	for _, s := range steps {
		var addOption string
		switch {
		case s.tool() == "cargo test" && !slices.Contains(s.words, "--no-fail-fast"):
			addOption = `case " $* " in *" --no-fail-fast "*) ;; " test "*) shift; set -- test --no-fail-fast "$@" ;; esac`
		case s.program() == "pytest" && slices.ContainsFunc(s.words, regexp.MustCompile(`^(-[a-z]*x[a-z]*$|--exitfirst|--maxfail)`).MatchString):
			addOption = `set -- "$@" --maxfail=0`
		default:
			continue
		}
		program, err := exec.LookPath(s.program())
		if err != nil {
			continue
		}
		script := "#!/bin/sh\n" + addOption + "\nexec " + shell.Quote(program) + ` "$@"` + "\n"
		if os.WriteFile(filepath.Join(dir, s.program()), []byte(script), 0o700) == nil { //nolint:gosec // it is a program
			path = dir + string(filepath.ListSeparator) + os.Getenv("PATH")
		}
	}
	return path
}
