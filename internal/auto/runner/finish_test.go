package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"marchas/internal/auto"
	"marchas/internal/auto/ledger"
	"marchas/internal/phone"
	"marchas/internal/phone/phonetest"
	"marchas/internal/sys/clock"
	"marchas/internal/sys/testenv"
)

func TestFinishCommitsAGreenUnitAndRevertsARedOne(t *testing.T) {
	g := working(t)
	g.edit("nearly there", "fine")
	g.phone.Script(phonetest.Tap("extend"))
	g.call("finish", "{}")
	g.equal(g.git("log", "-1", "--format=%s"), "chore: nearly there")

	g.edit("not there", "bad")
	g.write("new.txt", "new")
	result := g.call("finish", `{"remaining":"the lexer\nthe docs"}`)
	ref := ledger.Reports()[0].Saved[0].Ref
	g.has(result["report"], g.git("rev-parse", "--short=12", "HEAD"), "not there: unfinished at wrap-up, and red", ref, "- the lexer\n- the docs", "the agent finished")
	g.equal(g.git("show", ref+":new.txt")+g.git("status", "--porcelain"), "new")
	g.equal(g.question().Actions, "[{done Done primary} {extend +30m } {review Review }]")
	g.equal(g.question().Timeout, 5*time.Minute)
	g.want(result, "actionId", "done")
	g.over()
	g.equal(g.phone.Alarm(), time.Duration(0))
	g.has(g.report(), ref, "→ Done")
	g.has(g.call("finish", "{}")["report"], ref)
	g.refused("unit", `{"title":"x"}`, "has ended")
}

func TestMarginDeadlineAndThirtyMore(t *testing.T) {
	g := working(t)
	g.at(53 * time.Minute)
	g.edit("last", "fine")
	g.at(54*time.Minute + time.Second)
	g.refused("unit", `{"title":"late"}`, "margin of 6m")
	g.at(62 * time.Minute)
	g.want(g.commit(), "status", "committed")

	g.phone.Script(phonetest.Tap("extend"))
	result := g.call("finish", "{}")
	g.has(result["report"], "the deadline was reached")
	g.want(result, "timeLeft", "30m")
	g.equal(testenv.Read(t, g.autoFile()), fmt.Sprintln(g.run().Deadline.Unix(), 30))
	g.at(86 * time.Minute)
	g.call("unit", `{"title":"in time"}`)
	g.at(88 * time.Minute)
	g.refused("unit", `{"title":"late"}`, "margin of 5m")
}

func TestAutoHashMovesTheDeadlineOnlyEarlier(t *testing.T) {
	g := working(t)
	left := func(content string) string {
		testenv.Write(t, g.autoFile(), content)
		return auto.Span(g.run().Left(clock.Now()))
	}
	in := func(d time.Duration) string { return fmt.Sprint(clock.Now().Add(d).Unix(), " 60") }
	g.equal(left(in(5*time.Hour)), "1h")
	g.equal(left("")+left("soon")+left("99999999999999999999")+left("9223372036854775807 1"), "1h1h1h1h")
	g.equal(left("\ufeff"+in(20*time.Minute)+"\r\n"), "20m")
	g.equal(left(in(time.Hour)), "20m")
	g.must(os.Remove(g.autoFile()))
	g.refused("unit", `{"title":"x"}`, "deadline has passed")
	g.has(g.slash("extend").ToUser, "30m left")
	g.has(g.slash("extend 20h").ToUser, "8h left")
	g.has(testenv.Read(t, g.autoFile()), " 480\n")
}

func TestAClockSetBackBuysNoTime(t *testing.T) {
	g := working(t)
	g.at(20 * time.Minute)
	g.call("unit", `{"title":"x"}`)
	g.at(-24 * time.Hour)
	g.want(g.call("unit", `{"title":"x"}`), "timeLeft", "40m")
	g.has(testenv.Read(t, g.autoFile()), fmt.Sprint(g.run().Deadline.Unix()))
}

func TestThreeIdleTurnsEndTheRun(t *testing.T) {
	g := working(t)
	g.has(g.endTurn().ToModel, "1h left", "hwip_unit")
	g.has(g.endTurn().ToModel, "1h left")
	g.write("value.txt", "progress")
	g.has(g.endTurn().ToModel, "1h left")
	for range 3 {
		g.request(auto.Request{Kind: auto.OnAPIError, Text: "You've hit your limit · resets 3pm"})
		g.equal(g.request(auto.Request{Kind: auto.OnTurnEnd, Background: true}), auto.Outcome{})
	}
	g.has(g.phone.Notices()[0].Body, "You've hit your limit · resets 3pm")
	g.has(g.endTurn().ToModel, "1h left")
	out := g.endTurn()
	g.equal(out.ToModel, "")
	g.has(out.ToUser, "three turns in a row with no progress", "refs/hwip-auto/")
	g.has(g.phone.Notices(), "no progress")
	g.equal(g.git("status", "--porcelain"), "")
	g.over()
}

