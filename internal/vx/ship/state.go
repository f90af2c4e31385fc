package ship

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/git"
)

// campState is the camp at one moment, in enough detail to notice a change.
type campState struct {
	branch, head string
	changes      []git.Change
	// files describes each path that is changed, untracked or ignored.
	files map[string]string
}

// observe does not look inside ignored folders, nor inside ignored logs: a watcher
// or a server in the task's pane writes those all the time.
func (s *shipment) observe(ctx context.Context) (campState, error) {
	state := campState{files: map[string]string{}}
	head, err := s.camp.Run(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	if err != nil {
		return state, err
	}
	state.head, state.branch, _ = strings.Cut(head, "\n")
	if state.changes, err = s.camp.AllChanges(ctx); err != nil {
		return state, err
	}
	untracked, err := s.camp.UntrackedOrIgnored(ctx)
	describe := func(path, code string) {
		if info, err := os.Lstat(filepath.Join(s.task.Path, path)); err == nil && !info.IsDir() {
			code = fmt.Sprint(code, info.Mode(), info.Size(), info.ModTime())
		}
		state.files[path] = code
	}
	for _, path := range untracked {
		if strings.HasSuffix(path, ".log") {
			state.files[path] = "!!"
		} else {
			describe(path, "!!")
		}
	}
	for _, change := range state.changes {
		describe(change.Path, change.Code)
	}
	return state, err
}

// changesSince names what differs from an earlier state.
func (now campState) changesSince(before campState) []string {
	var changes []string
	if now.branch != before.branch {
		changes = append(changes, "another branch is checked out")
	}
	if now.head != before.head {
		changes = append(changes, "HEAD moved from "+git.Short(before.head)+" to "+git.Short(now.head))
	}
	all := maps.Clone(now.files)
	maps.Copy(all, before.files)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if now.files[path] != before.files[path] {
			changes = append(changes, path)
		}
	}
	return changes
}

// untracked returns the files that git neither tracks nor ignores.
func (now campState) untracked() []string {
	var paths []string
	for _, change := range now.changes {
		if change.Code == "??" {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// departures names the ways in which the camp's tracked files are not commit's.
func (now campState) departures(branch, commit string) []string {
	tracked := campState{branch: now.branch, head: now.head, files: map[string]string{}}
	for _, change := range now.changes {
		if change.Code != "??" {
			tracked.files[change.Path] = change.Code
		}
	}
	return tracked.changesSince(campState{branch: git.Heads + branch, head: commit})
}
