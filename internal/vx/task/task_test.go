package task

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"marchas/internal/git"
	"marchas/internal/sys/store"
	"marchas/internal/sys/testenv"
)

// roundTrip opens a stored sample and writes it again, which shows any field that is dropped or renamed.
func roundTrip[T any](t *testing.T, sample string, file store.File[T]) {
	t.Helper()
	stored := testenv.Read(t, filepath.Join("testdata", sample))
	testenv.Write(t, file.Path, stored)
	record, err := file.Load()
	if err != nil {
		t.Fatal(err)
	}
	file.Path += ".again"
	if err := file.Save(record); err != nil {
		t.Fatal(err)
	}
	if again := testenv.Read(t, file.Path); again != stored {
		t.Errorf("%s became %s", sample, again)
	}
}

func TestStoredFormats(t *testing.T) {
	testenv.Home(t)
	p := &Project{ID: "sample"}
	roundTrip(t, "task-v1.json", p.taskFile("fix"))
	roundTrip(t, "project-v1.json", p.file())
	roundTrip(t, "news-v1.json", p.newsFile())
	roundTrip(t, "presence-v1.json", presenceFile("s"))
}

func TestNewsIsBounded(t *testing.T) {
	testenv.Home(t)
	p := &Project{ID: "sample"}
	for i := range 2 * mostListeners {
		h := &Locked{Project: p, Task: &Task{ID: strconv.Itoa(i), Status: Done, Path: "/camp", Branch: "b", Base: "main"}}
		if err := h.Save(); err != nil {
			t.Fatal(err)
		}
		if err := h.announce([]git.Commit{{Subject: "Work"}}); err != nil {
			t.Fatal(err)
		}
		if news := p.TakeNews(strconv.Itoa(i)); len(news) != min(i+1, mostNews) {
			t.Fatalf("session %d heard of %d tasks", i, len(news))
		}
	}
	if record, _ := p.newsFile().Load(); len(record.Listeners) != mostListeners {
		t.Errorf("%d listeners are kept", len(record.Listeners))
	}
}

func TestSessionsThatNeverSaidGoodbye(t *testing.T) {
	testenv.Home(t)
	ended := exec.Command("true")
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	for session, pid := range map[string]int{"alive": os.Getpid(), "crashed": ended.Process.Pid, "unknown": 0} {
		if err := Arrive(session, Presence{Path: session, PID: pid}); err != nil {
			t.Fatal(err)
		}
	}
	for _, step := range []struct {
		after time.Duration
		want  string
	}{{0, "alive unknown"}, {25 * time.Hour, "alive"}, {31 * 24 * time.Hour, ""}} {
		testenv.MoveClock(t, step.after)
		var got []string
		for _, at := range Present() {
			got = append(got, at.Path)
		}
		if strings.Join(got, " ") != step.want {
			t.Errorf("after %v: %q are present, want %q", step.after, got, step.want)
		}
	}
	if left, _ := store.IDs(presenceFolder()); len(left) > 0 {
		t.Errorf("%v stay on disk", left)
	}
}
