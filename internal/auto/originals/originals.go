// Package originals keeps copies of the person's files that git could not bring back, as they
// were when a run began. Start at [Take].
//
// The copies lie in the state folder, which is private and which no push reaches.
// A copy is deleted only when its file is found to be the same, so a crash loses none.
package originals

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// The limits of one run's copies.
const (
	mostFiles   = 2000
	largestFile = 4 << 20
	mostBytes   = 256 << 20
)

// keptDays is how long the copies of files that changed outlast their run.
const keptDays = 90

// Kind says why git could not bring a file back.
type Kind string

// The kinds.
const (
	Overlooked Kind = "overlooked" // tracked, with edits that assume-unchanged or skip-worktree hides
	Untracked  Kind = "untracked"
	Ignored    Kind = "ignored"
	Converted  Kind = "converted" // tracked, but stored through a filter or with other line endings
	Output     Kind = "output"    // ignored, and by its name the work of a build
)

// rank orders the kinds by their claim to a copy.
func (k Kind) rank() int {
	return map[Kind]int{Overlooked: 0, Untracked: 1, Ignored: 1, Converted: 2, Output: 3}[k]
}

// File is one of the person's files.
type File struct {
	Path   string `json:"-"` // relative to the checkout
	Kind   Kind   `json:"kind"`
	Stamp  string `json:"stamp"`
	Copied bool   `json:"copied,omitempty"`
	Ref    string `json:"ref,omitempty"` // a ref that holds it too
	// Name is Path as bytes, since JSON would spoil a name that is not UTF-8.
	Name []byte `json:"name"`

	size int64
}

// Set is the files of one run.
type Set struct {
	Run   string `json:"run"`
	Root  string `json:"root"`
	Files []File `json:"files"`
}

func listOf(run string) store.File[Set] {
	return store.File[Set]{Path: paths.State("originals", run+".json"), Version: 1}
}

// Folder is where the copies lie, each under its path in the checkout.
func (s *Set) Folder() string { return paths.State("originals", s.Run) }

// Take notes how the files are now, and copies as many as the limits allow, the smallest first.
func Take(run, root string, files []File) (*Set, error) {
	if err := store.CheckID(run); err != nil {
		return nil, err
	}
	s := &Set{Run: run, Root: root}
	for _, f := range files {
		if info, err := os.Lstat(filepath.Join(root, f.Path)); err == nil && isCopyable(info) {
			f.Name, f.Stamp, f.size = []byte(f.Path), stampOf(info), info.Size()
			s.Files = append(s.Files, f)
		}
	}
	slices.SortStableFunc(s.Files, func(a, b File) int {
		return cmp.Or(cmp.Compare(a.Kind.rank(), b.Kind.rank()), cmp.Compare(a.size, b.size))
	})
	err := os.RemoveAll(s.Folder()) // of a start that failed
	if err == nil {
		err = s.copyFiles()
	}
	if err == nil {
		err = s.Save()
	}
	if err != nil {
		_ = os.RemoveAll(s.Folder()) // gives the room back
		return nil, fmt.Errorf("the untracked and ignored files can't be copied to %s: %w", s.Folder(), err)
	}
	return s, nil
}

func (s *Set) copyFiles() error {
	files, size := 0, int64(0)
	for i := range s.Files {
		f := &s.Files[i]
		if files == mostFiles || f.size > largestFile || size+f.size > mostBytes {
			continue
		}
		content, err := read(filepath.Join(s.Root, f.Path))
		if err != nil {
			continue // what can't be read has no copy, which the report says if it changes
		}
		if err := content.write(filepath.Join(s.Folder(), f.Path)); err != nil {
			return err
		}
		f.Copied, files, size = true, files+1, size+f.size
	}
	return nil
}

// Load returns the files of a run, or none if it has not taken any.
func Load(run string) (*Set, error) {
	if err := store.CheckID(run); err != nil {
		return nil, err
	}
	s, err := listOf(run).Load()
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	s.Run = run
	for i := range s.Files {
		s.Files[i].Path = string(s.Files[i].Name)
	}
	return &s, err
}

// Save stores the list of files.
func (s *Set) Save() error { return listOf(s.Run).Save(*s) }

// Changed returns the files that have gone, or whose content may no longer be what it was, by path.
func (s *Set) Changed() []*File {
	var changed []*File
	for i := range s.Files {
		if f := &s.Files[i]; Stamp(filepath.Join(s.Root, f.Path)) != f.Stamp && !s.equalsCopy(f) {
			changed = append(changed, f)
		}
	}
	slices.SortFunc(changed, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	return changed
}

func (s *Set) equalsCopy(f *File) bool {
	inTree := filepath.Join(s.Root, f.Path)
	if info, err := os.Lstat(inTree); !f.Copied || err != nil || !isCopyable(info) || info.Size() > largestFile {
		return false
	}
	was, wasErr := read(filepath.Join(s.Folder(), f.Path))
	is, isErr := read(inTree)
	return wasErr == nil && isErr == nil && was.mode.Type() == is.mode.Type() && bytes.Equal(was.data, is.data)
}

// Read returns what a copied file held.
func (s *Set) Read(f *File) ([]byte, error) {
	content, err := read(filepath.Join(s.Folder(), f.Path))
	return content.data, err
}

// Forget deletes the copies of the files that pass the test, and takes those off the list.
func (s *Set) Forget(test func(f *File) bool) {
	s.Files = slices.DeleteFunc(s.Files, func(f File) bool {
		if !test(&f) {
			return false
		}
		// Each folder goes with its last file. A copy that can't be removed does no harm.
		for name := filepath.Join(s.Folder(), f.Path); paths.Within(name, s.Folder()) && os.Remove(name) == nil; {
			name = filepath.Dir(name)
		}
		return true
	})
}

// PutBack gives a copied file its old content. What it held until now goes
// to a new file among the copies, whose path it returns, or "" if it had gone.
func (s *Set) PutBack(f *File) (replaced string, err error) {
	inTree := filepath.Join(s.Root, f.Path)
	was, err := read(filepath.Join(s.Folder(), f.Path))
	if err != nil {
		return "", err
	}
	if is, err := read(inTree); err == nil {
		replaced = filepath.Join(s.Folder(), f.Path) + ".changed-" + clock.Now().Format("150405.000")
		if err := is.write(replaced); err != nil {
			return "", err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return replaced, was.write(inTree)
}

// Release deletes the copies of an ended run's files that did not change, and
// all that runs left 90 days ago. It does what it can.
func Release(run string) {
	if s, err := Load(run); err == nil {
		s.Forget(s.equalsCopy)
		_ = listOf(run).Remove()
	}
	entries, _ := os.ReadDir(paths.State("originals"))
	for _, entry := range entries {
		_, unreported := os.Stat(paths.State("reports", strings.TrimSuffix(entry.Name(), ".json")+".json"))
		// A wrong clock alone deletes none: the run's report must have made room for newer ones too.
		if info, err := entry.Info(); err == nil && unreported != nil && info.ModTime().Before(clock.Now().AddDate(0, 0, -keptDays)) {
			_ = os.RemoveAll(paths.State("originals", entry.Name()))
		}
	}
}
