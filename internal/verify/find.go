// Package verify finds a project's checks and runs them. Start at [Find] and [Run].
package verify

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tidwall/gjson"

	"marchas/internal/config"
	"marchas/internal/sys/text"
)

// manifestLimit bounds a file that is read for its commands.
const manifestLimit = 4 << 20

// Files returns the text of a file at a project's root, and whether it exists.
// It may read a folder or a commit.
type Files func(name string) (content string, ok bool)

// Folder reads the files of a project on disk.
func Folder(root string) Files {
	return func(name string) (string, bool) {
		content, err := text.ReadFile(filepath.Join(root, name), manifestLimit)
		return content, err == nil
	}
}

func (f Files) has(name string) bool {
	_, ok := f(name)
	return ok
}

// Find returns the command lines that verify a project: those configured, else
// the lint, type-check, build and test commands that its manifests imply.
// A list that is configured as empty means that there are none.
func Find(configured config.Verify, files Files) []string {
	switch {
	case configured.Commands != nil:
		return nonBlank(configured.Commands)
	case configured.Lint != nil || configured.Test != nil:
		return nonBlank(slices.Concat(configured.Lint, configured.Test))
	}
	made := makeChecks(files)
	var commands []string
	for role := range roles {
		commands = append(commands, scriptChecks(files)[role]...)
		commands = append(commands, made[role]...)
		if made[role] == nil { // a target is the project's own way to run its toolchain
			commands = slices.Concat(commands, goChecks(files)[role], cargoChecks(files)[role], pythonChecks(files)[role])
		}
	}
	return commands
}

// LintAndTest returns the two steps of a ship: each as configured, else go's
// and npm's own commands. A step with nothing to run is empty.
func LintAndTest(configured config.Verify, files Files) (lint, test []string) {
	step := func(given []string, goCommand, npmCommand string) (commands []string) {
		if given != nil {
			return nonBlank(given)
		}
		if files.has("go.mod") {
			commands = append(commands, goCommand)
		}
		if files.has("package.json") {
			commands = append(commands, npmCommand)
		}
		return commands
	}
	return step(configured.Lint, "go vet ./...", "npm run lint --if-present"),
		step(configured.Test, "go test ./...", "npm run test --if-present")
}

func nonBlank(commands []string) []string {
	return slices.DeleteFunc(slices.Clone(commands), func(c string) bool { return strings.TrimSpace(c) == "" })
}

// The roles of a check, in the order they run: the quick ones first.
const (
	lintRole = iota
	typeRole
	buildRole
	testRole
	roles
)

type checks [roles][]string

// roleNames are the usual names of a script or target for each role. The first one found is taken.
func roleNames() checks {
	return checks{
		lintRole:  {"lint"},
		typeRole:  {"typecheck", "type-check", "check-types", "check:types", "tsc"},
		buildRole: {"build"},
		testRole:  {"test", "tests", "check"},
	}
}

func named(exists func(name string) bool, command string) (found checks) {
	for role, names := range roleNames() {
		if i := slices.IndexFunc(names, exists); i >= 0 {
			found[role] = []string{command + " " + names[i]}
		}
	}
	return found
}

func scripts(files Files) map[string]gjson.Result {
	manifest, _ := files("package.json")
	return gjson.Get(manifest, "scripts").Map()
}

func scriptChecks(files Files) checks {
	manager := "npm"
	switch {
	case files.has("pnpm-lock.yaml"):
		manager = "pnpm"
	case files.has("yarn.lock"):
		manager = "yarn"
	case files.has("bun.lock"), files.has("bun.lockb"):
		manager = "bun"
	}
	defined := scripts(files)
	return named(func(name string) bool {
		script := defined[name].Str
		return script != "" && !strings.Contains(script, "no test specified") // what npm init writes
	}, manager+" run")
}

func makefile(files Files) string {
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if content, ok := files(name); ok {
			return content
		}
	}
	return ""
}

func makeChecks(files Files) checks {
	var targets []string
	for line := range strings.Lines(makefile(files)) {
		names, rest, isRule := strings.Cut(line, ":")
		if isRule && line[0] != '\t' && !strings.ContainsAny(names, "#=") && !strings.HasPrefix(strings.TrimPrefix(rest, ":"), "=") {
			targets = append(targets, strings.Fields(names)...)
		}
	}
	return named(func(name string) bool { return slices.Contains(targets, name) }, "make")
}

func goChecks(files Files) checks {
	if !files.has("go.mod") {
		return checks{}
	}
	// Without -o, a module with one main package gets a binary in its tree.
	return checks{lintRole: {"go vet ./..."}, buildRole: {"go build -o /dev/null ./..."}, testRole: {"go test ./..."}}
}

func cargoChecks(files Files) checks {
	if !files.has("Cargo.toml") {
		return checks{}
	}
	found := checks{buildRole: {"cargo build"}, testRole: {"cargo test"}}
	if files.has("clippy.toml") || files.has(".clippy.toml") {
		found[lintRole] = []string{"cargo clippy"}
	}
	return found
}

// pythonTools returns the [tool] tables of pyproject.toml. A broken file has none.
func pythonTools(files Files) map[string]any {
	var project struct{ Tool map[string]any }
	source, _ := files("pyproject.toml")
	_, _ = toml.Decode(source, &project)
	return project.Tool
}

func pythonChecks(files Files) checks {
	if !files.has("pyproject.toml") {
		return checks{}
	}
	var prefix string
	switch {
	case files.has("uv.lock"):
		prefix = "uv run "
	case files.has("poetry.lock"):
		prefix = "poetry run "
	}
	tools, found := pythonTools(files), checks{testRole: {prefix + "pytest"}}
	if tools["ruff"] != nil || files.has("ruff.toml") {
		found[lintRole] = []string{prefix + "ruff check ."}
	}
	switch {
	case tools["mypy"] != nil || files.has("mypy.ini"):
		found[typeRole] = []string{prefix + "mypy ."}
	case tools["pyright"] != nil:
		found[typeRole] = []string{prefix + "pyright"}
	}
	return found
}
