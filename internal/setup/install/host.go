package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"marchas/internal/host"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/proc"
	"marchas/internal/sys/text"
)

// Host is a coding client that marchas can be registered with.
type Host struct {
	*host.Host // its name is also its program's

	Program string // its program's path, or "" if it is not installed
	// Oldest is the first version in which all of marchas works, and Without says what an
	// older one lacks.
	Oldest, Without string

	plugins plugins
}

// plugins is what differs between the hosts.
type plugins interface {
	// files lists the JSON files that the host's plugin commands rewrite, its settings first.
	files() []string
	// profileVariable names the variable that moves the folder of those files.
	profileVariable() string
	// readsUTF16 is true if the host takes settings in little-endian UTF-16, as Windows saves them.
	readsUTF16() bool
	// keys lists the settings that registering fills.
	keys() []string
	copies(run runner) ([]Copy, error)
	// register makes the host load dir, in place of any copy that it fetched by itself.
	register(run runner, dir string) error
	// unregister undoes register, and reports whether there was anything to undo.
	unregister(run runner, dir string) (bool, error)
}

// runner runs the host's program and returns its stdout.
type runner func(args ...string) (string, error)

// Copy is one marchas plugin that a host knows of.
type Copy struct {
	Name   string // what the host calls it
	Dir    string
	Enable string // the command that switches it on, or "" if it is on
	Remove string // the command that takes it out
	// Obstacle, with its fix as a hint, is why the host does not load a copy that is switched on.
	Obstacle error
	// Later names the packages that load after it, where those see a sandboxed command only in its rewritten form.
	Later []string
}

// Hosts lists every host, installed or not.
func Hosts() []Host {
	return []Host{{
		Host: host.Claude, Program: findProgram(host.Claude.Name, ".claude/local"), plugins: claude{},
		Oldest: "2.1.287", Without: "it runs no plugin modules, so effort and model are not rewritten",
	}, {
		Host: host.Pi, Program: findProgram(host.Pi.Name), plugins: pi{},
		Oldest: "1.10.0", Without: "marchas has not been tried with it",
	}}
}

// findProgram also looks where installers put a program that only an alias or a login shell reaches.
func findProgram(name string, underHome ...string) string {
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	for _, dir := range append(underHome, ".local/bin") {
		if path, err := exec.LookPath(filepath.Join(paths.Home(), dir, name)); err == nil {
			return path
		}
	}
	return ""
}

// Version asks the host for its version number.
func (h Host) Version(ctx context.Context) (string, error) {
	out, err := h.runner(ctx)("--version")
	number, _ := text.FirstWord(out)
	return number, err
}

// Copies lists the marchas plugins that the host would load in a new session, or has switched off.
func (h Host) Copies(ctx context.Context) ([]Copy, error) {
	if err := h.checkFiles(); err != nil {
		return nil, err
	}
	return h.plugins.copies(h.runner(ctx))
}

func (h Host) runner(ctx context.Context) runner {
	return func(args ...string) (string, error) {
		env := append(proc.Without(os.Environ(), "FORCE_COLOR"), "NO_COLOR=1")
		if folder := h.profile(); folder != "" {
			env = append(env, h.plugins.profileVariable()+"="+folder) // a relative one would be read from the root
		}
		result, err := proc.Output(ctx, proc.Call{
			Program: h.Program,
			Args:    args,
			Dir:     string(filepath.Separator), // from the root, no project's settings are read or changed
			Env:     env,
			Limit:   2 * time.Minute,
		})
		if err != nil {
			line := h.Name + " " + strings.Join(args, " ")
			said := text.Cut(text.Line(cmp.Or(result.Stderr, result.Stdout)), 400)
			return "", hint.Add(fmt.Errorf("%s: %w: %s", line, err, said), "run %s by hand to see why", line)
		}
		return result.Stdout, nil
	}
}
