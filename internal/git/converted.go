package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Converted lists the tracked files that git does not store as they are on disk, because it
// changes their line endings or passes them through a filter. A checkout may not give such a file
// back: a filter may drop a notebook's output. Git LFS does give its files back, and they are not listed.
func (c Client) Converted(ctx context.Context) ([]string, error) {
	entries, err := c.converted(ctx, func(string) bool { return true }, func(filter string) bool { return filter != "lfs" })
	var paths []string
	for _, e := range entries {
		paths = append(paths, e.path)
	}
	return paths, err
}

// ChecksOutAs reports whether a checkout of commit would write exactly the content to path.
func (c Client) ChecksOutAs(ctx context.Context, commit, path string, content []byte) bool {
	out, err := c.Feed(ctx, "", "cat-file", "--filters", commit+":"+path)
	return err == nil && out == string(content)
}

// converted returns the entries whose file has another size than its blob, and whose path and filter pass the tests.
func (c Client) converted(ctx context.Context, wanted, wantedFilter func(string) bool) ([]entry, error) {
	entries, err := c.index(ctx)
	if err != nil {
		return nil, err
	}
	// Only files on disk are asked about: a partial clone would fetch the others.
	sizes := map[string]int64{}
	var ids []string
	for _, e := range entries {
		if !wanted(e.path) {
			continue
		}
		if info, err := os.Lstat(filepath.Join(c.Dir, e.path)); err == nil && info.Mode().IsRegular() {
			sizes[e.path], ids = info.Size(), append(ids, e.id)
		}
	}
	blobs, err := c.DescribeBlobs(ctx, ids...)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		size, onDisk := sizes[e.path]
		return !onDisk || size == blobs[e.id].Size
	})
	filters, err := c.filters(ctx, entries)
	return slices.DeleteFunc(entries, func(e entry) bool { return !wantedFilter(filters[e.path]) }), err
}

// filters returns the name of the filter of each file that has one.
func (c Client) filters(ctx context.Context, entries []entry) (map[string]string, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	var paths []string
	for _, e := range entries {
		paths = append(paths, e.path)
	}
	out, err := c.Feed(ctx, joinNames(paths), "check-attr", "-z", "--stdin", "filter")
	filters := map[string]string{}
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		if path, value := fields[0], fields[2]; value != "unspecified" && value != "unset" {
			filters[path] = value
		}
	}
	return filters, err
}

// stageWithLineEndings stages files for a backup, with the line endings that they have.
// A filter still applies, since it may encrypt a file or keep a large one out of the repository.
func (c Client) stageWithLineEndings(ctx context.Context, paths []string) error {
	if err := c.updateIndex(ctx, paths, "--add", "--replace"); err != nil {
		return err
	}
	sorted := slices.Sorted(slices.Values(paths))
	staged := func(path string) bool {
		_, found := slices.BinarySearch(sorted, path)
		return found
	}
	entries, err := c.converted(ctx, staged, func(filter string) bool { return filter == "" })
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(entries, 100) { // which keeps the command line short
		args := []string{"hash-object", "-w", "--no-filters", "--"}
		for _, e := range batch {
			args = append(args, e.path)
		}
		ids, err := c.Run(ctx, args...)
		if err != nil {
			return err
		}
		for i, id := range strings.Fields(ids) {
			batch[i].id = id
		}
	}
	return c.setEntries(ctx, entries)
}
