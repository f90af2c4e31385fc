package store

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"marchas/internal/sys/testenv"
)

type counter struct {
	N int `json:"n"`
}

func increment(c *counter) error {
	c.N++
	return nil
}

func newFile(t *testing.T) File[counter] {
	t.Helper()
	return File[counter]{Path: filepath.Join(t.TempDir(), "state", "a.json"), Version: 2}
}

func TestARecordIsVersionedAndPrivate(t *testing.T) {
	f := newFile(t)
	if err := f.Save(counter{7}); err != nil {
		t.Fatal(err)
	}
	if got := testenv.Read(t, f.Path); got != `{"version":2,"n":7}`+"\n" {
		t.Errorf("stored %q", got)
	}
	for _, path := range []string{f.Path, filepath.Dir(f.Path)} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private (%v)", path, err)
		}
	}
}

// Removing a record deletes its lock file, which must not let two holders in at once.
func TestNoChangeIsLostWhileLocksAreDeleted(t *testing.T) {
	lock, inside, most := filepath.Join(t.TempDir(), "lock"), make(chan struct{}, 1), 30
	var group sync.WaitGroup
	for range most {
		group.Go(func() {
			unlock, err := Lock(lock, time.Minute)
			if err != nil {
				t.Error(err)
				return
			}
			defer unlock()
			select {
			case inside <- struct{}{}:
				time.Sleep(time.Millisecond)
				<-inside
			default:
				t.Error("two held the lock")
			}
			_ = os.Remove(lock)
		})
	}
	group.Wait()
}

func TestDamagedAndNewerRecords(t *testing.T) {
	f := newFile(t)
	testenv.Write(t, f.Path, `{"version":3}`)
	if _, err := f.Update(increment); !errors.As(err, new(*NewerError)) || testenv.Read(t, f.Path) != `{"version":3}` {
		t.Errorf("a newer record: %v", err)
	}

	testenv.Write(t, f.Path, `{"n":"x"}`)
	_, err := f.Update(increment)
	damaged, ok := errors.AsType[*DamagedError](err)
	if !ok || testenv.Read(t, damaged.KeptAs) != `{"n":"x"}` {
		t.Fatalf("a damaged record: %v", err)
	}
	if got, err := f.Update(increment); err != nil || got.N != 1 {
		t.Errorf("afresh: %v, %v", got, err)
	}

	testenv.Write(t, filepath.Join(filepath.Dir(f.Path), tempPrefix+"left"), "")
	for _, row := range []struct {
		after time.Duration
		files int
	}{{0, 4}, {2 * time.Hour, 3}, {31 * 24 * time.Hour, 2}} {
		testenv.MoveClock(t, row.after)
		Sweep(filepath.Dir(f.Path))
		if entries, _ := os.ReadDir(filepath.Dir(f.Path)); len(entries) != row.files {
			t.Errorf("after %v: %v", row.after, entries)
		}
	}
}

func TestCheckID(t *testing.T) {
	for id, valid := range map[string]bool{"0acf-4f_A.1": true, "": false, "..": false, "../x": false, "a/b": false, `a\b`: false, ".locks": false, "a\x00": false} {
		if err := CheckID(id); (err == nil) != valid {
			t.Errorf("%q: %v", id, err)
		}
	}
}
