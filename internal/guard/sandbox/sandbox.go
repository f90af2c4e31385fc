// Package sandbox is the second line of defence for a read-only agent: it runs a shell
// command so that none of its writes takes effect, whatever the command hides.
//
// [Run] runs one command. A host reaches it in one of two ways: pi's call is
// rewritten by [Wrap], and Claude Code's goes through [Prefix], which
// sandboxes the commands that the hook announced with [Expect].
//
// # What the kernel refuses
//
// Landlock makes every file read-only, but for the null and terminal devices,
// the command's own output and a private temporary folder. A seccomp filter
// refuses what Landlock leaves open: changes of mode, owner, times and
// attributes, and the calls that administer the machine. In the temporary
// folder, modes, owners and times can still be changed.
//
// The network, signals and sockets stay open unless the command is isolated, so
// an open command can still ask a server or a daemon to write on its behalf.
//
// # Isolated commands
//
// These are tests and builds, which expect to write. Where the system allows
// namespaces they get an overlay, whose changes end with the command, and a
// network of their own. Elsewhere their writes are refused, and a supervisor lets
// them reach their own ports. Both ways, build caches are kept for each project.
//
// On macOS a profile for sandbox-exec takes the place of all this.
package sandbox

import (
	"errors"
	"os"
	"strings"
)

// Level is how much of the sandbox a kernel can enforce.
type Level int

// The levels, weakest first.
const (
	None      Level = iota // no sandbox
	FilesOnly              // files are protected
	// LastResort is macOS's, which is untried. It takes only the commands that would otherwise be refused.
	LastResort
	Full // the network, signals and sockets can be shut as well
)

// The reasons why a kernel cannot run a command as asked.
var (
	ErrUnsupported   = errors.New("this system has no sandbox, which needs macOS, or Linux 5.13 or later with Landlock on, on amd64 or arm64")
	ErrSelfTest      = errors.New("macOS's sandbox failed its self-test")
	ErrCannotIsolate = errors.New("this kernel cannot shut signals and sockets, which needs Landlock ABI 6 (Linux 6.15, or 6.12 with its fixes)")
)

// Check returns nil if a kernel of this level can run an open or an isolated
// command, and otherwise the reason.
func (l Level) Check(isolated bool) error {
	switch {
	case l == None:
		return ErrUnsupported
	case isolated && l == FilesOnly:
		return ErrCannotIsolate
	}
	return nil
}

// Command is a shell command to run in the sandbox.
type Command struct {
	Script   string
	Isolated bool // also shut the network, signals and sockets

	// PrivateTmp lets an open command write below /tmp, where the system allows an overlay.
	PrivateTmp bool
	// NoOverlay has an isolated command's writes refused, as on a system that forbids namespaces.
	NoOverlay bool
	// Shell is the bash or zsh that runs the script. Any other, or none, means the first bash on PATH.
	Shell string

	// FromClaude marks a script that Claude Code built. It runs in the shell
	// that it was written for, and may report its last folder to the host.
	FromClaude bool

	// Stdin, Stdout and Stderr default to those of this process.
	Stdin, Stdout, Stderr *os.File

	noCache bool // the command leaves nothing at all
}

// Mode is how the hook wants a command to run. The values are part of an announcement's name.
type Mode string

// The modes.
const (
	Isolated    Mode = "closed"
	Open        Mode = "open"
	OpenWithTmp Mode = "open-tmp" // see [Command.PrivateTmp]
)

func (m Mode) command(script string) Command {
	return Command{Script: script, Isolated: m == Isolated, PrivateTmp: m == OpenWithTmp}
}

// Wrap returns a shell command that runs command in the sandbox by way of
// binary, the path of marchas-hook. If a bash runs the result, the same bash runs the command.
func Wrap(binary, command string, mode Mode) string {
	return commandLine(binary, mode.command(command)) + ` --shell "${BASH-}"`
}

// WrapAfterSetup is Wrap for a shell that has run the user's own set-up first, and hands on its functions and aliases.
// The functions travel in the environment, since all of them may be too long for one argument.
func WrapAfterSetup(binary, command string, mode Mode) string {
	const (
		exportFunctions = `[ -z "${BASH-}" ] || declare -fx $(compgen -A function) >/dev/null; `
		aliases         = `"$([ -z "${BASH-}" ] || { shopt -p expand_aliases; alias -p; })"`
	)
	// The script is the line's last word, so this adds to its start. An alias counts from the next line.
	return exportFunctions + commandLine(binary, mode.command("")) + aliases + quote("\n"+command) + ` --shell "${BASH-}"`
}

func commandLine(binary string, c Command) string {
	line := quote(binary) + " sandbox"
	if c.Isolated {
		line += " --closed"
	}
	if c.PrivateTmp {
		line += " --private-tmp"
	}
	if c.FromClaude {
		line += " --from-claude"
	}
	return line + " -c " + quote(c.Script)
}

// quotedQuote is how Claude Code spells a single quote between single quotes.
const quotedQuote = `'"'"'`

func quote(word string) string {
	return "'" + strings.ReplaceAll(word, "'", quotedQuote) + "'"
}
