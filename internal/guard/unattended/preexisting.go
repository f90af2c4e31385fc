package unattended

import (
	"path"
	"slices"
	"strings"

	"marchas/internal/shell"
	"marchas/internal/sys/paths"
)

const fromBefore = ", an untracked file from before the run"

// overwrite judges new content for a resolved path, which may be a pattern.
// A folder passes: a new file may go beside the person's own.
func (j *judge) overwrite(name string) {
	if len(j.Untracked) == 0 || !paths.Within(name, j.root) {
		return
	}
	relative := j.relative(name)
	isPattern, descends := strings.ContainsAny(relative, "*?["), strings.Contains(relative, anyDepth)
	for _, kept := range j.Untracked {
		inside, holds := overlap(relative, kept)
		if !j.spend() || (inside || holds && descends) && (isPattern || j.Disk == nil || j.Disk.IsFile(name)) {
			if !isPattern {
				kept = relative
			}
			j.grant("changes " + kept + fromBefore)
			return
		}
	}
}

// preExistingIn returns a file from before the run that is at or below a resolved path and passes the test, or "".
func (j *judge) preExistingIn(name string, test func(kept string) bool) string {
	for _, kept := range j.Untracked {
		if inside, holds := overlap(name, path.Join(j.root, kept)); !j.spend() || (inside || holds) && (test == nil || test(kept)) {
			return kept
		}
	}
	return ""
}

// land judges what cp, mv and their like replace: the target, or the source's namesake in it.
func (j *judge) land(sources []shell.Word, target shell.Word) {
	if len(j.Untracked) == 0 {
		return
	}
	for _, dir := range j.paths(target, 0) {
		j.overwrite(j.entry(dir))
		for _, source := range sources {
			if base := path.Base(source.Text); source.Kind != shell.Dynamic && !shell.Among(base, ". .. * /") {
				namesake := j.entry(dir + "/" + base)
				if kept := j.preExistingIn(namesake, func(kept string) bool { return !paths.Within(j.relative(j.resolve(dir)), kept) }); kept != "" {
					j.grant("replaces " + kept + fromBefore)
				}
				j.overwrite(namesake)
			}
		}
	}
}

// unstage judges a git command that takes staged files out of the tree. git leaves
// the person's untracked files alone, until a git add makes them look like the run's.
func (j *judge) unstage(pathspecs []shell.Word) {
	if len(j.Untracked) == 0 {
		return
	}
	for _, name := range j.pathspecs(pathspecs) {
		if kept := j.preExistingIn(name, j.isStaged); kept != "" {
			j.grant("takes away " + kept + fromBefore + " that git add has staged; unstage it first, with git reset -- " + kept)
		}
	}
}

func (j *judge) isStaged(kept string) bool {
	return j.Disk != nil && j.Disk.Tracks(kept) || slices.ContainsFunc(j.staged, func(name string) bool {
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
