package git

import (
	"context"
	"fmt"
	"strings"
)

// Heads is the namespace of branches. Always spell it out: a tag of the same name would win.
const Heads = "refs/heads/"

// Commit is one line of a log.
type Commit struct {
	Hash    string
	Subject string
}

func (c Commit) String() string { return Short(c.Hash) + " " + c.Subject }

// Short abbreviates a hash for a message.
func Short(hash string) string { return hash[:min(len(hash), 12)] }

// IsHash reports whether s is a full object name, and not the one that stands for none.
func IsHash(s string) bool {
	const sha1, sha256 = 40, 64
	return (len(s) == sha1 || len(s) == sha256) && strings.Trim(s, "0123456789abcdef") == "" && strings.Trim(s, "0") != ""
}

// CommitOf returns the commit that rev names, or "" if the repository has none.
func (c Client) CommitOf(ctx context.Context, rev string) (string, error) {
	hash, err := c.Run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
	if ExitCode(err) == 1 {
		return "", nil
	}
	return hash, err
}

// TreeOf returns the tree of a commit, which must exist.
func (c Client) TreeOf(ctx context.Context, commit string) (string, error) {
	return c.Run(ctx, "rev-parse", commit+"^{tree}")
}

// BranchTip returns the commit of a local branch, or "" if there is no such branch.
func (c Client) BranchTip(ctx context.Context, branch string) (string, error) {
	if strings.ContainsAny(branch, "~^:") || strings.Contains(branch, "@{") { // a revision, not a name
		return "", nil
	}
	return c.CommitOf(ctx, Heads+branch)
}

// IsAncestor reports whether the history of tip holds commit. Both must exist.
func (c Client) IsAncestor(ctx context.Context, commit, tip string) (bool, error) {
	return c.Ask(ctx, "merge-base", "--is-ancestor", commit, tip)
}

// Commits lists what tip has and base lacks, oldest first.
func (c Client) Commits(ctx context.Context, base, tip string) ([]Commit, error) {
	return c.log(ctx, tip, "^"+base)
}

func parseCommits(out string) []Commit {
	var commits []Commit
	for line := range strings.SplitSeq(out, "\n") {
		if hash, subject, _ := strings.Cut(line, " "); IsHash(hash) {
			commits = append(commits, Commit{hash, subject})
		}
	}
	return commits
}

// LooseCommits lists the commits that only HEAD holds, and that leaving it would lose.
func (c Client) LooseCommits(ctx context.Context) ([]Commit, error) {
	return c.log(ctx, "--ignore-missing", "HEAD", "--not", "--branches", "--tags", "--remotes")
}

func (c Client) log(ctx context.Context, revisions ...string) ([]Commit, error) {
	args := append([]string{"rev-list", "--reverse", "--topo-order", "--no-commit-header", "--encoding=UTF-8", "--format=%H %s"}, revisions...)
	out, err := c.Run(ctx, append(args, "--")...)
	return parseCommits(out), err
}

// DeleteBranch deletes branch and its settings, unless it has moved from tip.
// It is for the caller to know that no worktree has it checked out.
func (c Client) DeleteBranch(ctx context.Context, branch, tip string) error {
	if !IsHash(tip) { // with an empty or zero old value, update-ref deletes unconditionally
		return fmt.Errorf("%q is not a commit", tip)
	}
	if _, err := c.Uninterruptible().Run(ctx, "update-ref", "--no-deref", "-d", Heads+branch, tip); err != nil {
		return err
	}
	_, _ = c.Uninterruptible().Run(ctx, "config", "--remove-section", "branch."+branch) // most have no section
	return nil
}

// CurrentBranch returns the branch that is checked out, or "" on a detached HEAD.
func (c Client) CurrentBranch(ctx context.Context) (string, error) {
	ref, err := c.Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	if ExitCode(err) == 1 {
		return "", nil
	}
	return strings.TrimPrefix(ref, Heads), err
}
