package ledger

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

func create(t *testing.T, id string) {
	t.Helper()
	if err := Create(auto.New(id, "s", "/p", "/p", clock.Now(), time.Hour), []string{"mine.txt"}); err != nil {
		t.Fatal(err)
	}
}

// Every later version must open these.
func TestStoredSamples(t *testing.T) {
	testenv.Home(t)
	testenv.MoveClock(t, time.Until(time.Date(2026, 3, 1, 12, 41, 0, 0, time.UTC)))
	testenv.Write(t, paths.State("runs", "s.json"), testenv.Read(t, "testdata/run-v1.json"))
	testenv.Write(t, paths.State("runs", "untracked", "s.json"), testenv.Read(t, "testdata/untracked-v1.json"))
	run, err := Load("s")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := run.Report(clock.Now(), true)+"\n", testenv.Read(t, "testdata/run-v1.txt"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	if paths, err := PreExisting("s"); fmt.Sprint(paths) != "[notes.txt node_modules/]" {
		t.Errorf("got %v, %v", paths, err)
	}
}

func TestAnUnreadableLedgerStaysAndKeepsFailing(t *testing.T) {
	for _, content := range []string{"", "{", "{}", `{"version":99}`} {
		testenv.Home(t)
		testenv.Write(t, paths.State("runs", "s.json"), content)
		_, loading := Load("s")
		_, updating := Update("s", func(*auto.Run) error { return nil })
		if loading == nil || updating == nil || errors.Is(loading, ErrNoRun) || !Live("s") || testenv.Read(t, paths.State("runs", "s.json")) != content {
			t.Errorf("%q: %v, %v", content, loading, updating)
		}
	}
}

func TestNoIDNamesAPath(t *testing.T) {
	testenv.Home(t)
	testenv.Write(t, paths.State("x.json"), "{}")
	if _, err := Load("../x"); Live("../x") || !errors.Is(err, ErrNoRun) || Create(auto.Run{Session: "../y"}, nil) == nil {
		t.Errorf("got %v", err)
	}
}

func TestNoChangeIsLost(t *testing.T) {
	testenv.Home(t)
	create(t, "id")
	var writers sync.WaitGroup
	for i := range 20 {
		writers.Go(func() {
			for _, err := 0, errors.ErrUnsupported; err != nil; { // a slow machine may outlast the wait for the lock
				_, err = Update("s", func(run *auto.Run) error { run.Fresh(fmt.Sprint(i)); return nil })
			}
		})
	}
	writers.Wait()
	if run, err := Load("s"); err != nil || len(run.Heard) != 20 {
		t.Errorf("got %+v, %v", run, err)
	}
}

func TestOnlyTheLatestReportsStay(t *testing.T) {
	home := testenv.Home(t)
	for i := range keptReports + 5 {
		create(t, fmt.Sprint("run", i))
		Watching("s")
		if _, err := Update("s", func(run *auto.Run) error { run.End(clock.Now(), "done"); return nil }); err != nil {
			t.Fatal(err)
		}
	}
	if reports := Reports(); len(reports) != keptReports || reports[0].ID != fmt.Sprint("run", keptReports+4) {
		t.Errorf("%d reports, the latest %s", len(reports), reports[0].ID)
	}
	_ = filepath.WalkDir(filepath.Join(home, ".local"), func(path string, entry os.DirEntry, _ error) error {
		if !entry.IsDir() && !strings.Contains(path, "reports") {
			t.Errorf("left behind: %s", path)
		}
		return nil
	})
}
