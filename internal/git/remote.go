package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// OriginURLs returns origin's URL as it is configured, and as insteadOf
// rewrites it. It returns none if there is no such remote.
func (c Client) OriginURLs(ctx context.Context) ([]string, error) {
	configured, err := c.Run(ctx, "config", "--get-all", "remote.origin.url")
	if ExitCode(err) == 1 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	first, _, _ := strings.Cut(configured, "\n")
	rewritten, err := c.Run(ctx, "remote", "get-url", "origin")
	return []string{first, rewritten}, err
}

// OriginTips asks origin for the tips of these branches. One that origin lacks
// is not in the result.
func (c Client) OriginTips(ctx context.Context, branches ...string) (map[string]string, error) {
	args := []string{"ls-remote", "origin"}
	for _, branch := range branches {
		args = append(args, "refs/heads/"+branch)
	}
	out, err := c.Run(ctx, args...)
	tips := map[string]string{}
	for line := range strings.SplitSeq(out, "\n") {
		// The patterns match by suffix, so whole names are the keys.
		if commit, branch, ok := strings.Cut(line, "\trefs/heads/"); ok {
			tips[branch] = commit
		}
	}
	return tips, err
}

// FetchCommit makes sure that commit, the tip of origin's branch, is in the
// repository. It moves no ref.
func (c Client) FetchCommit(ctx context.Context, branch, commit string) error {
	if _, err := c.Run(ctx, "cat-file", "-e", commit+"^{commit}"); err == nil {
		return nil
	}
	_, err := c.Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no", "--refmap=", "origin", "refs/heads/"+branch)
	return err
}

// ErrPushBehind marks a push that would drop what origin holds, or whose lease failed.
var ErrPushBehind = errors.New("origin holds other commits")

// Push sends exactly commit to origin's branch, whatever push.default,
// remote.origin.push and push.followTags say. With a lease it may replace that
// one commit; without, it only fast-forwards.
func (c Client) Push(ctx context.Context, commit, branch, lease string) error {
	if commit == "" { // an empty source deletes the branch
		return errors.New("there is no commit to push")
	}
	ref := "refs/heads/" + branch
	args := []string{"push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"}
	if lease != "" {
		args = append(args, "--force-with-lease="+ref+":"+lease)
	}
	out, err := c.Run(ctx, append(args, "origin", commit+":"+ref)...)
	if err == nil {
		return nil
	}
	switch summary := pushRefusal(out, ref); {
	case strings.HasPrefix(summary, "[rejected]"):
		return fmt.Errorf("%w: %s", ErrPushBehind, summary)
	case summary != "":
		return fmt.Errorf("%s: %w", summary, err)
	case out != "": // a pre-push hook's words
		return fmt.Errorf("%w\n%s", err, out)
	}
	return err
}

// pushRefusal returns the summary with which --porcelain refused ref, or "".
func pushRefusal(out, ref string) string {
	for line := range strings.SplitSeq(out, "\n") {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 && fields[0] == "!" && strings.HasSuffix(fields[1], ":"+ref) {
			return fields[2]
		}
	}
	return ""
}
