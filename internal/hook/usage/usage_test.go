package usage

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"marchas/internal/sys/money"
	"marchas/internal/sys/testenv"
)

func noon() time.Time { return time.Date(2026, 12, 25, 12, 0, 0, 0, time.Local) }

func costing(usd float64) Response {
	return Response{Key: Key{Gear: "lazy"}, Counts: Counts{Requests: 1, Priced: 1, Cost: money.Of(usd)}}
}

func add(t *testing.T, session string, r Response, now time.Time, shareDay bool) Counts {
	t.Helper()
	added, err := Add(session, r, now, shareDay)
	if err != nil {
		t.Error(err)
	}
	_ = os.Chtimes(file(session).Path, now, now)
	return added
}

func totalOf(t *testing.T, session string) Counts {
	t.Helper()
	rows, err := OfSession(session)
	if err != nil {
		t.Fatal(err)
	}
	return Total(rows)
}

func TestReleasedUsageKeepsItsTokensAndIsUnpriced(t *testing.T) {
	testenv.Home(t)
	testenv.Write(t, file("stored").Path, testenv.Read(t, "testdata/usage-v1.json"))
	shown := func() gjson.Result {
		rows, err := Since("")
		data, _ := json.Marshal(Summarise(rows))
		if err != nil {
			t.Fatal(err)
		}
		return gjson.ParseBytes(data)
	}
	const old = `{"requests":3,"rewritten":2,"input_tokens":10,"output_tokens":20,"cache_read_tokens":30,"cache_write_tokens":40,"cost_usd":null,"unpriced_requests":3,"guessed_requests":0}`
	for _, path := range []string{"total", "by_gear.lazy", "by_agent.build", "by_day.2026-12-25", "by_model.*", "by_project.*"} {
		if got := shown().Get(path).Raw; got != old {
			t.Errorf("%s is %s", path, got)
		}
	}
	add(t, "stored", costing(0.25), noon(), false)
	if got := shown().Get("[by_agent.build,by_gear.lazy.cost_usd,by_gear.lazy.unpriced_requests]").Raw; got != "["+old+",0.25,3]" {
		t.Errorf("after another request: %s", got)
	}
}

func TestThirtyDaysAreCountedAndOlderOnesPruned(t *testing.T) {
	testenv.Home(t)
	add(t, "old", costing(1), noon(), false)
	Prune(noon().AddDate(0, 0, 40))
	if totalOf(t, "old").Requests != 1 {
		t.Error("a clock that was ahead at one start erased usage")
	}
	for days, want := range []int64{29: 1, 30: 0}[29:] {
		now := noon().AddDate(0, 0, 29+days)
		add(t, "fresh", costing(0), now, false)
		rows, err := Since(Query{}.FirstDay(now))
		Prune(now)
		if err != nil || Total(rows).Cost != money.One*money.Dollars(want) || totalOf(t, "old").Requests != want {
			t.Errorf("after %d days: got %+v, %v", 29+days, rows, err)
		}
	}
}

func TestParallelSessionsShareTheDayAndLoseNoCount(t *testing.T) {
	testenv.Home(t)
	add(t, "yesterday", costing(100), noon().AddDate(0, 0, -1), true)
	add(t, "before-the-budget", costing(1), noon(), false)
	var work sync.WaitGroup
	for i := range 8 {
		work.Go(func() {
			for range 25 {
				add(t, fmt.Sprint("s", i%4), costing(0.01), noon(), true)
			}
		})
	}
	work.Wait()
	wantToday := func(when string, usd float64) {
		t.Helper()
		if got := Today(noon()); got != money.Of(usd) {
			t.Errorf("%s: today is %s, want %v", when, got, usd)
		}
	}
	wantToday("in parallel", 3)

	add(t, "s0", costing(1), noon(), false)
	add(t, "s1", costing(1), noon(), true)
	wantToday("after a while without a budget", 5)

	testenv.Write(t, dayFile(day(noon())).Path, "{")
	wantToday("damaged", 5)
	if _, err := Add("s2", costing(1), noon(), true); err == nil || !strings.Contains(err.Error(), "set aside") {
		t.Errorf("the damage was reported as %v", err)
	}
	wantToday("made again", 6)
}

