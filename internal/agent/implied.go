package agent

import (
	"slices"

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
	for _, command := range script.Commands {
		if r, _, ok := readerOf(command); !ok || r.openEnded {
			return false
		}
	}
	for _, found := range readingsOf(call, place) {
		opensFiles := found.job == tool.Find || found.unsure || len(found.paths)+len(found.globs) > 0
		if opensFiles && !l.admitsJob(found.job) {
			return false
		}
	}
	return place.onlyReads(call.Command)
}

// admitsFilter reports whether a target only reshapes what a pipe gives it, as tail does in "pytest | tail".
// The command before it is judged on its own.
func (l Limits) admitsFilter(call tool.Call, t target, place Place) bool {
	if t.command == nil || !t.command.Fed || !l.Allowlist || !l.names(call) {
		return false
	}
	r, words, ok := readerOf(t.command)
	if !ok || !r.filter {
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
