package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"marchas/internal/sys/scratch"
)

const submoduleMode = "160000"

// entry is one file in the index.
type entry struct {
	path, mode, id                string
	assumeUnchanged, skipWorktree bool
}

// masked reports whether git has been told to overlook edits to the file.
func (e entry) masked() bool { return e.assumeUnchanged || e.skipWorktree }

func (c Client) index(ctx context.Context) ([]entry, error) {
	records, err := c.Names(ctx, "ls-files", "-v", "--stage", "-z")
	entries := make([]entry, 0, len(records))
	for _, record := range records {
		// A record is "TAG MODE ID STAGE", a tab and the path. A small letter stands for assume-unchanged.
		about, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(about); len(fields) == 4 {
			tag := fields[0]
			entries = append(entries, entry{
				path: path, mode: fields[1], id: fields[2],
				assumeUnchanged: tag == "h" || tag == "s", skipWorktree: tag == "S" || tag == "s",
			})
		}
	}
	return entries, err
}

// onIndexCopy calls do with a client that works on a throwaway copy of the index.
func (c Client) onIndexCopy(ctx context.Context, do func(Client) error) error {
	folder, err := scratch.New()
	if err != nil {
		return err
	}
	defer folder.Remove()
	index := filepath.Join(folder.Path, "index")
	if err := c.copyIndex(ctx, index); err != nil {
		return err
	}
	// With core.safecrlf, one file with the other line ending would keep every file from being saved.
	return do(c.With("GIT_INDEX_FILE=" + index).Setting("core.safecrlf=false"))
}

// copyIndex keeps the file's time, by which git knows the entries that it can't trust.
func (c Client) copyIndex(ctx context.Context, to string) error {
	from, err := c.PathOf(ctx, "index")
	if err != nil {
		return err
	}
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// PathOf returns where git keeps one of its own files for this checkout.
func (c Client) PathOf(ctx context.Context, name string) (string, error) {
	return c.Run(ctx, "rev-parse", "--path-format=absolute", "--git-path", name)
}

func (c Client) updateIndex(ctx context.Context, paths []string, options ...string) error {
	if len(paths) == 0 {
		return nil
	}
	_, err := c.Feed(ctx, joinNames(paths), slices.Concat([]string{"update-index"}, options, []string{"-z", "--stdin"})...)
	return err
}

// setEntries writes entries without looking at their files, and so without a size, a time or a mark.
func (c Client) setEntries(ctx context.Context, entries []entry) error {
	if len(entries) == 0 {
		return nil
	}
	var records []string
	for _, e := range entries {
		records = append(records, e.mode+" "+e.id+"\t"+e.path)
	}
	_, err := c.Feed(ctx, joinNames(records), "update-index", "-z", "--index-info")
	return err
}

// difference is a file that may differ between the working tree and the index or a commit.
type difference struct {
	was    entry
	mode   string // now
	status string // git's letter
}

// differences runs diff-files or diff-index.
func (c Client) differences(ctx context.Context, command string, args ...string) ([]difference, error) {
	fields, err := c.Names(ctx, slices.Concat([]string{command, "-z", "--raw", "--no-abbrev", "--no-renames"}, args)...)
	var found []difference
	for ; len(fields) >= 2; fields = fields[2:] {
		// A record is ":OLDMODE NEWMODE OLDID NEWID STATUS", and the next field its path.
		if raw := strings.Fields(strings.TrimPrefix(fields[0], ":")); len(raw) == 5 {
			found = append(found, difference{was: entry{path: fields[1], mode: raw[0], id: raw[2]}, mode: raw[1], status: raw[4]})
		}
	}
	return found, err
}

func (c Client) onDisk(path string) bool {
	_, err := os.Lstat(filepath.Join(c.Dir, path))
	return err == nil
}

// belongsOnDisk returns a test that passes all but the files that a sparse checkout leaves out.
func (c Client) belongsOnDisk(ctx context.Context) func(path string) bool {
	sparse := sync.OnceValue(func() bool { return c.isOn(ctx, "core.sparseCheckout") })
	return func(path string) bool { return c.onDisk(path) || !sparse() }
}

func (c Client) isOn(ctx context.Context, setting string) bool {
	value, _ := c.Run(ctx, "config", "--type=bool", setting) // unset is an error
	return value == "true"
}

// unmask makes git look again at the files marked assume-unchanged or skip-worktree that pass the test.
func (c Client) unmask(ctx context.Context, test func(path string) bool) error {
	entries, err := c.index(ctx)
	if err != nil {
		return err
	}
	var paths []string
	for _, e := range entries {
		if e.masked() && test(e.path) {
			paths = append(paths, e.path)
		}
	}
	// git takes one of the two at a time.
	if err := c.updateIndex(ctx, paths, "--no-assume-unchanged"); err != nil {
		return err
	}
	return c.updateIndex(ctx, paths, "--no-skip-worktree")
}

// refreshIndex makes git judge by content each file that looks changed. Left to itself it takes
// another size for a change, though the file may only have been written with other line endings.
func (c Client) refreshIndex(ctx context.Context) error {
	suspects, err := c.differences(ctx, "diff-files", "--ignore-submodules", "--diff-filter=M", "-0")
	if err != nil || len(suspects) == 0 {
		return err
	}
	var entries []entry
	for _, suspect := range suspects {
		entries = append(entries, suspect.was)
	}
	if err := c.setEntries(ctx, entries); err != nil {
		return err
	}
	_, err = c.Run(ctx, "update-index", "-q", "--unmerged", "--refresh")
	return err
}

// ResetIndex makes the index agree with HEAD, and changes no file. Each file keeps its
// assume-unchanged or skip-worktree mark. The client must be at the top of its checkout.
func (c Client) ResetIndex(ctx context.Context) error {
	c = c.Uninterruptible()
	before, err := c.index(ctx)
	if err != nil {
		return err
	}
	if _, err := c.Run(ctx, "reset", "--quiet"); err != nil {
		return err
	}
	if err := c.restoreMarks(ctx, slices.DeleteFunc(before, func(e entry) bool { return !e.masked() })); err != nil {
		return err
	}
	return c.refreshIndex(ctx)
}

// restoreMarks puts back the marks that git drops from an entry when it replaces it.
func (c Client) restoreMarks(ctx context.Context, masked []entry) error {
	if len(masked) == 0 {
		return nil
	}
	was := map[string]entry{}
	for _, e := range masked {
		was[e.path] = e
	}
	entries, err := c.index(ctx)
	if err != nil {
		return err
	}
	var assumed, skipped []string
	for _, e := range entries {
		if was[e.path].assumeUnchanged && !e.assumeUnchanged {
			assumed = append(assumed, e.path)
		}
		if was[e.path].skipWorktree && !e.skipWorktree {
			skipped = append(skipped, e.path)
		}
	}
	return errors.Join(c.updateIndex(ctx, assumed, "--assume-unchanged"), c.updateIndex(ctx, skipped, "--skip-worktree"))
}
