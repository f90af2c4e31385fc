package git

import (
	"context"
	"slices"
	"strings"
)

// TrackedChanges is Changes without the untracked files, also those inside submodules.
func (c Client) TrackedChanges(ctx context.Context) ([]Change, error) {
	out, err := c.Feed(ctx, "", "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=untracked")
	return parseChanges(out), err
}

// untracked lists the files that git neither tracks nor ignores. A nested repository ends in a slash.
func (c Client) untracked(ctx context.Context) ([]string, error) {
	return c.Names(ctx, "ls-files", "-z", "--others", "--exclude-standard")
}

// SeeingUntracked calls do with a client whose git diff shows the untracked files as new. The user's
// index is not touched. The client must be at the top of its checkout.
func (c Client) SeeingUntracked(ctx context.Context, do func(Client) error) error {
	untracked, err := c.untracked(ctx)
	if err != nil {
		return err
	}
	untracked = slices.DeleteFunc(untracked, func(name string) bool { return strings.HasSuffix(name, "/") }) // nested repositories
	if len(untracked) == 0 {
		return do(c)
	}
	return c.onIndexCopy(ctx, func(onCopy Client) error {
		add := []string{"--literal-pathspecs", "add", "--intent-to-add", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"}
		if _, err := onCopy.Feed(ctx, strings.Join(untracked, "\x00"), add...); err != nil {
			return err
		}
		return do(onCopy)
	})
}
