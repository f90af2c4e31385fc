package camp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"marchas/internal/clock"
	"marchas/internal/git"
	"marchas/internal/task"
	"marchas/internal/text"
)

const (
	// rescueRefs holds a ref for each discard that dropped something: ID/TIME.
	rescueRefs = "refs/vexillum/discarded/"
	rescueTime = "20060102-150405.000"
	// A rescue is deleted once it is old and there are many newer ones; a wrong clock alone deletes none.
	rescueDays  = 90
	keptRescues = 100
)

// discard says what is given up, saves whatever no branch holds, and resets the camp.
func (s *strike) discard(ctx context.Context) error {
	for _, commit := range s.verdict.unlanded {
		s.voice.Printf("unlanded commit: %s\n", text.Line(commit.String()))
	}
	if !s.present {
		return nil
	}
	camp := git.Client{Dir: s.Path}
	dirt, err := camp.AllDirt(ctx)
	if err != nil {
		return err
	}
	dirt = slices.DeleteFunc(dirt, func(change git.Dirt) bool { return strings.HasSuffix(change.Path, "/") }) // nested repositories stay
	loose, err := camp.LooseCommits(ctx)
	if err != nil {
		return err
	}
	if len(dirt)+len(loose) > 0 {
		ref := rescueRefs + s.ID + "/" + clock.Now().UTC().Format(rescueTime)
		if err := camp.Rescue(ctx, ref, "vx strike "+s.ID+" --discard"); err != nil {
			return fmt.Errorf("nothing is discarded, since it could not be saved first: %w", err)
		}
		for _, commit := range loose {
			s.voice.Printf("commit on no branch: %s\n", text.Line(commit.String()))
		}
		for _, change := range dirt {
			s.voice.Printf("uncommitted change: %s\n", task.DescribeChange(change))
		}
		s.voice.Printf("saved to %s\nto get the files back, run git restore --source %s . in a clean checkout\n", ref, ref)
		s.expireRescues(ctx)
	}
	return camp.Scrub(ctx)
}

// expireRescues does what it can; the next discard tries again.
func (s *strike) expireRescues(ctx context.Context) {
	out, _ := s.Git().Run(ctx, "for-each-ref", "--format=%(refname)", rescueRefs)
	refs := strings.Fields(out)
	stamp := func(ref string) string { return ref[strings.LastIndexByte(ref, '/')+1:] }
	slices.SortFunc(refs, func(a, b string) int { return strings.Compare(stamp(a), stamp(b)) })
	oldest := clock.Now().UTC().AddDate(0, 0, -rescueDays).Format(rescueTime)
	for _, ref := range refs[:max(0, len(refs)-keptRescues)] {
		if stamp(ref) < oldest {
			_, _ = s.Git().Run(ctx, "update-ref", "-d", ref)
		}
	}
}
