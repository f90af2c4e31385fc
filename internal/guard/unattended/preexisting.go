package unattended

import (
	"iter"
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/sys/paths"
)

// PreExisting lists the person's files and folders from before the run that git could
// not bring back, relative to the root. git has said which is which.
type PreExisting struct {
	Untracked  []string `json:"untracked,omitempty"`
	Ignored    []string `json:"ignored,omitempty"`    // without a build's output
	Overlooked []string `json:"overlooked,omitempty"` // tracked, with edits that assume-unchanged or skip-worktree hides
}

// What follows a file's name in a reason.
const (
	untrackedBefore  = ", an untracked file from before the run"
	ignoredBefore    = ", an ignored file from before the run"
	overlookedBefore = ", which holds the person's own edits, hidden from git"
)

// near yields the files from before the run that a resolved path or pattern may touch, each with its description.
func (j *judge) near(name string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		start := "" // how all that it names in the tree begins
		if paths.Within(name, j.root) {
			start = j.relative(name)
		}
		if i := strings.IndexAny(start, `*?[\`); i >= 0 {
			start = start[:i]
		}
		for _, list := range []struct {
			names []string
			what  string
		}{{j.Untracked, untrackedBefore}, {j.Ignored, ignoredBefore}, {j.Overlooked, overlookedBefore}} {
			j.steps += len(list.names) / 100 // comparing a name is that much cheaper than resolving one
			for _, kept := range list.names {
				shared := min(len(start), len(kept))
				if start[:shared] == kept[:shared] && !yield(kept, list.what) {
					return
				}
			}
		}
	}
}

// overwrite judges new content for a resolved path, which may be a pattern.
// A folder passes: a new file may go beside the person's own.
func (j *judge) overwrite(name string) {
	if !paths.Within(name, j.root) {
		return
	}
	relative := j.relative(name)
	isPattern, descends := strings.ContainsAny(relative, "*?["), strings.Contains(relative, anyDepth)
	for kept, what := range j.near(name) {
		inside, holds := overlap(relative, kept)
		reaches := inside || (holds && descends)
		if !j.spend() || (reaches && (isPattern || j.Disk == nil || j.Disk.IsFile(name))) {
			if !isPattern {
				kept = relative
			}
			j.grant("changes " + kept + what)
			return
		}
	}
}

// preExistingIn returns a file from before the run that is at or below a resolved path
// and passes the test, and its description, or "" for both.
func (j *judge) preExistingIn(name string, test func(kept, what string) bool) (kept, what string) {
	for kept, what := range j.near(name) {
		inside, holds := overlap(name, path.Join(j.root, kept))
		if !j.spend() || ((inside || holds) && (test == nil || test(kept, what))) {
			return kept, what
		}
	}
	return "", ""
}

// nothingToGuard reports whether nothing of the person's needs guarding.
func (p PreExisting) nothingToGuard() bool {
	return len(p.Untracked)+len(p.Ignored)+len(p.Overlooked) == 0
}

// land judges what cp, mv and their like replace: the target, or the source's namesake in it.
func (j *judge) land(sources []shell.Word, target shell.Word) {
	if j.nothingToGuard() {
		return
	}
	for _, dir := range j.paths(target, 0) {
		j.overwrite(j.entry(dir))
		for _, source := range sources {
			if base := path.Base(source.Text); source.Kind != shell.Dynamic && !shell.Among(base, ". .. * /") {
				namesake := j.entry(dir + "/" + base)
				isNotAbove := func(kept, _ string) bool { return !paths.Within(j.relative(j.resolve(dir)), kept) }
				if kept, what := j.preExistingIn(namesake, isNotAbove); kept != "" {
					j.grant("replaces " + kept + what)
				}
				j.overwrite(namesake)
			}
		}
	}
}

// unstage judges a git command that takes staged files out of the tree. git leaves
// the person's untracked files alone, until a git add makes them look like the run's.
func (j *judge) unstage(pathspecs []shell.Word) {
	if j.nothingToGuard() {
		return
	}
	for _, name := range j.pathspecs(pathspecs) {
		switch kept, what := j.preExistingIn(name, j.isStaged); {
		case what == overlookedBefore:
			j.grant("may overwrite " + kept + what)
		case kept != "":
			j.grant("takes away " + kept + what + " that git add has staged; unstage it first, with git reset -- " + kept)
		}
	}
}

func (j *judge) isStaged(kept, what string) bool {
	if j.Disk != nil && j.Disk.Tracks(kept) {
		return true
	}
	return what == untrackedBefore && slices.ContainsFunc(j.staged, func(name string) bool {
		inside, holds := overlap(name, path.Join(j.root, kept))
		return !j.spend() || inside || holds
	})
}

// pathspecs returns resolved patterns for what git would match; with no word, that is the whole tree.
func (j *judge) pathspecs(specs []shell.Word) []string {
	var names []string
	for _, spec := range specs {
		if strings.HasPrefix(spec.Text, ":") {
			return []string{j.root}
		}
		for _, name := range j.paths(spec, 0) {
			if dir, base := path.Split(name); strings.Contains(base, "*") && !strings.Contains(dir, anyDepth) { // git's * crosses folders
				name = dir + anyDepth + "/" + base
			}
			names = append(names, j.entry(name))
		}
	}
	if names == nil {
		return []string{j.root}
	}
	return names
}
