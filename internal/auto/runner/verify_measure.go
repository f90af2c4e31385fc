package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"marchas/internal/auto"
	"marchas/internal/git"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/text"
	"marchas/internal/verify"
)

// measurement is a run of the checks on a tree that has no work in it, to learn what fails there.
type measurement struct {
	t       *tree
	head    string
	before  map[git.Change]bool // what git status showed
	ignored []string            // the ignored files and folders that there were
	cancel  context.CancelFunc
	done    chan struct{}
	found   verify.Results
	err     error

	tidied   bool
	handsOff bool   // the run does not start, so the person may be at work in the tree
	note     string // for the person, if the checks changed tracked files
}

// beginMeasuring starts the commands in the background.
func (t *tree) beginMeasuring(ctx context.Context, commands []string) (*measurement, error) {
	m := &measurement{t: t, before: map[git.Change]bool{}, done: make(chan struct{})}
	changes, err := t.git.Changes(ctx)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		m.before[change] = true
	}
	if _, m.ignored, err = t.git.UntrackedAndIgnored(ctx); err != nil {
		return nil, err
	}
	if m.head, err = t.git.CommitOf(ctx, "HEAD"); err != nil {
		return nil, err
	}
	ctx, m.cancel = context.WithCancel(ctx)
	job := t.job(commands)
	go func() {
		defer close(m.done)
		m.found, m.err = verify.Measure(ctx, job)
	}()
	return m, nil
}

// measure runs the commands and waits for them.
func (t *tree) measure(ctx context.Context, commands []string) (verify.Results, error) {
	m, err := t.beginMeasuring(ctx, commands)
	if err != nil {
		return nil, err
	}
	return m.results(ctx)
}

func (t *tree) job(commands []string) verify.Job {
	progress := t.Progress
	return verify.Job{Dir: t.run.Root, Commands: commands, Limit: t.run.Limit, Starting: func(command string) { progress("running " + command) }}
}

// await reports whether the checks ended before giveUp held. It cuts them off if the run must stop.
func (m *measurement) await(ctx context.Context, giveUp func() bool) bool {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-m.done:
			return true
		case <-ticker.C:
		}
		if run, err := m.t.load(); err != nil || run.WrappingUp(clock.Now()) {
			m.cancel()
		} else if ctx.Err() == nil && giveUp() {
			return false
		}
	}
}

// results waits for the checks, and clears up after them.
func (m *measurement) results(ctx context.Context) (verify.Results, error) {
	m.await(ctx, func() bool { return false })
	m.cancel()
	if !m.tidied {
		m.tidied = true
		if errors.Is(m.err, context.Canceled) && ctx.Err() == nil {
			m.err = errOutOfTime
		}
		m.err = errors.Join(m.err, m.tidy(context.WithoutCancel(ctx)))
	}
	return m.found, m.err
}

// cutOff ends checks whose results nobody needs any more.
func (m *measurement) cutOff(ctx context.Context) {
	m.cancel()
	_, _ = m.results(ctx) // a tree that could not be tidied is refused as the work begins
}

// tidy notes the new files as the checks' own, and puts back the tracked files that
// they changed, as a formatter does. Those are saved first: a person may have been editing.
func (m *measurement) tidy(ctx context.Context) error {
	t := m.t
	changes, err := t.git.Changes(ctx)
	if err != nil {
		return err
	}
	if err := m.noteCaches(ctx); err != nil {
		return err
	}
	var written, edited []string
	for _, change := range changes {
		_, isByproduct := t.run.Byproducts[change.Path]
		switch {
		case m.before[change] && !isByproduct:
		case change.Code == "??":
			written = append(written, change.Path)
		case change.Code == " M" || change.Code == " D": // what is staged is the person's
			edited = append(edited, change.Path)
		}
	}
	if len(written) > 0 && len(written) <= maxByproducts { // more count as the person's, and so are left alone
		if err := t.noteByproducts(written); err != nil {
			return err
		}
	}
	if len(edited) == 0 || m.handsOff {
		return nil
	}
	return m.putBack(ctx, edited)
}

// noteCaches notes the ignored files that have appeared, which need neither a copy nor a guard.
// A secret is more likely the person's.
func (m *measurement) noteCaches(ctx context.Context) error {
	_, ignored, err := m.t.git.UntrackedAndIgnored(ctx)
	slices.Sort(m.ignored)
	for _, name := range ignored {
		if _, was := slices.BinarySearch(m.ignored, name); !was && !isSecret(m.t.run.Root, name) {
			m.t.caches = append(m.t.caches, name)
		}
	}
	return err
}

func (m *measurement) putBack(ctx context.Context, edited []string) error {
	const what = "tracked files that changed while the verifier first ran"
	t, ref := m.t, ""
	isOther := func(name string, _ git.FileState) bool { return !slices.Contains(edited, name) }
	err := t.git.OnSnapshot(ctx, isOther, func(s git.Snapshot) (err error) {
		ref, err = t.backUp(ctx, s.Tree, what)
		return err
	})
	if err != nil {
		return err
	}
	if err := t.record(func(run *auto.Run, _ time.Time) {
		run.Saved = append(slices.Clip(run.Saved), auto.Saved{Ref: ref, What: what})
	}); err != nil {
		return err
	}
	m.note = fmt.Sprintf("%s changed while it ran; that is undone, and kept at %s.", text.Cut(strings.Join(edited, ", "), 100), ref)
	_, err = t.git.Uninterruptible().Feed(ctx, strings.Join(edited, "\x00"), "--literal-pathspecs", "restore", "--pathspec-from-file=-", "--pathspec-file-nul")
	return err
}
