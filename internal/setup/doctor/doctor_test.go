package doctor

import (
	"strings"
	"testing"

	"marchas/internal/phone"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

func TestOlder(t *testing.T) {
	for _, c := range []struct {
		version, than string
		want          bool
	}{
		{"2.1.99", "2.1.287", true},
		{"2.1.287", "2.1.287", false},
		{"2.10.0", "2.1.287", false},
		{"1.9.3-beta.1", "1.10.0", true},
		{"2.37.1 (Apple Git-137.1)", "2.38", true},
		{"2.39.5.windows.1", "2.38", false},
		{"nightly", "2.38", false},
	} {
		if got := older(c.version, c.than); got != c.want {
			t.Errorf("older(%q, %q) = %v", c.version, c.than, got)
		}
	}
}

func TestStateFolderIsOnlyLookedAt(t *testing.T) {
	testenv.Home(t)
	if findings := stateFolder(); len(findings) != 1 || findings[0].Status != OK || exists(paths.State()) {
		t.Errorf("a folder yet to be made: %v", findings)
	}
	testenv.Write(t, paths.State("sessions", "s.json.damaged-20260101T000000"), "{")
	findings := stateFolder()
	if last := findings[len(findings)-1]; Problems(findings) != 0 || !strings.Contains(last.Detail, "1 damaged record set aside") {
		t.Errorf("with a damaged record: %v", findings)
	}
}

func TestALowQuotaIsANote(t *testing.T) {
	for left, notes := range map[int]int{phone.LowQuota: 0, phone.LowQuota - 1: 1} {
		findings := judgeChannel(phone.Health{Channel: "ntfy", OK: true, Remaining: &left})
		if len(findings) != 1+notes || Problems(findings) > 0 {
			t.Errorf("%d left: %v", left, findings)
		}
	}
}
