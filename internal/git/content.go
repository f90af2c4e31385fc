package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// What the search for a squash or rebase merge looks at.
const (
	mostBaseCommits   = 200
	mostBranchCommits = 20
	mostPathspecs     = 200
)

// HasContent reports whether base has, or once had, every change of tip, as it does after a
// squash or rebase merge. It writes nothing but unreferenced objects.
func (c Client) HasContent(ctx context.Context, base, tip string) (bool, error) {
	if related, err := c.Ask(ctx, "merge-base", base, tip); !related {
		return false, err
	}
	merger := c.asVX()
	// A driver such as keep-ours would make any change look merged.
	drivers, _ := c.Run(ctx, "config", "--name-only", "--get-regexp", `^merge\..*\.driver$`) // fails if there are none
	for driver := range strings.Lines(drivers) {
		merger = merger.Setting(strings.TrimSuffix(driver, "\n") + "=false")
	}
	candidates, err := c.mayHaveMerged(ctx, base, tip)
	if err != nil {
		return false, err
	}
	for _, candidate := range candidates {
		result, err := merger.merge(ctx, candidate, tip)
		if err != nil {
			return false, err
		}
		if result == addsNothing {
			if undone, err := merger.undoes(ctx, candidate, tip); err != nil || !undone {
				return err == nil, err
			}
		}
	}
	return false, nil
}

// mayHaveMerged lists base, then its commits since the fork that touch what tip touches, oldest first.
func (c Client) mayHaveMerged(ctx context.Context, base, tip string) ([]string, error) {
	paths, err := c.Names(ctx, "diff", "--name-only", "--no-renames", "-z", base+"..."+tip, "--")
	if err != nil {
		return nil, err
	}
	args := []string{"--literal-pathspecs", "rev-list", "--first-parent", "--reverse", base, "^" + tip, "--"}
	if len(paths) <= mostPathspecs {
		args = append(args, paths...)
	}
	out, err := c.Run(ctx, args...)
	commits := slices.DeleteFunc(strings.Fields(out), func(commit string) bool { return commit == base })
	return append([]string{base}, commits[:min(len(commits), mostBaseCommits)]...), err
}

type mergeResult int

const (
	conflicts mergeResult = iota
	addsNothing
	addsSomething
)

func (c Client) merge(ctx context.Context, into, from string) (mergeResult, error) {
	// The status matters too: a binary conflict prints the tree of into.
	merged, err := c.Run(ctx, "merge-tree", "--write-tree", "--no-messages", into, from)
	if ExitCode(err) == 1 {
		return conflicts, nil
	}
	if err != nil {
		return conflicts, err
	}
	tree, err := c.TreeOf(ctx, into)
	if merged == tree {
		return addsNothing, err
	}
	return addsSomething, err
}

// undoes reports whether tip takes back part of an earlier commit that base has absorbed.
// A plain merge can't see that: measured from the fork, tip then merely changes less.
func (c Client) undoes(ctx context.Context, base, tip string) (bool, error) {
	earlier, err := c.Run(ctx, "rev-list", "--first-parent", "--skip=1", "-"+strconv.Itoa(mostBranchCommits), tip, "^"+base, "--")
	if err != nil {
		return false, err
	}
	for commit := range strings.FieldsSeq(earlier) {
		if result, err := c.merge(ctx, base, commit); err != nil {
			return false, err
		} else if result != addsNothing {
			continue
		}
		asIfMerged, err := c.commitTree(ctx, base+"^{tree}", "probe", commit)
		if err != nil {
			return false, err
		}
		if result, err := c.merge(ctx, asIfMerged, tip); err != nil || result == addsSomething {
			return err == nil, err
		}
	}
	return false, nil
}