func TestRunningTotalsPriceEachResponse(t *testing.T) {
	testenv.Home(t)
	sum := func(usd float64) Sum { return Sum{Cost: money.Of(usd)} }
	if err := StartMeter("s", Reading{Process: 1, Session: sum(10)}); err != nil {
		t.Fatal(err)
	}
	both := map[string]Sum{"a": sum(2), "b": sum(0.5)}
	for _, c := range []struct {
		what, model string
		reading     Reading
		cost        float64
		guessed     int64
	}{
		{"after a resume", "big", Reading{Process: 1, Session: sum(11)}, 1, 0},
		{"another process", "big", Reading{Process: 2, Session: sum(3)}, 3, 0},
		{"beside two subagents", "big", Reading{Process: 1, Session: sum(14.5), Subagents: both}, 1, 0},
		{"one of those", "small", Reading{Process: 1, Session: sum(14.5), Subagents: both, Of: "b"}, 0.5, 0},
		{"the other", "big", Reading{Process: 1, Session: sum(14.5), Subagents: both, Of: "a"}, 2, 0},
		{"one that is not listed", "big", Reading{Process: 1, Session: sum(15), Of: "c"}, 0.5, 0},
		{"an unknown model", "odd", Reading{Process: 1, Session: Sum{money.Of(16), true}}, 1, 1},
		{"a known one after it", "big", Reading{Process: 1, Session: Sum{money.Of(17), true}}, 1, 0},
		{"the unknown one again", "odd", Reading{Process: 1, Session: Sum{money.Of(18), true}}, 1, 1},
	} {
		added := add(t, "s", Response{Key: Key{Model: c.model}, Counts: Counts{Requests: 1}, Reading: &c.reading}, noon(), false)
		if added.Cost != money.Of(c.cost) || added.Guessed != c.guessed || added.Unpriced() != 0 {
			t.Errorf("%s: got %+v", c.what, added)
		}
	}
	if got := totalOf(t, "s").Cost; got != money.Of(18-10+3) {
		t.Errorf("the total is %s", got)
	}
}

func TestWhatChildrenReportedIsNotCountedAgain(t *testing.T) {
	testenv.Home(t)
	report := func(child string, output int64) {
		r := Response{Counts: Counts{Requests: 1, Tokens: Tokens{Output: output}}, Child: child, Delegated: child == ""}
		add(t, "s", r, noon(), false)
	}
	report("a", 1)
	report("a", 2)
	report("b", 40)
	report("c", 500)
	report("", 503)  // a and c, from the tool that waited for them
	report("", 7000) // a child that ran without marchas
	report("", 40)
	report("", 40) // b is settled, so this is another
	if got := totalOf(t, "s").Output; got != 7583 {
		t.Errorf("counted %d tokens", got)
	}
}

func TestQueries(t *testing.T) {
	for args, want := range map[string]string{
		"":                                       "{[] }",
		"--by model":                             "{[model] }",
		"--BY=Models,day --by gear":              "{[model day gear] }",
		"—by day, project":                       "{[day project] }",
		"agent --since 7d":                       "{[agent] 2026-12-19}",
		"--since=2w":                             "{[] 2026-12-12}",
		"since Today":                            "{[] 2026-12-25}",
		"--since yesterday":                      "{[] 2026-12-24}",
		"--since 24h":                            "{[] 2026-12-24}",
		"--since 2026-12-01":                     "{[] 2026-12-01}",
		"--since 20261201":                       "{[] 2026-12-01}",
		"--since 2 weeks ago model":              "{[model] 2026-12-12}",
		"--since 7 days":                         "{[] 2026-12-19}",
		`--since "7d" --by 'day'`:                "{[day] 2026-12-19}",
		"today model":                            "{[model] 2026-12-25}",
		"--since " + noon().Format(time.RFC3339): "{[] 2026-12-25}",
		"--by":                                   `--by takes gear, agent, model, project or day, not ""`,
		"--by colour":                            `not "colour"`,
		"--since":                                "--since takes a date",
		"--since 0d":                             `not "0d"`,
		"--since -3d":                            `not "-3d"`,
		"--since 2026-02-30":                     `not "2026-02-30"`,
		"--since 99999999999999999999d":          "--since takes a date",
		"--since 2027-01-01":                     "in the future",
		"--json":                                 `it takes --by and --since, not "--json"`,
	} {
		q, err := ParseQuery(args, noon())
		got := fmt.Sprint(q)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", args, got, want)
		}
	}
}

func TestTheTablePutsTheLargestFirstWithBars(t *testing.T) {
	row := func(model string, usd float64, priced int64) Row {
		return Row{Key: Key{Model: model}, Counts: Counts{Requests: 2, Tokens: Tokens{1, 2, 3, 4}, Cost: money.Of(usd), Priced: priced}}
	}
	got := Table("Here", []Row{row("a\x1b[2J", 0, 0), row("b", 0.5, 1), row("c", 4, 2)}, []Grouping{ByModel})
	for _, want := range []string{
		"Here: 6 requests, 0 rewritten, $4.50 + unpriced.",
		"input cost c 2 0 2 3 4 1 $4.00 ██████████ b 2 0 2 3 4 1 $0.50 + unpriced █▎ a", "1 unpriced Dollars are", "no dollars for 3 requests",
	} {
		if !strings.Contains(strings.Join(strings.Fields(got), " "), want) || strings.Contains(got, "\x1b") {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}
