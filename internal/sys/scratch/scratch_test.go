//go:build unix

package scratch

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"marchas/internal/sys/testenv"
)

func TestSweepTakesOnlyWhatIsAbandoned(t *testing.T) {
	testenv.Home(t)
	temp, elsewhere := testenv.Dir(t), testenv.Dir(t)
	t.Setenv("TMPDIR", temp)
	busy, err := New()
	if err != nil {
		t.Fatal(err)
	}
	killed, fresh, link, other := filepath.Join(temp, prefix+"killed"), filepath.Join(temp, prefix+"fresh"), filepath.Join(temp, prefix+"link"), filepath.Join(temp, "other")
	for _, folder := range []string{busy.Path, killed, other, elsewhere} {
		testenv.Write(t, filepath.Join(folder, "key"), "x")
	}
	if os.Mkdir(fresh, 0o700) != nil || os.Symlink(elsewhere, link) != nil {
		t.Fatal("cannot set up")
	}
	sweep := func(want map[string]bool) {
		t.Helper()
		Sweep()
		for path, stays := range want {
			if _, err := os.Stat(path); (err == nil) != stays {
				t.Errorf("%s should stay: %v, but: %v", path, stays, err)
			}
		}
	}
	sweep(map[string]bool{killed: false, busy.Path: true, fresh: true, other: true, link + "/key": true})
	testenv.MoveClock(t, time.Hour)
	sweep(map[string]bool{fresh: false, busy.Path: true, other: true, link + "/key": true})
	busy.Remove()
	sweep(map[string]bool{busy.Path: false})
}
