package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// RemoteOf returns the remote that takes work which is based on a branch: origin, else the
// one that the branch follows, else the only one. It is "" if none of these exists.
func (c Client) RemoteOf(ctx context.Context, base string) (string, error) {
	listed, err := c.Run(ctx, "remote")
	remotes := strings.Fields(listed)
	followed, _ := c.Run(ctx, "config", "--get", "branch."+base+".remote") // it need not follow any
	for _, name := range []string{"origin", followed} {
		if slices.Contains(remotes, name) {
			return name, nil
		}
	}
	if len(remotes) == 1 {
		return remotes[0], nil
	}
	return "", err
}

// RemoteURLs returns a remote's URL as it is configured, and as insteadOf
// rewrites it. It returns none if there is no such remote.
func (c Client) RemoteURLs(ctx context.Context, remote string) ([]string, error) {
	configured, err := c.Run(ctx, "config", "--get-all", "remote."+remote+".url")
	if ExitCode(err) == 1 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	first, _, _ := strings.Cut(configured, "\n")
	rewritten, err := c.Run(ctx, "remote", "get-url", "--", remote)
	return []string{first, rewritten}, err
}

// RemoteTips asks a remote for the tips of these branches. One that it lacks
// is not in the result.
func (c Client) RemoteTips(ctx context.Context, remote string, branches ...string) (map[string]string, error) {
	args := []string{"ls-remote", "--", remote}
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

// FetchCommit makes sure that commit, the tip of a remote's branch, is in the
// repository. It moves no ref.
func (c Client) FetchCommit(ctx context.Context, remote, branch, commit string) error {
	if _, err := c.Run(ctx, "cat-file", "-e", commit+"^{commit}"); err == nil {
		return nil
	}
	_, err := c.Run(ctx, "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc", "--recurse-submodules=no", "--refmap=", "--", remote, "refs/heads/"+branch)
	return err
}

// ErrPushBehind marks a push that would drop what the remote holds, or whose lease failed.
var ErrPushBehind = errors.New("the remote holds other commits")

// Push sends exactly commit to a remote's branch, whatever push.default,
// remote.NAME.push and push.followTags say. With a lease it may replace that
// one commit; without, it only fast-forwards.
func (c Client) Push(ctx context.Context, remote, commit, branch, lease string) error {
	if commit == "" { // an empty source deletes the branch
		return errors.New("there is no commit to push")
	}
	ref := "refs/heads/" + branch
	args := []string{"push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"}
	if lease != "" {
		args = append(args, "--force-with-lease="+ref+":"+lease)
	}
	out, err := c.Run(ctx, append(args, "--", remote, commit+":"+ref)...)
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
