package camp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"marchas/internal/git"
	"marchas/internal/sys/text"
	"marchas/internal/vx/task"
)

// discardedRefs holds a ref for each discard that dropped something.
const discardedRefs = "refs/vexillum/discarded"

// discard says what is given up, saves whatever no branch holds, and resets the camp.
func (s *strike) discard(ctx context.Context) error {
	for _, commit := range s.verdict.unlanded {
		s.out.Printf("unlanded commit: %s\n", text.Line(commit.String()))
	}
	if !s.present {
		return nil
	}
	camp := git.Client{Dir: s.Path}
	changes, err := camp.AllChanges(ctx)
	if err != nil {
		return err
	}
	changes = slices.DeleteFunc(changes, func(change git.Change) bool { return strings.HasSuffix(change.Path, "/") }) // nested repositories stay
	loose, err := camp.LooseCommits(ctx)
	if err != nil {
		return err
	}
	if len(changes)+len(loose) > 0 {
		ref, err := camp.Backup(ctx, discardedRefs, s.ID, "vx strike "+s.ID+" --discard")
		if err != nil {
			return fmt.Errorf("nothing is discarded, since it could not be saved first: %w", err)
		}
		for _, commit := range loose {
			s.out.Printf("commit on no branch: %s\n", text.Line(commit.String()))
		}
		for _, change := range changes {
			s.out.Printf("uncommitted change: %s\n", task.DescribeChange(change))
		}
		s.out.Printf("saved to %s\nto get the files back, run git restore --source %s . in a clean checkout\n", ref, ref)
	}
	return camp.DiscardChanges(ctx)
}
