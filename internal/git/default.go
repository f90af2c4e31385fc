package git

import (
	"context"
	"strings"
)

// RemoteDefaults lists the branch that each remote's HEAD names, as far as this clone knows.
func (c Client) RemoteDefaults(ctx context.Context) ([]string, error) {
	out, err := c.Run(ctx, "for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/**/HEAD")
	var branches []string
	for line := range strings.Lines(out) {
		head, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		if branch, ok := strings.CutPrefix(target, strings.TrimSuffix(head, "HEAD")); ok {
			branches = append(branches, branch)
		}
	}
	return branches, err
}

// FirstBranches lists the branches that began with a first commit or a clone, for as long as their reflogs remember.
func (c Client) FirstBranches(ctx context.Context) ([]string, error) {
	out, err := c.Run(ctx, "log", "--walk-reflogs", "--branches", "--no-show-signature", "--format=%gD %gs", "--")
	var branches []string
	for line := range strings.Lines(out) {
		selector, action, _ := strings.Cut(line, " ")
		if strings.HasPrefix(action, "commit (initial)") || strings.HasPrefix(action, "clone:") {
			branch, _, _ := strings.Cut(selector, "@{")
			branches = append(branches, strings.TrimPrefix(branch, Heads))
		}
	}
	return branches, err
}
