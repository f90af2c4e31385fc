// Package programs pins the outside programs that the tests, the linters and
// the release build use, and keeps them in a cache outside the source tree.
//
// [Install] fills the cache (`make tools` calls it) and [Path] finds a program
// in it. Coding clients are never taken from PATH: the one there is the
// developer's own, of whatever version.
package programs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// A pin is one folder of the cache, holding one program.
type pin struct {
	name    string
	version string
	npm     string   // the npm package
	with    []string // further npm packages that go in the same folder
	conda   string   // the conda-forge package
	module  string   // the Go package to compile where micromamba is missing
	anyCopy bool     // the version hardly matters, so a copy on PATH comes first
}

var pins = []pin{
	{name: "node", version: "22.23.3", npm: "node"},
	{name: "claude", version: "2.1.358", npm: "@anthropic-ai/claude-code"},
	{name: "pi", version: "1.10.0", npm: "@earendil-works/pi-coding-agent"},
	{name: "opencode", version: "1.18.33", npm: "opencode-ai"},
	{name: "opencode2", version: "2.2.5", npm: "@opencode/cli"},
	{name: "gh", version: "2.102.0", conda: "gh"},
	{name: "ntfy", version: "2.21.0", conda: "ntfy"},
	{name: "tmux", version: "3.6a", conda: "tmux", anyCopy: true},
	{name: "rg", version: "15.2.0", conda: "ripgrep", anyCopy: true},
	{name: "zsh", version: "5.9", conda: "zsh", anyCopy: true},
	{name: "fish", version: "4.6.0", conda: "fish", anyCopy: true},
	{name: "git-lfs", version: "3.7.1", conda: "git-lfs", anyCopy: true},
	{name: "bwrap", version: "0.11.0", conda: "bubblewrap", anyCopy: true}, // this and socat are for Claude Code's own sandbox
	{name: "socat", version: "1.8.1.1", conda: "socat", anyCopy: true},
	{name: "eslint", version: "10.17.0", npm: "eslint", with: []string{
		"typescript@6.0.3", "typescript-eslint@8.77.0", "@types/node@22.20.8",
	}},
	{name: "golangci-lint", version: "2.12.2", conda: "golangci-lint", module: "github.com/golangci/golangci-lint/v2/cmd/golangci-lint"},
	{name: "goreleaser", version: "2.11.2", conda: "goreleaser", module: "github.com/goreleaser/goreleaser/v2"},
}

// cache is settled at start, because tests move HOME.
var cache = findCache()

func findCache() string {
	if dir := os.Getenv("MARCHAS_TEST_CACHE"); dir != "" {
		return dir
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "marchas-test")
}

// Cache returns the cache's folder: $MARCHAS_TEST_CACHE, or marchas-test in
// the user's cache folder.
func Cache() string { return cache }

// Names lists every pinned program.
func Names() []string {
	names := make([]string, len(pins))
	for i, p := range pins {
		names[i] = p.name
	}
	return names
}

// Path returns the executable of a pinned program, or an error that says how
// to get it.
func Path(name string) (string, error) {
	p, err := lookup(name)
	if err != nil {
		return "", err
	}
	if p.cached() {
		return p.executable(), nil
	}
	if path, ok := p.onPath(); ok {
		return path, nil
	}
	return "", fmt.Errorf("%s %s is not installed: run `make tools`", name, p.version)
}

// Modules returns the node_modules folder of a program that comes from npm.
func Modules(name string) (string, error) {
	p, err := lookup(name)
	return filepath.Join(p.dir(), "node_modules"), err
}

func lookup(name string) (pin, error) {
	for _, p := range pins {
		if p.name == name {
			return p, nil
		}
	}
	return pin{}, fmt.Errorf("%q is not a pinned program; these are: %v", name, Names())
}

func (p pin) dir() string { return filepath.Join(cache, p.name+"-"+p.version) }

func (p pin) executable() string {
	if p.npm != "" {
		return filepath.Join(p.dir(), "node_modules", ".bin", p.name)
	}
	return filepath.Join(p.dir(), "bin", p.name)
}

// The stamp is written last and lists what was installed, so an interrupted
// install, or a changed pin, is done again.
func (p pin) stampFile() string { return filepath.Join(p.dir(), ".installed") }
func (p pin) stamp() string     { return fmt.Sprintln(p.name, p.version, p.with) }

func (p pin) cached() bool {
	stamp, err := os.ReadFile(p.stampFile())
	return err == nil && string(stamp) == p.stamp()
}

func (p pin) onPath() (string, bool) {
	if p.npm != "" {
		return "", false
	}
	path, err := exec.LookPath(p.name)
	return path, err == nil
}
