package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"marchas/internal/sys/hint"
)

// signingLimit is how long a signing program may take, as when it waits for a passphrase or a touch.
const signingLimit = 30 * time.Second

// CommitTree makes a commit in the user's name, signed if their settings say so. It moves no ref.
func (c Client) CommitTree(ctx context.Context, tree, parent, message string) (string, error) {
	args := []string{"commit-tree", "-p", parent, tree}
	if c.isOn(ctx, "commit.gpgsign") { // which commit-tree does not read
		args = append(args, "--gpg-sign")
	}
	limited, cancel := context.WithTimeout(ctx, signingLimit)
	defer cancel()
	// The message is UTF-8, whatever the user's editor would write.
	commit, err := c.Setting("i18n.commitEncoding=UTF-8").Feed(limited, message, args...)
	if err != nil && errors.Is(limited.Err(), context.DeadlineExceeded) {
		return "", fmt.Errorf("signing did not end within %s", signingLimit)
	}
	return strings.TrimSpace(commit), err
}

// CheckCanCommit says why CommitTree would fail for want of an identity or a signature, or returns nil.
func (c Client) CheckCanCommit(ctx context.Context) error {
	for _, who := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := c.Run(ctx, "var", who); err != nil {
			return hint.Add(fmt.Errorf("git has no identity to commit with: %s", lastComplaint(err)),
				`set one with git config --global user.name "Your Name" and git config --global user.email you@example.com`)
		}
	}
	if !c.isOn(ctx, "commit.gpgsign") {
		return nil
	}
	if _, err := c.CommitTree(ctx, "HEAD^{tree}", "HEAD", "A trial of the signing key\n"); err != nil {
		return hint.Add(fmt.Errorf("git cannot sign commits, which commit.gpgsign asks for: %w", err),
			"unlock the signing key or mend user.signingkey, or switch signing off here with git config commit.gpgsign false")
	}
	return nil
}

// lastComplaint drops the advice that git prints above its reason.
func lastComplaint(err error) string {
	said := err.Error()
	return strings.TrimPrefix(said[strings.LastIndexByte(said, '\n')+1:], "fatal: ")
}

// CleanMessage tidies a message as git commit -m does under the user's commit.cleanup.
func (c Client) CleanMessage(ctx context.Context, message string) (string, error) {
	switch mode, _ := c.Run(ctx, "config", "commit.cleanup"); mode { // unset is an error
	case "verbatim":
		return message, nil
	case "strip":
		return c.Feed(ctx, message, "stripspace", "--strip-comments")
	}
	return c.Feed(ctx, message, "stripspace")
}
