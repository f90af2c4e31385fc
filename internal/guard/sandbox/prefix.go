package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"marchas/internal/sys/paths"
)

const (
	// PrefixName is the name under which marchas-hook acts as Claude Code's shell prefix.
	PrefixName = "marchas-shell"
	// UserPrefixVariable holds the CLAUDE_CODE_SHELL_PREFIX that the user had set.
	UserPrefixVariable = "MARCHAS_USER_SHELL_PREFIX"
)

// CannotRun is the exit status when the sandbox could not start a command, as in a shell.
const CannotRun = 126

// IsPrefix reports whether a program's first argument names it as the shell prefix.
func IsPrefix(arg0 string) bool { return filepath.Base(arg0) == PrefixName }

// innerName is the name under which marchas-hook sets up the namespaces of an isolated command.
const innerName = "marchas-sandbox"

// hasMain is false in a program that never called [Main]. A copy of it would not know what [innerName] asks for.
var hasMain bool

// Main runs the part of the sandbox that a program's first argument names, and returns
// its exit status. It is false for any other name. Call it before anything else.
func Main(args []string) (status int, ok bool) {
	hasMain = true
	switch {
	case IsPrefix(args[0]):
		return Prefix(args[1:]), true
	case args[0] == innerName:
		return inner(args[1:]), true
	}
	return 0, false
}

// executable is the path of marchas-hook. On macOS, [os.Executable] is the link by which it was started.
func executable() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// PrefixPath returns the value for CLAUDE_CODE_SHELL_PREFIX: a link to this
// binary in the state folder, since the variable can carry no arguments.
func PrefixPath() (string, error) {
	binary, err := executable()
	if err != nil {
		return "", err
	}
	// Each installation has its own link, so none is ever redirected under a running session.
	root := paths.State("sandbox", "links")
	link := filepath.Join(root, digest(binary), PrefixName)
	if target, _ := os.Readlink(link); target == binary {
		return link, nil
	}
	if err := os.MkdirAll(filepath.Dir(link), 0o700); err != nil {
		return "", err
	}
	if err := os.Symlink(binary, link); err != nil {
		if target, _ := os.Readlink(link); target != binary {
			return "", err
		}
	}
	removeDanglingLinks(root)
	return link, nil
}

// PrefixNeeds lists the paths that the prefix must be able to read.
func PrefixNeeds() []string {
	binary, _ := executable() // without one there is no prefix either
	return []string{paths.State("sandbox"), binary}
}

func removeDanglingLinks(root string) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		link := filepath.Join(root, entry.Name(), PrefixName)
		if _, err := os.Stat(link); errors.Is(err, fs.ErrNotExist) && os.Remove(link) == nil {
			_ = os.Remove(filepath.Dir(link))
		}
	}
}

// Prefix is the main function of the shell prefix, and returns its exit
// status. Its one argument is a script. One that [Expect] announced runs under
// the sandbox, and any other replaces this process as if there were no prefix.
// Either way it goes through the user's own prefix.
func Prefix(args []string) int {
	if len(args) != 1 {
		fmt.Fprintf(os.Stderr, "usage: %s SCRIPT\nClaude Code runs this as its shell prefix; by hand, use marchas-hook sandbox -c COMMAND\n", PrefixName)
		return 1
	}
	status, err := runScript(readScript(args[0]))
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: error: the command did not run: %v\n", PrefixName, err)
		return CannotRun
	}
	return status
}

func runScript(s script) (int, error) {
	decision, recognised := decide(os.Getenv("CLAUDE_CODE_SESSION_ID"), s)
	if !recognised {
		fmt.Fprintf(os.Stderr, "%s: this runs read-only, since it may be a read-only agent's call that was rewritten\n", PrefixName)
	}
	command := decision.mode().command(s.text)
	command.FromClaude = true
	userPrefix := userPrefix()
	switch {
	case decision == kindUnrestricted && userPrefix == nil:
		return 0, replaceProcess(s.shell(), "-c", s.text)
	case decision == kindUnrestricted:
		return 0, replaceProcess(append(userPrefix, s.text)...)
	case userPrefix == nil:
		return Run(command)
	}
	// The user's prefix stays outside the sandbox, where it can write its log.
	binary, err := executable()
	if err != nil {
		return 0, err
	}
	return 0, replaceProcess(append(userPrefix, commandLine(binary, command))...)
}

// decide takes the script's announcement. A script that has none is free, unless a
// restricted call is still to come: another plugin's hook may have rewritten
// that call, so the script is sandboxed without being recognised.
func decide(session string, s script) (decision kind, recognised bool) {
	if !s.mayBeToolCall() {
		return kindUnrestricted, true
	}
	dirs := []string{sessionDir(session)}
	if session == "" {
		dirs = sessionDirs()
	}
	decision, command := kindUnrestricted, digest(s.command)
	for _, dir := range dirs {
		announcements, err := announcementsIn(dir)
		if err != nil && !errors.Is(err, syscall.ENOTDIR) { // no announcement can be made there
			return kind(Isolated), false
		}
		for _, a := range announcements {
			if s.hasCommand && a.command == command && a.take() {
				return a.kind, true
			}
			if a.kind.pending() && !decision.isolated() {
				decision = a.kind
			}
		}
	}
	return decision, decision == kindUnrestricted
}

// userPrefix is the user's own prefix with its options, or nil.
func userPrefix() []string {
	prefix := os.Getenv(UserPrefixVariable)
	if prefix == "" || IsPrefix(prefix) { // a session started from another inherits ours
		return nil
	}
	if program, options, ok := strings.Cut(prefix, " -"); ok {
		if _, err := os.Stat(prefix); err != nil {
			return append([]string{program}, strings.Fields("-"+options)...)
		}
	}
	return []string{prefix}
}

// replaceProcess returns only if it fails.
func replaceProcess(argv ...string) error {
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	err = syscall.Exec(path, argv, os.Environ())
	if errors.Is(err, syscall.ENOEXEC) { // a script with no #! line, which a shell would run itself
		err = syscall.Exec("/bin/sh", append([]string{"sh", path}, argv[1:]...), os.Environ())
	}
	return fmt.Errorf("running %s: %w", path, err)
}
