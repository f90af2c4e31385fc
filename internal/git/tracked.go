package git

import "context"

// TrackedChanges is Changes without the untracked files, also those inside submodules.
func (c Client) TrackedChanges(ctx context.Context) ([]Change, error) {
	out, err := c.Feed(ctx, "", "status", "--porcelain", "-z", "--untracked-files=no", "--no-renames", "--ignore-submodules=untracked")
	return parseChanges(out), err
}

// Names runs a command that prints paths with -z, and returns them.
func (c Client) Names(ctx context.Context, args ...string) ([]string, error) {
	return c.names(ctx, args...)
}
