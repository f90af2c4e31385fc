package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/git"
	"marchas/internal/git/checkout"
	"marchas/internal/sys/clock"
)

func protected(ctx context.Context, checkout checkout.Checkout) []string {
	names := []string{"main", "master", "develop"}
	client := git.Client{Dir: checkout.Root}
	origins, _ := client.Run(ctx, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") // for both, unset is an error
	fallback, _ := client.Run(ctx, "config", "init.defaultBranch")
	if name := cmp.Or(strings.TrimPrefix(origins, "refs/remotes/origin/"), fallback); name != "" && !slices.Contains(names, name) {
		names = append(names, name)
	}
	return names
}

// branchFor returns the current branch, or a free name for a new one if that is protected.
func (t *tree) branchFor(ctx context.Context, current, task string) (string, error) {
	if current != "" && !slices.Contains(t.run.Protected, current) {
		return current, nil
	}
	name := auto.BranchName(clock.Now(), task)
	if tip, _ := t.git.BranchTip(ctx, "auto"); tip != "" { // git can't have both auto and auto/…
		name = strings.Replace(name, "/", "-", 1)
	}
	for n, free := 2, name; ; n++ {
		if tip, err := t.git.BranchTip(ctx, free); tip == "" || err != nil {
			return free, err
		}
		free = fmt.Sprintf("%s-%d", name, n)
	}
}
