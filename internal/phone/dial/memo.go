package dial

import (
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
)

// keepMemos is far longer than a run lasts.
const keepMemos = 7 * 24 * time.Hour

// A memo implements phone.Memo with one record per run and channel.
type memo struct{ file store.File[memoRecord] }

type memoRecord struct {
	Value   string    `json:"value"`
	FixedAt time.Time `json:"fixed_at"`
}

func newMemo(channel, run string) memo {
	return memo{store.File[memoRecord]{Path: paths.State("phone", channel, run+".json"), Version: 1}}
}

func (m memo) Recall() (string, error) {
	record, err := m.file.Load()
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return record.Value, err
}

func (m memo) Fix(value string) (string, error) {
	if kept, _ := m.Recall(); kept != "" {
		return kept, nil
	}
	m.prune()
	record, err := m.file.Update(func(r *memoRecord) error {
		if r.Value == "" {
			*r = memoRecord{Value: value, FixedAt: clock.Now()}
		}
		return nil
	})
	return record.Value, err
}

// prune does what it can to remove the memos of runs long over.
func (m memo) prune() {
	dir := filepath.Dir(m.file.Path)
	runs, _ := store.IDs(dir)
	for _, run := range runs {
		old := m.file
		old.Path = filepath.Join(dir, run+".json")
		_ = old.RemoveIf(func(r memoRecord) bool { return clock.Now().Sub(r.FixedAt) > keepMemos })
	}
	store.Sweep(dir)
}
