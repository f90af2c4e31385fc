package dial

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"marchas/e2e/harness"
	"marchas/internal/phone"
	"marchas/internal/phone/hwip/hwiptest"
	"marchas/internal/phone/local"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/store"
	"marchas/internal/sys/testenv"
)

func open(t *testing.T, o Options) phone.Channel {
	t.Helper()
	channel, err := Open(o)
	if err != nil {
		t.Fatal(err)
	}
	return channel
}

func TestProcessesOfARunShareItsStart(t *testing.T) {
	testenv.Home(t)
	p := harness.StartNtfy(t).Phone("q")
	run := Options{Project: "/app", Run: "run-1"}
	if err := local.NewNtfy(p.URL, p.Topic, "").Save(); err != nil {
		t.Fatal(err)
	}
	p.Say("before")
	for _, words := range []string{"during", "later"} {
		if err := open(t, run).Notify(t.Context(), phone.Notice{}); err != nil {
			t.Fatal(err)
		}
		p.Say(words)
	}
	p.Press("Stop")
	events, err := open(t, run).Backlog(t.Context())
	var heard []string
	for _, e := range events {
		heard = append(heard, string(e.Kind)+" "+e.Text)
	}
	if slices.Sort(heard); err != nil || !slices.Equal(heard, []string{"stop ", "text during", "text later"}) {
		t.Errorf("heard %q, %v", heard, err)
	}
}

func TestMutedProjectSendsNothing(t *testing.T) {
	testenv.Home(t)
	s := hwiptest.Start(t)
	testenv.Write(t, local.HwipFile(), s.Config())
	channel := open(t, Options{Project: "/app"})
	if err := local.Mute("/app"); err != nil {
		t.Fatal(err)
	}
	phonetest.Expect(t, channel, phonetest.Push())(phone.Outage, "")
	if err := channel.Notify(t.Context(), phone.Notice{}); !errors.Is(err, phone.ErrMuted) || len(s.Requests("")) > 0 {
		t.Errorf("got %v after the requests %v", err, s.Requests(""))
	}
	if !channel.Check(t.Context()).Muted {
		t.Error("the check does not say muted")
	}
	if err := open(t, Options{Project: "/other"}).Notify(t.Context(), phone.Notice{}); err != nil {
		t.Errorf("another project: %v", err)
	}
}

func TestMutingCancelsTheAlarmAtItsNextPostponement(t *testing.T) {
	project := testenv.Home(t)
	scripted := phonetest.New()
	channel := mutable{scripted, project}
	if err := channel.Arm(t.Context(), time.Hour, phone.Notice{}); err != nil || scripted.Alarm() != time.Hour {
		t.Fatalf("alarm %v, %v", scripted.Alarm(), err)
	}
	if err := errors.Join(local.Mute(project), channel.Arm(t.Context(), time.Hour, phone.Notice{})); err != nil || scripted.Alarm() != 0 {
		t.Errorf("alarm %v, %v", scripted.Alarm(), err)
	}
}

func TestFilesKeyStaysWithItsServer(t *testing.T) {
	testenv.Home(t)
	home, other := hwiptest.Start(t), hwiptest.Start(t)
	testenv.Write(t, local.HwipFile(), home.Config())
	for address, said := range map[string]string{
		other.URL: "belongs to another server",
		strings.Replace(home.URL, "http:", "https:", 1): "belongs to another server",
		strings.Replace(home.URL, "//", "//u:pw@", 1):   "user name",
		"localhost":    "no http",
		home.URL + "/": "<nil>",
	} {
		t.Setenv("HWIP_BASE_URL", address)
		if _, err := Open(Options{}); !strings.Contains(fmt.Sprint(err), said) {
			t.Errorf("%s: got %v, want %s", address, err, said)
		}
	}
	t.Setenv("HWIP_BASE_URL", other.URL)
	t.Setenv("HWIP_API_KEY", hwiptest.APIKey)
	if health := open(t, Options{}).Check(t.Context()); !health.OK || len(other.Requests(http.MethodGet)) != 1 {
		t.Errorf("with a key of its own: %+v", health)
	}
}

func TestMemoOfFormat1(t *testing.T) {
	testenv.Home(t)
	sample := newMemo("ntfy", "sample")
	testenv.Write(t, sample.file.Path, testenv.Read(t, "testdata/memo-v1.json"))
	if kept, err := sample.Fix("another"); err != nil || kept != "1798000000 hZ3kq0Yb1xWc" {
		t.Errorf("format 1 opens as %q, %v", kept, err)
	}
}

func TestOldMemosAreRemoved(t *testing.T) {
	testenv.Home(t)
	for i, run := range []string{"day0", "day4", "day8"} {
		testenv.MoveClock(t, time.Duration(i)*4*24*time.Hour)
		if _, err := newMemo("ntfy", run).Fix("x"); err != nil {
			t.Fatal(err)
		}
	}
	if left, err := store.IDs(paths.State("phone", "ntfy")); err != nil || !slices.Equal(left, []string{"day4", "day8"}) {
		t.Errorf("left %v, %v", left, err)
	}
}
