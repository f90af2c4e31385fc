package agent

import (
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/host/tool"
	"marchas/internal/shell"
)

// A list of tools implies some commands that it does not name: searches, where only the shell can search,
// and the filters that shorten an allowed command's output.

// SearchNote tells the model how to search where its Grep and Glob tools do not exist.
const SearchNote = "To search and list files, use the shell with grep, rg, find or ls."

// SearchesByShell reports whether the role has the shell for searching though a list of its tools lacks it.
func (r Role) SearchesByShell(hostNeedsShell bool) bool {
	lacksShell := func(l Limits) bool { return l.decide(tool.Bash(""), target{job: tool.Shell}, false) == tool.Deny }
	forbidsSearch := func(l Limits) bool { return !l.searchesByShell(hostNeedsShell) }
	return slices.ContainsFunc(r.Limits, lacksShell) && !slices.ContainsFunc(r.Limits, forbidsSearch)
}

// searchesByShell reports whether the limits admit searches in the shell, on a host that has no other way to search.
func (l Limits) searchesByShell(hostNeedsShell bool) bool {
	deniesShell := l.decide(tool.Bash(""), target{job: tool.Shell}, true) == tool.Deny
	return hostNeedsShell && !deniesShell && (l.admitsJob(tool.Grep) || l.admitsJob(tool.Find))
}

// admitsJob reports whether a tool of that job may be used on any file that no denial names.
func (l Limits) admitsJob(job tool.Job) bool {
	name := string(job)
	if job == tool.Find {
		name = "glob"
	}
	return l.decide(tool.Call{Name: name, Job: job}, target{job: job}, false) == tool.Pass
}

// admitsSearch reports whether a line does only what the listed tools would do, if the host had them.
func (l Limits) admitsSearch(call tool.Call, place Place) bool {
	if call.Job != tool.Shell || !l.searchesByShell(place.SearchesInShell) {
		return false
	}
	script, err := shell.Parse(call.Command)
	if err != nil || len(script.Commands) == 0 || len(script.Opaque) > 0 {
		return false
	}
	if slices.ContainsFunc(script.Commands, isNoSearch) {
		return false
	}
	for _, found := range readingsOf(call, place) {
		opensFiles := found.job == tool.Find || found.unsure || len(found.paths)+len(found.globs) > 0
		if opensFiles && !l.admitsJob(found.job) {
			return false
		}
	}
	return place.onlyReads(call.Command)
}

func isNoSearch(command *shell.Command) bool {
	r, words, ok := readerOf(command)
	return !ok || !r.showsItsFiles(words)
}

// culprit is the target to name in a refusal. A search that would pass by itself is not to blame for the rest of its line.
func (l Limits) culprit(call tool.Call, refused target, targets []target, place Place) target {
	if call.Job != tool.Shell || !l.searchesByShell(place.SearchesInShell) {
		return refused
	}
	for _, t := range targets {
		if (t.command == nil || isNoSearch(t.command)) && l.decide(call, t, false) == tool.Deny {
			return t
		}
	}
	return refused
}

// movesNowhere reports whether a target is a cd to the project's top or the present folder, with which models
// open many a line. Any other could make an allowed command, such as make, run another folder's files.
func (l Limits) movesNowhere(call tool.Call, t target, place Place) bool {
	if t.command == nil || t.command.Name() != "cd" || t.command.Shadowed || !l.Allowlist || !l.names(call) {
		return false
	}
	args := t.command.Args()
	if len(args) != 1 || args[0].Kind != shell.Literal || !filepath.IsAbs(args[0].Text) {
		return false
	}
	folder := strings.TrimSuffix(args[0].Text, "/")
	return folder == place.Root || folder == call.Cwd
}

// admitsFilter reports whether a target only reshapes what a pipe gives it, as tail does in "pytest | tail".
// The command before it is judged on its own.
func (l Limits) admitsFilter(call tool.Call, t target, place Place) bool {
	if t.command == nil || !t.command.Fed || !l.Allowlist || !l.names(call) {
		return false
	}
	r, words, ok := readerOf(t.command)
	if !ok || !r.filter || !r.showsItsFiles(words) {
		return false
	}
	// A redirection feeds a command too, but with a file that nothing has allowed it to read.
	script, err := shell.Parse(call.Command)
	if err != nil || slices.ContainsFunc(script.Redirects, func(r shell.Redirect) bool { return r.Access == shell.ReadFile }) {
		return false
	}
	found := r.read(t.command, words, call.Cwd, place)
	return found.job != tool.Find && !found.unsure && len(found.paths)+len(found.globs) == 0 && place.onlyReads(t.command.String())
}