func TestTheWatcherWrapsUpAfterTheGrace(t *testing.T) {
	g := working(t)
	seen, _ := g.watch()
	g.edit("endless", "draft")
	g.at(64 * time.Minute)
	seen("wrapping up")
	g.equal(g.read("value.txt"), "draft\n")
	g.at(66 * time.Minute)
	seen(`"halt":true,"over":true`)
	seen("the deadline was reached")
	g.equal(g.read("value.txt")+g.git("show", ledger.Reports()[0].Saved[0].Ref+":value.txt"), "good\ndraft")
	g.over()
}

func TestAPausedRunRevertsNothing(t *testing.T) {
	for name, end := range map[string]func(g *rig){
		"the deadline": func(g *rig) { g.at(2 * time.Hour) },
		"stop":         func(g *rig) { g.slash("stop") },
		"the phone":    func(g *rig) { g.phone.Send(phone.Event{Kind: phone.Stop}) },
	} {
		t.Run(name, func(t *testing.T) {
			g := working(t)
			seen, _ := g.watch()
			g.edit("mine now", "draft")
			g.alter(func(run *auto.Run, _ time.Time) { run.Pause() })
			for range 4 {
				g.equal(g.endTurn(), auto.Outcome{})
			}
			end(g)
			seen(`"over":true`)
			g.equal(g.read("value.txt"), "draft\n")
			g.has(g.report(), "left in the working tree")
		})
	}
}

func TestWrapUpCutsNeitherACommitNorTheClosing(t *testing.T) {
	g := newRig(t)
	g.verifier("grep good value.txt && exit; touch .git/begun; until test -e .git/go; do sleep 0.05; done")
	g.launch()
	spared := func() {
		t.Helper()
		g.equal(g.request(auto.Request{Kind: auto.OnOverdue}), auto.Outcome{})
		g.equal(ledger.Live("s"), true)
	}
	g.edit("slow", "fine")
	result := g.later("commit", `{"message":"fix: slow"}`)
	g.until("the verifier runs", func() bool { _, err := os.Stat(filepath.Join(g.dir, ".git/begun")); return err == nil })
	g.at(2 * time.Hour)
	spared()
	g.write(".git/go", "")
	g.want(result(), "status", "committed")

	result = g.hanging("finish", "{}")
	spared()
	_, err := os.Stat(g.autoFile())
	g.equal(os.IsNotExist(err), true)
	g.alter(func(run *auto.Run, now time.Time) { run.Pending(now).Reply("review") })
	g.has(result()["diff"], "+fine")
	g.at(150 * time.Minute)
	spared()
	g.want(g.call("finish", "{}"), "status", "done")
	g.over()
}

func TestThePhoneSteersAndStops(t *testing.T) {
	for _, watched := range []bool{true, false} {
		g := working(t)
		send := func(e phone.Event) {
			id := g.phone.Send(e)
			g.until("it is heard", func() bool { return !watched || strings.Contains(fmt.Sprint(g.run().Heard), id) })
		}
		stop := func() {}
		if watched {
			_, stop = g.watch()
		}
		send(phone.Event{Kind: phone.Text, Text: "parser first"})
		g.has(g.call("unit", `{"title":"x"}`)["steering"], "parser first")
		g.want(g.call("unit", `{"title":"x"}`), "steering", nil)
		send(phone.Event{Kind: phone.Stop})
		g.refused("unit", `{"title":"x"}`, "stopped it from the phone")

		// The channel replays that Stop to every new listener.
		g.phone.Script(phonetest.Tap("extend"))
		g.call("finish", "{}")
		g.call("unit", `{"title":"more"}`)
		stop()
	}
}

func TestTheWatcherWakesRetriesAndKeepsTheAlarm(t *testing.T) {
	g := newRig(t)
	g.slash("")
	seen, _ := g.watch()
	g.call("start", `{"plan":"p"}`)
	g.equal(g.phone.Alarm(), auto.AlarmAfter)
	for _, value := range []string{"one", "two"} {
		g.edit(value, value)
		g.commit()
	}
	g.request(auto.Request{Kind: auto.OnAPIError, Text: "overloaded"})
	g.must(g.phone.Disarm(t.Context()))
	g.at(31 * time.Minute)
	seen(`"wake":"[hwip-auto] The run is still on. 29m left.`)
	g.until("the alarm is postponed", func() bool { return g.phone.Alarm() == auto.AlarmAfter })
	g.until("the held heartbeat goes out", func() bool { return strings.Contains(fmt.Sprint(g.phone.Notices()), "2 units done") })
	g.phone.Send(phone.Event{Kind: phone.Down, Text: "no route"})
	seen("can't be reached")
	g.has(g.report(), "Outages", "no route")
}
