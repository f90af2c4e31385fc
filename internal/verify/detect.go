package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/mod/modfile"
)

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
		typeRole:  {"typecheck", "type-check", "check-types", "check:types", "test:types", "typing", "tsc", "mypy"},
		buildRole: {"build"},
		testRole:  {"test", "tests", "test:unit", "unittest", "check"},
	}
}

// named finds the script or target of each role, and puts command before its name.
func named(exists func(name string) bool, command string) (found checks) {
	for role, names := range roleNames() {
		if i := slices.IndexFunc(names, exists); i >= 0 {
			found[role] = []string{command + " " + names[i]}
		}
	}
	return found
}

// detect returns the checks of one folder. What the project itself runs comes
// first, and a toolchain's usual command is taken only for a role that it leaves open.
func detect(p place) (found checks) {
	just, made := justfile(p).checks("just"), makefile(p).checks("make")
	scripts, python := scriptChecks(p), pythonChecks(p)
	golang, cargo := goChecks(p), cargoChecks(p)
	for role := range roles {
		own := just[role]
		if own == nil {
			own = made[role]
		}
		switch {
		case own == nil:
			found[role] = slices.Concat(scripts[role], golang[role], cargo[role], python[role])
		case slices.ContainsFunc(follow(p, own[0]), step.usesNode):
			found[role] = own
		default: // the target is for another language, beside the package
			found[role] = slices.Concat(scripts[role], own)
		}
	}
	return found
}

func goChecks(p place) checks {
	var patterns []string
	// At the root of a workspace, ./... matches no module but the root's own.
	if work, err := modfile.ParseWork("go.work", []byte(p.text("go.work")), nil); err == nil {
		for _, use := range work.Use {
			if dir := path.Clean(use.Path); !path.IsAbs(dir) && !strings.HasPrefix(dir, "..") {
				patterns = append(patterns, quotePath("./"+path.Join(dir, "...")))
			}
		}
	}
	if patterns == nil && p.has("go.mod") {
		patterns = []string{"./..."}
	}
	if patterns == nil {
		return checks{}
	}
	all := strings.Join(patterns, " ")
	// Without -o, a module with one main package gets a binary in its tree.
	return checks{lintRole: {"go vet " + all}, buildRole: {"go build -o /dev/null " + all}, testRole: {"go test " + all}}
}

func cargoChecks(p place) checks {
	if !p.has("Cargo.toml") {
		return checks{}
	}
	manifest, scope := readTOML(p.text("Cargo.toml")), ""
	// Beside a package of its own, a workspace's root would check only that one.
	if manifest.defines("workspace") && !manifest.defines("workspace", "default-members") {
		scope = " --workspace"
	}
	found := checks{buildRole: {"cargo build" + scope}, testRole: {"cargo test" + scope}}
	if p.has("clippy.toml", ".clippy.toml") || manifest.defines("lints", "clippy") || manifest.defines("workspace", "lints", "clippy") {
		found[lintRole] = []string{"cargo clippy" + scope}
	}
	return found
}

// table is a TOML file. A broken one is empty.
type table map[string]any

func readTOML(source string) table {
	var t table
	_, _ = toml.Decode(source, &t)
	return t
}

// get returns the value under these keys, or nil.
func (t table) get(keys ...string) any {
	var value any = map[string]any(t)
	for _, key := range keys {
		inner, _ := value.(map[string]any)
		value = inner[key]
	}
	return value
}

func (t table) defines(keys ...string) bool { return t.get(keys...) != nil }
