package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/phone"
	"marchas/internal/phone/local"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/testenv"
)

// inCamp returns a rig for a second session, in a worktree of the project, with the same phone.
func (g *rig) inCamp(task *CampTask) *rig {
	camp := *g
	camp.dir = filepath.Join(filepath.Dir(g.dir), "slot-1")
	g.git("worktree", "add", "-q", "-b", "camp", camp.dir)
	g.TaskIn = func(root string) CampTask {
		if filepath.Base(root) != "slot-1" {
			return CampTask{}
		}
		return *task
	}
	camp.Runner = g.For(&auto.Run{Session: "camp"})
	return &camp
}

func (g *rig) notice() phone.Notice {
	notices := g.phone.Notices()
	return notices[len(notices)-1]
}

func TestRunsShareAPhone(t *testing.T) {
	g := working(t)
	camp := g.inCamp(&CampTask{Name: "login"})
	camp.slash("1h redo the form")
	g.phone.Script(phonetest.Tap("start"))
	camp.call("start", `{"plan":"p"}`)
	steering := func() string {
		return fmt.Sprint(g.call("unit", `{"title":"x"}`)["steering"], "|", camp.call("unit", `{"title":"x"}`)["steering"])
	}
	only := func(got, prefix, suffix string) {
		t.Helper()
		if !strings.HasPrefix(got, prefix) || !strings.HasSuffix(got, suffix) {
			t.Fatalf("the two runs read %q", got)
		}
	}

	g.phone.Send(phone.Event{Kind: phone.Text, Text: "use tabs"})
	only(steering(), "<nil>|", "use tabs")
	g.phone.Send(phone.Event{Kind: phone.Text, Text: "parser: be brief"})
	only(steering(), auto.Tag, "\nbe brief|<nil>")

	g.call("notify", `{"title":"No database"}`)
	g.equal(g.notice().Title, filepath.Base(g.dir)+" · mend the parser: No database")
	g.phone.Send(phone.Event{Kind: phone.Text, Text: "skip that"})
	g.equal(steering(), "<nil>|<nil>")
	picks := g.notice().Picks
	g.has(picks, "/login · redo the form", " · mend the parser")
	g.equal(strings.Count(fmt.Sprint(g.phone.Notices()), "Which run"), 1)
	for _, pick := range slices.Backward(picks) { // only the first tap counts
		g.phone.Send(phone.Event{Kind: phone.Pick, Text: pick.ID})
	}
	only(steering(), auto.Tag, "skip that|<nil>")

	g.hanging("ask", whichStore)
	_, takes := g.question().Takes(phone.Event{Kind: phone.Text, ID: "a", Text: "login: SQLite"})
	g.equal(takes, false)

	g.phone.Send(phone.Event{Kind: phone.Text, Text: "stop all"})
	camp.refused("unit", `{"title":"x"}`, "stopped it from the phone")
	words, takes := g.question().Takes(phone.Event{Kind: phone.Text, ID: "b", Text: "stop all"})
	g.equal(takes && auto.EndsRun(words), true)
	g.has(g.slash("stop all").ToUser, "mend the parser: Stopping", "redo the form: Stopping")
	g.until("the question is closed", func() bool { return len(g.run().Questions) == 0 })
}

func TestTheMainCheckoutSeesItsCampsAndANewTaskNoOldReport(t *testing.T) {
	g := newRig(t)
	task := &CampTask{Name: "login"}
	camp := g.inCamp(task)
	camp.launch()
	g.has(g.slash("status").ToUser, "No run is live here", "In the camp login", "The run is working: mend the parser")
	g.has(g.slash("stop").ToUser, "no run is live here", camp.dir)
	camp.edit("unit", "fine")
	camp.commit()
	camp.call("finish", "{}")
	g.has(g.report(), "In the camp login", "1 file changed, 1 insertion(+), 1 deletion(-)", "value.txt +1 -1", "start an autonomous run? → Start")

	*task = CampTask{Name: "search", Since: clock.Now()}
	g.has(camp.report(), "no run has been made here")
	g.equal(camp.slash("status").ToUser, "No run is live here.")
	g.has(g.report(), "In the camp login")
	g.at(25 * time.Hour)
	g.has(g.report(), "no run has been made here")
}

