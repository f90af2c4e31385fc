package runner

import (
	"context"
	"errors"
	"fmt"

	"marchas/internal/auto"
	"marchas/internal/git"
	"marchas/internal/git/checkout"
	"marchas/internal/sys/hint"
)

// inspect refuses a checkout in which the run could not commit. It fixes the run's base,
// and returns the untracked files that predate it.
func inspect(ctx context.Context, run *auto.Run, checkout checkout.Checkout) (preExisting []string, err error) {
	if _, err := git.CheckVersion(ctx); err != nil {
		return nil, err
	}
	client := git.Client{Dir: run.Root}
	if run.Base, err = client.CommitOf(ctx, "HEAD"); err != nil {
		return nil, err
	} else if run.Base == "" {
		return nil, hint.Add(errors.New("the git repository has no commit yet"), "make a first commit")
	}
	if operation := git.Paused(checkout.GitDir); operation != "" {
		return nil, hint.Add(fmt.Errorf("git is in the middle of a %s", operation), "complete or abort it")
	}
	if _, err := overlookedEdits(ctx, client); err != nil {
		return nil, err
	}
	if err := client.CheckCanCommit(ctx); err != nil {
		return nil, err
	}
	return client.UntrackedOrIgnored(ctx)
}
