package git

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// IsShallow reports whether the repository's history is cut off, so that related commits may seem unrelated.
func (c Client) IsShallow(ctx context.Context) bool {
	answer, _ := c.Run(ctx, "rev-parse", "--is-shallow-repository") // it only chooses a hint
	return answer == "true"
}

// History holds the commits in which some branches differ. Reading it takes three runs of git,
// however many branches there are.
type History struct {
	tips    map[string]string
	parents map[string][]string
}

// ReadHistory reads what sets these local branches apart. A branch that does not exist is left out.
func (c Client) ReadHistory(ctx context.Context, branches []string) (History, error) {
	history := History{tips: map[string]string{}, parents: map[string][]string{}}
	refs, err := c.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", Heads)
	if err != nil {
		return history, err
	}
	for line := range strings.SplitSeq(refs, "\n") {
		if tip, branch, _ := strings.Cut(line, " "+Heads); slices.Contains(branches, branch) {
			history.tips[branch] = tip
		}
	}
	tips := slices.Compact(slices.Sorted(maps.Values(history.tips)))
	if len(tips) < 2 {
		return history, nil
	}
	args := append([]string{"rev-list", "--parents"}, tips...)
	// What every branch has counts for none of them. Unrelated branches have no such commit.
	if shared, err := c.Run(ctx, append([]string{"merge-base", "--octopus"}, tips...)...); err == nil {
		args = append(args, "^"+shared)
	}
	commits, err := c.Run(ctx, append(args, "--")...)
	for line := range strings.Lines(commits) {
		hashes := strings.Fields(line)
		history.parents[hashes[0]] = hashes[1:]
	}
	return history, err
}

// Distance counts the commits that only branch has, and those that only base has.
// It is not known if either of them does not exist.
func (h History) Distance(branch, base string) (ahead, behind int, known bool) {
	if h.tips[branch] == "" || h.tips[base] == "" {
		return 0, 0, false
	}
	ours, theirs := h.reachable(h.tips[branch]), h.reachable(h.tips[base])
	shared := 0
	for commit := range ours {
		if theirs[commit] {
			shared++
		}
	}
	return len(ours) - shared, len(theirs) - shared, true
}

func (h History) reachable(tip string) map[string]bool {
	seen := map[string]bool{}
	for queue := []string{tip}; len(queue) > 0; queue = queue[1:] {
		if parents, listed := h.parents[queue[0]]; listed && !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, parents...)
		}
	}
	return seen
}
