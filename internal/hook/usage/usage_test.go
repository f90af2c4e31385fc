package usage

import (
	"os"
	"testing"
	"time"

	"marchas/internal/sys/testenv"
)

func TestThirtyDaysAreCountedAndOlderOnesPruned(t *testing.T) {
	testenv.Home(t)
	then := time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	testenv.Write(t, file("stored").Path, testenv.Read(t, "testdata/usage-v1.json"))
	if err := os.Chtimes(file("stored").Path, then, then); err != nil {
		t.Fatal(err)
	}
	now := then.AddDate(0, 0, 29)
	if err := Add("fresh", "lazy", "", Counts{Requests: 1, Output: 5}, now); err != nil {
		t.Fatal(err)
	}
	Prune(now)
	summary, err := Recent(now)
	if want := (Counts{4, 2, 10, 25, 30, 40}); err != nil || summary.ByGear["lazy"] != want || summary.ByAgent["build"].Requests != 3 {
		t.Errorf("got %+v, %v", summary, err)
	}

	now = now.AddDate(0, 0, 1)
	if summary, err := Recent(now); err != nil || summary.Total.Requests != 1 {
		t.Errorf("a day later: got %+v, %v", summary, err)
	}
	Prune(now)
	if summary, err := OfSession("stored"); err != nil || summary.Total.Requests != 0 {
		t.Errorf("pruned: got %+v, %v", summary, err)
	}
}
