package dial

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"marchas/internal/phone"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// polite keeps the buttons of an open question in place, whichever process on
// this machine asked it. ntfy's iOS app gives all of its notifications the
// buttons of the latest message that has any.
//
// An open question is a locked file named after the moment it was asked, so it
// closes when its process dies.
type polite struct{ phone.Channel }

// lookEvery is how often an open question looks for later ones.
const lookEvery = 250 * time.Millisecond

func openFolder() string { return paths.State("phone", "open") }

// Notify leaves out the Stop button while a question is open. Picks can't be
// left out, so they count as a short question, after which the others show again.
func (p polite) Notify(ctx context.Context, n phone.Notice) error {
	if len(openQuestions()) == 0 {
		return p.Channel.Notify(ctx, n)
	}
	if n.NoStop = true; len(n.Picks) > 0 {
		_, done := openQuestion()
		defer done()
		defer clock.Pause(ctx, 3*lookEvery)
	}
	return p.Channel.Notify(ctx, n)
}

// openQuestion marks a question as open. On a full disk it can't, which must not cost the question.
func openQuestion() (name string, done func()) {
	name = fmt.Sprintf("%020d-%d", time.Now().UnixNano(), os.Getpid())
	path := filepath.Join(openFolder(), name)
	unlock, err := store.Lock(path, time.Second)
	if err != nil {
		return name, func() {}
	}
	return name, func() {
		_ = os.Remove(path) // or the next look does
		unlock()
	}
}

// Ask shows the question again once those asked after it have closed.
func (p polite) Ask(ctx context.Context, q phone.Question) (phone.Answer, error) {
	name, done := openQuestion()
	defer done()

	looking, stop := context.WithCancel(ctx)
	defer stop()
	again := make(chan struct{}, 1)
	go func() {
		for wasCovered := false; clock.Pause(looking, lookEvery); {
			covered := slices.ContainsFunc(openQuestions(), func(other string) bool { return other > name })
			if wasCovered && !covered && len(again) == 0 {
				again <- struct{}{}
			}
			wasCovered = covered
		}
	}()
	q.Again = again
	return p.Channel.Ask(ctx, q)
}

// openQuestions names the open questions, and removes the files of dead askers.
func openQuestions() (names []string) {
	files, _ := os.ReadDir(openFolder())
	for _, file := range files {
		path := filepath.Join(openFolder(), file.Name())
		switch unlock, err := store.Lock(path, 0); {
		case err == nil:
			_ = os.Remove(path)
			unlock()
		case errors.Is(err, store.ErrLocked):
			names = append(names, file.Name())
		}
	}
	return names
}
