package task

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/sys/hint"
	"marchas/internal/sys/store"
	"marchas/internal/sys/text"
)

// shortestPrefix is how much of a generated id names its task.
const shortestPrefix = 4

// ErrNoTask means that the project has no such task.
var ErrNoTask = errors.New("no task")

func (p *Project) taskFile(id string) store.File[Task] {
	return store.File[Task]{Path: p.State("tasks", id+".json"), Version: 1}
}

// Load reads the task with exactly this id.
func (p *Project) Load(id string) (*Task, error) {
	if p.ID == "" || store.CheckID(id) != nil {
		return nil, fmt.Errorf("%w %q", ErrNoTask, text.Cut(id, 80))
	}
	file := p.taskFile(id)
	t, err := file.Load()
	if err == nil && !t.complete() {
		err = &store.DamagedError{Path: file.Path, Cause: errors.New("it lacks an id, a camp, a branch, a base or a state")}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w %q", ErrNoTask, id)
	}
	if store.IsDamaged(err) {
		return nil, hint.Add(err, "the work is safe on its branch; vx camp %s --adopt BRANCH makes a new record", id)
	}
	if err != nil {
		return nil, err
	}
	return &t, nil
}

// complete reports whether a record has what every task has.
func (t *Task) complete() bool {
	named := t.ID != "" && t.Branch != "" && t.Base != ""
	return named && filepath.IsAbs(t.Path) && slices.Contains([]Status{Running, Done, Shipped}, t.Status)
}

// IDs lists the project's tasks by id.
func (p *Project) IDs() ([]string, error) {
	if p.ID == "" {
		return nil, nil
	}
	return store.IDs(p.State("tasks"))
}

// List returns the tasks, latest update first, and what is wrong with those that it can't read.
func (p *Project) List() (tasks []*Task, problems []error) {
	ids, err := p.IDs()
	if err != nil {
		return nil, []error{err}
	}
	for _, id := range ids {
		if t, err := p.Load(id); err == nil {
			tasks = append(tasks, t)
		} else if !errors.Is(err, ErrNoTask) { // struck a moment ago
			problems = append(problems, err)
		}
	}
	slices.SortFunc(tasks, func(a, b *Task) int { return cmp.Or(b.UpdatedAt.Compare(a.UpdatedAt), cmp.Compare(a.ID, b.ID)) })
	return tasks, problems
}

// Current returns the task in whose camp the project was found, or nil.
func (p *Project) Current() *Task {
	if !p.Here.Linked() {
		return nil
	}
	if id, ok := strings.CutPrefix(p.Here.Branch(), BranchPrefix); ok {
		if t, err := p.Load(id); err == nil && t.Path == p.Here.Root {
			return t
		}
	}
	tasks, _ := p.List()
	if at := slices.IndexFunc(tasks, func(t *Task) bool { return t.Path == p.Here.Root }); at >= 0 {
		return tasks[at]
	}
	return nil
}

// Resolve finds a task by its id, its branch, its camp's path, or the start of a generated id.
// An empty ref means the current camp. A chosen name must be given whole: once "fix" is struck,
// the same command must not strike "fix-login".
func (p *Project) Resolve(ref string) (*Task, error) {
	if ref == "" {
		if t := p.Current(); t != nil {
			return t, nil
		}
		return nil, hint.Add(errors.New("no task is named, and this folder is not a camp"), "give the task's id; vx status lists them")
	}
	t, err := p.Load(ref)
	if !errors.Is(err, ErrNoTask) {
		return t, err
	}
	tasks, _ := p.List()
	path := ref
	if !filepath.IsAbs(path) {
		path = filepath.Join(p.dir, path)
	}
	path = RealPath(path)
	var ids, matches []string
	for _, candidate := range tasks {
		ids = append(ids, candidate.ID)
		generated := len(candidate.ID) == len(RandomID()) && strings.Trim(candidate.ID, "0123456789abcdef") == ""
		abbreviated := generated && len(ref) >= shortestPrefix && strings.HasPrefix(candidate.ID, ref)
		if candidate.Branch == ref || candidate.Path == path || abbreviated {
			t, matches = candidate, append(matches, candidate.ID)
		}
	}
	switch {
	case len(matches) == 1:
		return t, nil
	case len(matches) > 1:
		return nil, hint.Add(fmt.Errorf("%q could be %s", ref, text.Or(matches)), "give the whole id")
	case len(ids) == 0:
		return nil, hint.Add(err, "this project has no tasks; vx camp NAME makes one")
	}
	return nil, hint.Add(err, "the nearest is %q; vx status lists them all", text.Nearest(ref, ids))
}

// CampIsGone reports whether the task's folder has been deleted.
func (t *Task) CampIsGone() bool {
	_, err := os.Lstat(filepath.Join(t.Path, ".git"))
	return err != nil
}
