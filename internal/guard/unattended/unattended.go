// Package unattended says which tool calls an unattended run may not make by itself.
// Start at [Judge]; package survey fills a [Scope] from the machine.
//
// It guards against mistakes. It reads the command line, not the scripts and
// programs that the line starts. A program that it does not know passes, unless
// its arguments hold a command that would not, or its subcommand destroys.
// To teach it one, add a row to programs.go or writers.go.
package unattended

import (
	"marchas/internal/host/tool"
	"marchas/internal/sys/text"
)

// Verdict is what a call needs before it runs. A later one is stricter.
type Verdict int

// The verdicts.
const (
	Fine       Verdict = iota
	NeedsGrant         // the person must approve it
	Never              // no approval makes it part of a run
)

// Finding is a verdict and, unless that is Fine, its reason: a clause that
// names the part at fault, such as "`git push` pushes to a remote".
type Finding struct {
	Verdict Verdict
	Reason  string
}

// Scope is where a run works. Every path in it is absolute.
type Scope struct {
	Root              string   // the working tree
	Cwd               string   // for a call that names none; Root if empty
	Home              string   // never scratch space, even below a temporary folder
	TempDirs          []string // may be written freely
	OwnDirs           []string // marchas's and hwip's state, keys and config
	ProtectedBranches []string
	// Branch is the run's own. While it is empty, any branch that is not protected may be.
	Branch string
	PreExisting
	// Env holds the variables with which a command line starts, as NAME=VALUE.
	Env []string
	// Readlink returns where a symbolic link points, or "" for anything else. It may be nil.
	Readlink func(path string) string
	// Spell returns the one spelling of a path's last name, on a volume that takes several for
	// the same file, as macOS's do with letter case. It may be nil.
	Spell func(path string) string
	// Disk may be nil, and then the worst is assumed where that is cheap.
	Disk Disk
}

// Disk tells what is in the working tree. An ordinary command asks it nothing.
type Disk interface {
	// IsFile reports whether there is something other than a folder at an absolute path.
	IsFile(path string) bool
	// Tracks reports whether git's index may have a file at or below a path relative to the root.
	Tracks(relative string) bool
}

// Judge returns the strictest finding on anything that the call would do.
func Judge(call tool.Call, scope Scope) Finding {
	j := newJudge(scope, call.Cwd)
	j.subject = call.Name
	switch call.Job {
	case tool.Shell:
		j.line(call.Command)
	case tool.PowerShell:
		j.grant("runs a script that cannot be judged; use bash")
	case tool.Edit, tool.Write, tool.Notebook:
		j.write(j.toolPath(call.Path))
	case tool.Read, tool.Grep, tool.Find:
		j.touch(j.toolPath(call.Path))
	case tool.Delegate:
		if call.Unguarded {
			j.grant("starts an agent whose calls the run cannot check")
		}
	case tool.External, tool.Other:
		j.external(call)
	case tool.WebFetch, tool.WebSearch, tool.Question, tool.Todo:
	}
	return j.finding
}

func (j *judge) grant(why string) { j.find(NeedsGrant, why) }
func (j *judge) never(why string) { j.find(Never, why) }

func (j *judge) find(verdict Verdict, why string) {
	if verdict > j.finding.Verdict && j.steps <= maxSteps { // past the limit, paths are no longer resolved
		j.finding = Finding{verdict, "`" + text.Line(text.Cut(j.subject, 100)) + "` " + text.Line(text.Cut(why, 300))}
	}
}
