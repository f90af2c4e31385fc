package survey

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// speller finds how a volume that ignores letter case spells a name. It asks the volume and not
// the system: macOS can have one that minds case, and Linux one that does not.
type speller struct {
	lstat   func(path string) (fs.FileInfo, error)
	readDir func(path string) ([]fs.DirEntry, error)
	spelled map[string]string
}

func newSpeller(lstat func(string) (fs.FileInfo, error), readDir func(string) ([]fs.DirEntry, error)) *speller {
	return &speller{lstat, readDir, map[string]string{}}
}

// spell returns path with its last name as the folder lists it. A name that is not there
// yet gets small letters, which all the names that a run guards have.
func (s *speller) spell(path string) string {
	if _, seen := s.spelled[path]; !seen {
		dir, name := filepath.Split(path)
		if s.ignoresCase(path) {
			name = s.listed(dir, name)
		}
		s.spelled[path] = dir + name
	}
	return s.spelled[path]
}

// ignoresCase looks whether the nearest name on the path that exists, and has letters, is found in the other case too.
func (s *speller) ignoresCase(path string) bool {
	const mostNames = 32
	for range mostNames {
		dir, name := filepath.Split(path)
		if name == "" {
			break
		}
		other := strings.Map(otherCase, name)
		if info, err := s.lstat(path); err == nil && other != name {
			twin, err := s.lstat(dir + other)
			return err == nil && os.SameFile(info, twin)
		}
		path = filepath.Dir(path)
	}
	return false
}

func otherCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}

func (s *speller) listed(dir, name string) string {
	info, err := s.lstat(dir + name)
	if err != nil {
		return strings.ToLower(name)
	}
	entries, _ := s.readDir(dir) // a folder that can't be listed leaves the name as it is
	at := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), name) })
	if at < 0 { // é may be one character or two, and macOS takes either
		at = slices.IndexFunc(entries, func(entry fs.DirEntry) bool {
			other, err := entry.Info()
			return err == nil && os.SameFile(info, other)
		})
	}
	if at < 0 {
		return name
	}
	return entries[at].Name()
}
