// Package bundle writes a plugin folder that both hosts can load: the embedded files and the
// three binaries.
//
// A bundle lists its own files in a manifest. That is how it is told from a folder that is not
// ours, and how a later version knows what to take away.
package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"marchas"
	"marchas/internal/sys/hint"
	"marchas/internal/sys/store"
	"marchas/internal/sys/version"
)

// mark is the folder, inside a bundle, of its manifest and its lock.
const mark = ".marchas-bundle"

type manifest struct {
	Release string   `json:"release"`
	Files   []string `json:"files"`
}

func manifestOf(dir string) store.File[manifest] {
	return store.File[manifest]{Path: filepath.Join(dir, mark, "files.json"), Version: 1}
}

type file struct {
	name string // with slashes, from the bundle's root
	data []byte
}

// Programs names the binaries' files. The hook is last, as its presence means that all are there.
func Programs() []string {
	if runtime.GOOS == "windows" {
		return []string{"hwip-auto.exe", "vx.exe", "marchas-hook.exe"}
	}
	return []string{"hwip-auto", "vx", "marchas-hook"}
}

// Is reports whether dir holds a bundle, whole or not.
func Is(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, mark))
	return err == nil
}

// Write makes dir a bundle, with the binaries found in the folder from. Over an older bundle it
// replaces each changed file by a rename, so open sessions go on. Any other folder that holds
// something is refused.
func Write(dir, from string) error {
	files, err := contents(from)
	if err != nil {
		return err
	}
	if err := claim(dir); err != nil {
		return err
	}
	unlock, err := store.Lock(filepath.Join(dir, mark, "lock"), time.Minute)
	if err != nil {
		return err
	}
	defer unlock()

	var names []string
	for _, f := range files {
		names = append(names, f.name)
	}
	old, err := listed(dir)
	if err != nil {
		return err
	}
	// Both lists are recorded first, so that an interrupted write leaves no file unaccounted for.
	stale := slices.DeleteFunc(old, func(name string) bool { return slices.Contains(names, name) })
	if err := record(dir, slices.Concat(names, stale)); err != nil {
		return err
	}
	for _, f := range files {
		if err := f.write(dir); err != nil {
			return err
		}
	}
	if err := removeFiles(dir, stale); err != nil {
		return err
	}
	return record(dir, names)
}

// Remove takes a bundle's files out of dir, and dir itself if nothing else is in it.
func Remove(dir string) error {
	if !Is(dir) {
		return nil
	}
	names, err := listed(dir)
	if err != nil {
		return err
	}
	// Claude Code writes its type declarations into a plugin's folder.
	if err := os.RemoveAll(filepath.Join(dir, ".claude-plugin", "types")); err != nil {
		return err
	}
	if err := removeFiles(dir, append(names, "tsconfig.json")); err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(dir, mark)); err != nil {
		return err
	}
	_ = os.Remove(dir) // fails, rightly, if the person keeps something there
	return nil
}

// Differing names the plugin files in dir that are missing or are not those of this build.
func Differing(dir string) ([]string, error) {
	files, err := embedded()
	var names []string
	for _, f := range files {
		if !f.isIn(dir) {
			names = append(names, f.name)
		}
	}
	return names, err
}

func embedded() (files []file, err error) {
	err = fs.WalkDir(marchas.Plugin, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, ".go") {
			return err
		}
		data, err := marchas.Plugin.ReadFile(name)
		files = append(files, file{name, data})
		return err
	})
	return files, err
}

// contents puts the binaries first: a new binary answers an old adapter, but not the reverse.
func contents(from string) ([]file, error) {
	var files []file
	for _, name := range Programs() {
		data, err := os.ReadFile(filepath.Join(from, name))
		if err != nil {
			return nil, hint.Add(err, "the three programs must be in one folder: unpack the whole release archive, or run make build")
		}
		files = append(files, file{"bin/" + name, data})
	}
	rest, err := embedded()
	return append(files, rest...), err
}

func claim(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	foreign := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != ".DS_Store" })
	if foreign && !Is(dir) {
		return hint.Add(fmt.Errorf("%s is not empty, and is no marchas bundle", dir), "move its files away, or name a new folder")
	}
	return nil
}

// listed returns the files of the bundle in dir. A damaged manifest lists none.
func listed(dir string) ([]string, error) {
	m, err := manifestOf(dir).Load()
	if store.IsDamaged(err) || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return slices.DeleteFunc(m.Files, func(name string) bool { return !filepath.IsLocal(name) }), err
}

func record(dir string, names []string) error {
	return manifestOf(dir).Save(manifest{Release: version.Number, Files: names})
}

func (f file) isIn(dir string) bool {
	data, err := os.ReadFile(filepath.Join(dir, f.name))
	return err == nil && bytes.Equal(data, f.data)
}

func (f file) write(dir string) error {
	path, mode := filepath.Join(dir, f.name), fs.FileMode(0o644)
	if strings.HasPrefix(f.name, "bin/") || bytes.HasPrefix(f.data, []byte("#!")) {
		mode = 0o755
	}
	if f.isIn(dir) {
		return os.Chmod(path, mode)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	// A binary must be executable before it has its name, or a hook that starts meanwhile fails.
	staged := path + ".new"
	if err := store.WriteFile(staged, f.data); err != nil {
		return err
	}
	if err := os.Chmod(staged, mode); err != nil {
		return err
	}
	return os.Rename(staged, path)
}

// removeFiles deletes the named files, and the folders that this empties.
func removeFiles(dir string, names []string) error {
	for _, name := range names {
		if err := os.Remove(filepath.Join(dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for parent := filepath.Dir(name); parent != "."; parent = filepath.Dir(parent) {
			_ = os.Remove(filepath.Join(dir, parent)) // fails unless empty
		}
	}
	return nil
}
