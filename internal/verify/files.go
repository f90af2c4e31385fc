package verify

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"marchas/internal/git"
	"marchas/internal/sys/text"
)

// manifestLimit bounds a file that is read for its commands.
const manifestLimit = 4 << 20

// Files is a project as a folder or a commit has it. Names are relative to its root, with slashes.
type Files interface {
	// Read returns a file's text, and whether it exists.
	Read(name string) (content string, ok bool)
	// Glob returns the files that match a pattern of [path.Match], in order.
	Glob(pattern string) []string
}

// Folder is a project on disk, named by its root.
type Folder string

// Read implements [Files].
func (f Folder) Read(name string) (string, bool) {
	content, err := text.ReadFile(filepath.Join(string(f), name), manifestLimit)
	// A lock file may be past the limit, and matters only by being there.
	if err != nil {
		info, err := os.Stat(filepath.Join(string(f), name))
		return "", err == nil && info.Mode().IsRegular()
	}
	return content, true
}

// Glob implements [Files].
func (f Folder) Glob(pattern string) []string {
	names, _ := fs.Glob(os.DirFS(string(f)), pattern) // a bad pattern matches nothing
	return names
}

// Commit is a project as a commit or a tree has it.
type Commit struct {
	// Err joins the errors of git. Check it after use: a file that could not be read seemed absent.
	Err error

	fetch func(name string) (map[string][]byte, error)
	rev   string
	names []string
	read  map[string]string
}

// ReadCommit opens the files of a revision. The client must be at the top of its checkout.
func ReadCommit(ctx context.Context, client git.Client, rev string) *Commit {
	listing, err := client.Feed(ctx, "", "ls-tree", "-r", "-z", "--name-only", "--full-tree", rev)
	names := strings.FieldsFunc(listing, func(r rune) bool { return r == 0 })
	slices.Sort(names)
	fetch := func(object string) (map[string][]byte, error) { return client.Blobs(ctx, object) }
	return &Commit{Err: err, fetch: fetch, rev: rev, names: names, read: map[string]string{}}
}

// Read implements [Files].
func (c *Commit) Read(name string) (string, bool) {
	if _, exists := slices.BinarySearch(c.names, name); !exists || strings.ContainsAny(name, "\r\n") {
		return "", false
	}
	if _, known := c.read[name]; !known {
		blobs, err := c.fetch(c.rev + ":" + name)
		c.read[name], c.Err = text.Decode(blobs[c.rev+":"+name]), errors.Join(c.Err, err)
	}
	return c.read[name], true
}

// Glob implements [Files].
func (c *Commit) Glob(pattern string) []string { return matching(c.names, pattern) }

func matching(names []string, pattern string) (found []string) {
	for _, name := range names {
		if ok, _ := path.Match(pattern, name); ok { // a bad pattern matches nothing
			found = append(found, name)
		}
	}
	return found
}

// place is one folder of a project.
type place struct {
	files Files
	dir   string // "." for the root
}

func (p place) in(name string) place { return place{p.files, path.Join(p.dir, name)} }

// text returns the content of the first of these files that exists.
func (p place) text(names ...string) string {
	for _, name := range names {
		if content, ok := p.files.Read(path.Join(p.dir, name)); ok {
			return content
		}
	}
	return ""
}

// has reports whether any of these files exists.
func (p place) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, ok := p.files.Read(path.Join(p.dir, name))
		return ok
	})
}

func (p place) glob(pattern string) []string { return p.files.Glob(path.Join(p.dir, pattern)) }

// upward returns this folder and those above it, up to the root.
func (p place) upward() []place {
	places := []place{p}
	for dir := p.dir; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		places = append(places, place{p.files, dir})
	}
	return places
}
