package harness

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"marchas/e2e/fakeapi"
	"marchas/e2e/programs"
)

// A World is one made-up person's machine.
type World struct {
	Root    string // holds everything else, and is removed after the test
	Home    string
	Project string // a git repository on main, with one commit
	Bin     string // first on PATH, for a test's own programs
	API     *fakeapi.Server

	t   T
	env map[string]string
	uid int // of the user who runs the programs, if not our own

	launcher []string // starts each program, in a world with managed settings
}

// New makes a world.
func New(t T) *World {
	t.Helper()
	return NewWithHome(t, "home")
}

// NewWithHome makes a world whose home folder has the given name.
func NewWithHome(t T, name string) *World {
	t.Helper()
	// Not t.TempDir: its long names overflow a socket's path, and it fails the
	// test if a dying child writes one more file.
	root, err := os.MkdirTemp("", "marchas-")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	root, err = filepath.EvalSymlinks(root)
	check(t, err)

	w := &World{
		Root: root, Home: filepath.Join(root, name), Project: filepath.Join(root, "project"),
		Bin: filepath.Join(root, "bin"), API: fakeapi.Start(), t: t,
	}
	t.Cleanup(w.closeAPI)
	tools, tmp := filepath.Join(root, "tools"), filepath.Join(root, "tmp")
	for _, dir := range []string{w.Home, w.Project, w.Bin, tools, tmp} {
		check(t, os.Mkdir(dir, 0o755))
	}
	w.env = map[string]string{
		"HOME": w.Home, "TMPDIR": tmp, "TMUX_TMPDIR": tmp, "PATH": w.Bin + ":" + tools + ":/usr/bin:/bin",
		"SHELL": "/bin/bash", "TERM": "xterm-256color", "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1",
		"DO_NOT_TRACK": "1", "GH_TELEMETRY": "0", "GH_NO_UPDATE_NOTIFIER": "1",
		"DBUS_SYSTEM_BUS_ADDRESS": "unix:path=" + filepath.Join(root, "no-bus"), // a run's systemd-inhibit must not reach the machine's
	}
	w.linkTools(tools)
	w.Write("~/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n")
	w.Write("README.md", "# A project\n")
	w.Git("init", "--quiet")
	w.Git("add", ".")
	w.Git("commit", "--quiet", "--message", "Start")
	w.setUpClaude()
	w.setUpPi()
	if isManaged(t) {
		w.Manage(HarmlessPolicy)
	}
	return w
}

func (w *World) linkTools(dir string) {
	git, err := exec.LookPath("git")
	check(w.t, err)
	check(w.t, os.Symlink(git, filepath.Join(dir, "git")))
	for _, name := range programs.Names() {
		if path, err := programs.Path(name); err == nil {
			check(w.t, os.Symlink(path, filepath.Join(dir, name)))
		} else {
			w.Hide(name) // the developer's own copy must not stand in for it
		}
	}
}

func (w *World) closeAPI() {
	if w.t.Failed() {
		var wire strings.Builder
		for _, r := range w.API.Requests() {
			wire.WriteString(r.String() + "\n")
		}
		w.t.Logf("the wire:\n%s", cmp.Or(wire.String(), "(no requests)"))
	}
	w.API.Close()
}

// Setenv sets a variable for programs started from now on. An empty value
// removes it.
func (w *World) Setenv(name, value string) {
	w.env[name] = value
	if value == "" {
		delete(w.env, name)
	}
}

// Getenv returns one of the world's variables.
func (w *World) Getenv(name string) string { return w.env[name] }

// Environ returns the whole environment of the world's programs.
func (w *World) Environ() []string {
	var env []string
	for name, value := range w.env {
		env = append(env, name+"="+value)
	}
	return env
}

// AddPath puts a folder at the front of PATH.
func (w *World) AddPath(dir string) { w.env["PATH"] = dir + ":" + w.env["PATH"] }

// Hide takes a program off PATH. A folder of the system's that has it gives
// way to one with links to all else in it.
func (w *World) Hide(name string) {
	w.t.Helper()
	dirs := filepath.SplitList(w.env["PATH"])
	for i, dir := range dirs {
		if !w.Exists(filepath.Join(dir, name)) {
			continue
		}
		if !strings.HasPrefix(dir, w.Root) {
			dirs[i] = w.tempDir()
			entries, err := os.ReadDir(dir)
			check(w.t, err)
			for _, entry := range entries {
				check(w.t, os.Symlink(filepath.Join(dir, entry.Name()), filepath.Join(dirs[i], entry.Name())))
			}
		}
		check(w.t, os.Remove(filepath.Join(dirs[i], name)))
	}
	w.env["PATH"] = strings.Join(dirs, ":")
}

// Path resolves a name: "~/x" is in the home folder, and a relative name is in
// the project.
func (w *World) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(w.Home, rest)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.Project, name)
}

// Write writes a file and the folders above it. One that starts with "#!" is
// made executable.
func (w *World) Write(name, content string) {
	w.t.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	check(w.t, os.MkdirAll(filepath.Dir(w.Path(name)), 0o755))
	check(w.t, os.WriteFile(w.Path(name), []byte(content), mode))
}

// Read returns the content of a file that must exist.
func (w *World) Read(name string) string {
	w.t.Helper()
	data, err := os.ReadFile(w.Path(name))
	check(w.t, err)
	return string(data)
}

// Exists reports whether a file, folder or link is there.
func (w *World) Exists(name string) bool {
	_, err := os.Lstat(w.Path(name))
	return err == nil
}

// Config writes the user's config.toml.
func (w *World) Config(toml string) { w.Write("~/.config/marchas/config.toml", toml) }

// Bundle writes a plugin folder of the test's own under the world's root, and
// returns its path.
func (w *World) Bundle(name string) string {
	w.t.Helper()
	dir := filepath.Join(w.Root, name)
	w.Must("marchas-hook", "bundle", dir)
	return dir
}