func TestARevertReachesThePhoneAtOnce(t *testing.T) {
	g := working(t)
	g.edit("drop the sleep", "bad")
	for range auto.MaxReds {
		g.commit()
	}
	g.has(g.notice(), "mend the parser: reverted: drop the sleep", "red three times", "refs/hwip-auto/", " high ")
	g.edit("seed the shuffle", "half")
	g.call("unit", `{"title":"next","set_aside":"needs a database"}`)
	g.has(g.notice(), "set aside: seed the shuffle", "needs a database")
	g.equal(len(g.phone.Notices()), 2)
}

func TestTheLastMessagesAreKeptForWhatMatters(t *testing.T) {
	g := newRig(t)
	g.phone.SetRemaining(60)
	g.has(g.slash("8h x").ToUser, "may not last: 60 are left")
	g.watch()
	g.call("start", `{"plan":"p"}`)
	g.has(g.question().Body, "may not last")
	g.equal(g.phone.Alarm() > 8*time.Hour, true)

	g.phone.SetRemaining(20)
	g.at(31 * time.Minute)
	g.until("the alarm is cancelled while that can be paid for", func() bool { return g.phone.Alarm() == 0 })
	g.want(g.call("notify", `{"title":"News","priority":"normal"}`), "outage", true)
	g.want(g.call("notify", `{"title":"Blocked"}`), "sent", true)

	g.phone.SetRemaining(10)
	g.want(g.call("notify", `{"title":"Blocked again"}`), "outage", true)
	g.want(g.call("ask", whichStore), "timedOut", true)

	g.phone.SetRemaining(5)
	g.want(g.call("ask", `{"title":"One more?","timeout":1}`), "outage", true)
	g.call("finish", "{}")
	g.has(g.question().Body, "hwip-auto report", "Blocked again")
}

func TestAChangeTooLongToShowHasNoApproveButton(t *testing.T) {
	g := working(t)
	_, err := g.ask(t.Context(), time.Second, asWork, auto.Question{
		Title: "Commit?", Body: strings.Repeat("deletes a test\n", 200),
		Choices: []phone.Action{{ID: auto.ActApprove, Label: "Approve"}, {ID: auto.ActSkip, Label: "Skip"}},
	})
	g.must(err)
	g.equal(g.question().Actions, []phone.Action{{ID: auto.ActSkip, Label: "Skip"}})
}

func TestARunWithoutAPhone(t *testing.T) {
	g := newRig(t)
	g.must(os.RemoveAll(local.HwipDir()))
	g.Dial = nil
	awake, programs := filepath.Join(t.TempDir(), "awake"), t.TempDir()
	g.must(os.WriteFile(filepath.Join(programs, "caffeinate"), fmt.Appendf(nil, "#!/bin/sh\ntrap 'rm %[1]q; exit' TERM\n: > %[1]q\nsleep 600 & wait\n", awake), 0o700))
	t.Setenv("PATH", programs+string(os.PathListSeparator)+os.Getenv("PATH"))
	isAwake := func() bool { _, err := os.Stat(awake); return err == nil }
	g.has(g.slash("--no-phone 2h x").ToUser, "shows here")
	seen, stop := g.watch()
	g.until("the machine is kept awake", isAwake)
	posed := func(name, input string) func() Result {
		result := g.later(name, input)
		g.until("it is posed", func() bool { return g.run().Pending(clock.Now()) != nil })
		return result
	}
	result := posed("start", `{"plan":"p"}`)
	g.at(4 * time.Minute)
	g.want(result(), "status", "started")

	const push = `{"approve":"git push origin HEAD"}`
	for _, row := range []struct {
		typed   string
		granted bool
	}{{"1", false}, {"sure", false}, {"yes", true}} {
		result = posed("ask", push)
		seen("[1] No (the default) · [2] Yes")
		g.alter(func(run *auto.Run, now time.Time) { run.Pending(now).Reply(row.typed) })
		g.want(result(), "granted", row.granted)
	}
	result = posed("ask", push)
	g.at(8 * time.Minute)
	g.want(result(), "granted", false)
	g.call("notify", `{"title":"No database"}`)
	seen(`"show":"No database"`)
	g.equal(g.run().Outages, "[]")
	stop()
	g.equal(isAwake(), false)
}

func TestAClockSetBackBuysNoTimeWithoutAWatcher(t *testing.T) {
	g := working(t)
	g.at(40 * time.Minute)
	g.has(g.slash("status").ToUser, "20m left")
	testenv.MoveClock(t, 0)
	g.has(g.slash("status").ToUser, "20m left")
}
