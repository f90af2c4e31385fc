package camp

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"marchas/internal/git"
	"marchas/internal/sys/paths"
)

// fetchedRefs keep, in a submodule, the commits that came from another checkout and may be on no remote yet.
const fetchedRefs = "refs/vexillum/fetched/"

// A submoduleUpdate brings a checkout's submodules in step with its HEAD, which git leaves to the person.
type submoduleUpdate struct {
	dir string
	// from is the commit that HEAD was at. A submodule that is not as that commit has it was moved by hand, and stays.
	from string
	// donor is another checkout of the project. Every worktree has its own copy of a submodule, so the
	// donor's may hold commits that were never pushed. Taking them from there also needs no network.
	donor string
	// all checks out every submodule. Otherwise one that is absent stays so, unless it is new since from.
	all bool
}

func (u submoduleUpdate) run(ctx context.Context) error {
	if paths.Missing(filepath.Join(u.dir, ".gitmodules")) {
		return nil
	}
	entries, _ := git.Client{Dir: u.dir}.Names(ctx, "config", "-z", "--file=.gitmodules", "--get-regexp", `^submodule\..*\.path$`) // fails if there are none
	var failures error
	for _, entry := range entries {
		key, path, _ := strings.Cut(entry, "\n")
		if err := u.update(ctx, strings.TrimSuffix(key, ".path"), path); err != nil {
			failures = errors.Join(failures, fmt.Errorf("submodule %s: %w", path, err))
		}
	}
	return failures
}

// update handles one submodule. Its section is "submodule.NAME".
func (u submoduleUpdate) update(ctx context.Context, section, path string) error {
	wanted, was := u.recorded(ctx, "HEAD", path), u.recorded(ctx, u.from, path)
	if wanted == "" {
		return nil
	}
	sub := git.Client{Dir: filepath.Join(u.dir, path)}
	donor := filepath.Join(u.donor, path)
	switch {
	case isCheckout(sub.Dir):
		head, _ := sub.CommitOf(ctx, "HEAD") // a clone that was cut off has none
		if head != "" && head != wanted && head != was {
			return nil
		}
	case !u.all && was != "":
		return nil
	case isCheckout(donor):
		u.cloneFrom(ctx, donor, section, path)
	}
	if isCheckout(sub.Dir) && isCheckout(donor) {
		if have, _ := sub.CommitOf(ctx, wanted); have == "" {
			// If the donor lacks it too, the update below asks the submodule's remote.
			_, _ = sub.Run(ctx, "-c", "protocol.file.allow=always", "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", donor, wanted+":"+fetchedRefs+wanted)
		}
	}
	if _, err := (git.Client{Dir: u.dir}).Run(ctx, "--literal-pathspecs", "submodule", "--quiet", "update", "--init", "--", path); err != nil || !isCheckout(sub.Dir) {
		return err // update = none leaves it absent
	}
	return submoduleUpdate{dir: sub.Dir, from: was, donor: donor, all: u.all}.run(ctx)
}

// cloneFrom clones the donor's copy, and points it at the real remote. What fails here is left to git's own update.
func (u submoduleUpdate) cloneFrom(ctx context.Context, donor, section, path string) {
	top := git.Client{Dir: u.dir}
	_, _ = top.Run(ctx, "--literal-pathspecs", "submodule", "--quiet", "init", "--", path)
	remote, err := top.Run(ctx, "config", section+".url")
	if err != nil {
		return
	}
	_, _ = top.With("VX_DONOR="+donor).Uninterruptible().Run(ctx, "-c", "protocol.file.allow=always", "--config-env="+section+".url=VX_DONOR",
		"--literal-pathspecs", "submodule", "--quiet", "update", "--", path)
	if sub := (git.Client{Dir: filepath.Join(u.dir, path)}); isCheckout(sub.Dir) {
		_, _ = sub.Uninterruptible().Run(ctx, "remote", "set-url", "origin", remote)
	}
}

// recorded is the submodule's commit as a commit of the project has it, or "".
func (u submoduleUpdate) recorded(ctx context.Context, commit, path string) string {
	if commit == "" || !filepath.IsLocal(path) {
		return ""
	}
	entry, _ := git.Client{Dir: u.dir}.Run(ctx, "--literal-pathspecs", "ls-tree", commit, "--", path)
	if fields := strings.Fields(entry); len(fields) > 2 && fields[1] == "commit" {
		return fields[2]
	}
	return ""
}

func isCheckout(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}
