package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// FileDiff is how one file differs between two commits. Paths are raw bytes,
// and need not be UTF-8.
type FileDiff struct {
	// Status is git's letter: A, D, M, R or T.
	Status byte
	Path   string
	// OldPath is set for a rename.
	OldPath string
	// OldBlob and NewBlob are empty where that side has no regular file.
	OldBlob, NewBlob      string
	Insertions, Deletions int
}

// Diff lists the files that differ between two commits, in one run of git that
// the user's diff settings do not affect.
func (c Client) Diff(ctx context.Context, from, to string) ([]FileDiff, error) {
	out, err := c.Feed(ctx, "", "diff-tree", "-r", "-z", "-M", "--raw", "--numstat", "--no-abbrev", "--ignore-submodules=none", from, to, "--")
	if err != nil {
		return nil, err
	}
	return parseDiff(out)
}

// parseDiff reads a raw record for each file, then a numstat record for each.
func parseDiff(out string) ([]FileDiff, error) {
	short := false
	next := func() string {
		field, rest, found := strings.Cut(out, "\x00")
		out, short = rest, short || !found
		return field
	}
	blob := func(mode, id string) string {
		if !strings.HasPrefix(mode, "100") {
			return ""
		}
		return id
	}
	var files []FileDiff
	for strings.HasPrefix(out, ":") {
		record := next()
		raw := strings.Fields(record[1:])
		if len(raw) != 5 {
			return nil, fmt.Errorf("git diff-tree printed the unknown record %q", record)
		}
		file := FileDiff{Status: raw[4][0], OldBlob: blob(raw[0], raw[2]), NewBlob: blob(raw[1], raw[3]), Path: next()}
		if file.Status == 'R' {
			file.OldPath, file.Path = file.Path, next()
		}
		files = append(files, file)
	}
	for i := range files {
		insertions, rest, _ := strings.Cut(next(), "\t")
		deletions, _, _ := strings.Cut(rest, "\t")
		// A binary file has - for both, which counts as none.
		files[i].Insertions, _ = strconv.Atoi(insertions)
		files[i].Deletions, _ = strconv.Atoi(deletions)
		if files[i].Status == 'R' {
			next()
			next()
		}
	}
	if short || out != "" {
		return nil, fmt.Errorf("git diff-tree printed a list of %d files that does not add up", len(files))
	}
	return files, nil
}

// Differing lists the paths that differ between two trees in one of the ways that --diff-filter names.
func (c Client) Differing(ctx context.Context, from, to, filter string) ([]string, error) {
	return c.Names(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter="+filter, from, to, "--")
}

// SkippingLargeFiles returns a client whose diffs take a file of over 4 MiB for binary, and do not read it.
func (c Client) SkippingLargeFiles() Client { return c.Setting("core.bigFileThreshold=4m") }

// Blob is what git knows of a file's content without reading it.
type Blob struct {
	ID   string
	Size int64
}

// DescribeBlobs is Blobs without the contents.
func (c Client) DescribeBlobs(ctx context.Context, names ...string) (map[string]Blob, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := c.Feed(ctx, strings.Join(names, "\n")+"\n", "cat-file", "--batch-check")
	blobs, lines := map[string]Blob{}, strings.Split(out, "\n")
	for i, name := range names[:min(len(names), len(lines))] {
		var blob Blob
		if _, err := fmt.Sscanf(lines[i], "%s blob %d", &blob.ID, &blob.Size); err == nil && IsHash(blob.ID) {
			blobs[name] = blob
		}
	}
	return blobs, err
}

// Blobs reads many objects in one run of git. A name is an object id or
// COMMIT:PATH, without a line break; one that is no blob is left out.
func (c Client) Blobs(ctx context.Context, names ...string) (map[string][]byte, error) {
	if len(names) == 0 {
		return nil, nil
	}
	out, err := c.Feed(ctx, strings.Join(names, "\n")+"\n", "cat-file", "--batch", "--follow-symlinks")
	if err != nil {
		return nil, err
	}
	return parseBlobs(out, names)
}

func parseBlobs(out string, names []string) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	for _, name := range names {
		header, rest, _ := strings.Cut(out, "\n")
		if out = rest; header == name+" missing" {
			continue
		}
		kind, length, _ := strings.Cut(header[strings.IndexByte(header, ' ')+1:], " ")
		if length == "" { // a link that leads nowhere has no id
			length = kind
		}
		size, err := strconv.Atoi(length)
		if err != nil || size < 0 || size >= len(out) {
			return nil, fmt.Errorf("git cat-file printed %q for %s", header, name)
		}
		if kind == "blob" {
			blobs[name] = []byte(out[:size])
		}
		out = out[size+1:]
	}
	return blobs, nil
}

// MergeBase returns the commit from which a and b diverge, or "" if they share no history.
func (c Client) MergeBase(ctx context.Context, a, b string) (string, error) {
	commit, err := c.Run(ctx, "merge-base", a, b)
	if ExitCode(err) == 1 {
		return "", nil
	}
	return commit, err
}
