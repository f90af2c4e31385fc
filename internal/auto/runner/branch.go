package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"marchas/internal/auto"
	"marchas/internal/git"
	"marchas/internal/git/checkout"
	"marchas/internal/sys/clock"
)

// protected lists the usual names of a default branch, and whatever else git takes for this repository's.
// A question that git can't answer adds no name.
func protected(ctx context.Context, checkout checkout.Checkout) []string {
	client := git.Client{Dir: checkout.Root}
	defaults, _ := client.RemoteDefaults(ctx)
	if len(defaults) == 0 {
		configured, _ := client.Run(ctx, "config", "init.defaultBranch")
		defaults, _ = client.FirstBranches(ctx)
		defaults = append(defaults, configured)
		branches, _ := client.Run(ctx, "for-each-ref", "--count=2", "--format=%(refname:lstrip=2)", git.Heads)
		if isOnlyBranch := !strings.Contains(branches, "\n"); isOnlyBranch {
			defaults = append(defaults, branches)
		}
	}
	names := []string{"main", "master", "develop", "trunk"}
	for _, name := range defaults {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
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
