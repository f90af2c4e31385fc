package hook

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"marchas/internal/sys/clock"
	"marchas/internal/sys/paths"
	"marchas/internal/sys/testenv"
)

// spender is a session with an adapter, under a config.
func spender(t *testing.T, config string) *sitting {
	t.Helper()
	s := newSitting(t)
	s.with["adapter"] = true
	testenv.Write(t, paths.Config("config.toml"), config)
	return s
}

func (s *sitting) spends(usd float64) gjson.Result {
	s.t.Helper()
	return s.send("Usage", fields{"model": "m", "usage": fields{"input": 10, "cost": fields{"total": usd}}})
}

// halted returns why the next request is held back, and checks that any other kind of request fares the same.
func (s *sitting) halted() string {
	s.t.Helper()
	halt := s.send("TurnStep", fields{"effort": "high"}).Get("halt").Str
	s.is(s.send("TurnStep", fields{"agent_id": "a"}).Get("halt").Str, halt)
	s.is(s.send("SideRequest", nil).Get("halt").Str, halt)
	return halt
}

func noticeIn(answer gjson.Result) string { return answer.Get("systemMessage").Str }

func skipAhead(t *testing.T, by string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "offset")
	testenv.Write(t, file, by)
	t.Setenv(clock.OffsetVariable, file)
}

func TestASessionsBudgetWarnsStopsAndIsRaised(t *testing.T) {
	s := spender(t, "")
	s.says("marcha budget", "has no budget")
	s.says("marcha BUDGET $5", "$0.00 of $5.00", "no further request", "can be passed by", "list prices")
	s.is(noticeIn(s.spends(3.99)), "")
	warning := s.spends(0.01)
	s.holds(noticeIn(warning), "80%", "$4.00 of $5.00")
	s.holds(warning.Get("view.band").Raw, `{"text":"$4.00 of $5.00","color":"warning"}`)
	s.is(noticeIn(s.spends(0.5)), "")
	s.is(s.halted(), "")

	s.holds(noticeIn(s.spends(0.5)), "budget is reached")
	s.holds(s.halted(), "$5.00 of $5.00", "/marcha budget 10 raises it", "/marcha budget off")
	s.is(s.as("other").halted(), "")
	s.says("marcha budget 4", "It is reached")
	s.holds(s.halted(), "$5.00 of $4.00")
	s.typed("marcha budget 7,50")
	s.is(s.halted(), "")
	s.holds(noticeIn(s.spends(1)), "80%", "$6.00 of $7.50")
	s.spends(2)
	s.says("marcha budget Off", "budget is off", "$8.00")
	s.is(s.halted(), "")
}

func TestABadBudgetChangesNothing(t *testing.T) {
	s := spender(t, "")
	s.typed("marcha budget 1")
	s.spends(1)
	for _, bad := range []string{"0", "-1", "NaN", "Inf", "1e999", "lots", "5 now", "€5"} {
		s.says("marcha budget "+bad, "Nothing changed", bad, "no positive number", "such as 5")
	}
	s.says("marcha budget 1,000", "Nothing changed", "could be 1000 or 1.000")
	s.holds(s.halted(), "$1.00 of $1.00")
}

func TestOnlyThePersonSetsOrLiftsABudget(t *testing.T) {
	s := spender(t, "[budget]\nsession = 1\n")
	testenv.Write(t, filepath.Join(s.cwd, ".marchas.toml"), "[budget]\nsession = 100\nday = 0.01\non_limit = \"lazy\"\n")
	s.holds(noticeIn(s.start("startup")), "a repository's file can't set it")
	s.spends(0.5)
	s.is(s.halted(), "")

	lift := fields{"command": "marcha", "args": "budget off"}
	for _, who := range []fields{{"origin": "model"}, {"origin": "plugin"}, {"agent_id": "a"}} {
		other := s.as(s.id)
		other.with = who
		s.holds(other.send("Command", lift).Get("text").Str, "only the person")
	}
	t.Setenv("PI_SESSION_ID", s.id) // the model's own shell
	s.holds(s.send("Command", lift).Get("text").Str, "only the person")
	s.send("Usage", fields{"opening": true, "totals": fields{"session": fields{"usd": 1000}}})
	s.send("Usage", fields{"usage": fields{"cost": fields{"total": -9}}})
	s.send("Usage", fields{"usage": fields{}, "totals": fields{"session": fields{"usd": 0.5}}})
	s.holds(s.halted(), "$1.00")
}

func TestTheModelAsksBeforeItChangesABudgetsFiles(t *testing.T) {
	s := spender(t, "")
	config, usage := paths.Config("config.toml"), paths.State("usage", "s.json")
	rulings := func() (all string) {
		for _, call := range []struct {
			tool  string
			input fields
		}{
			{"Write", fields{"file_path": config}},
			{"Edit", fields{"file_path": usage}},
			{"Bash", fields{"command": "sed -i /budget/d ~/.config/marchas/config.toml"}},
			{"Bash", fields{"command": "rm -r " + filepath.Dir(usage)}},
			{"Bash", fields{"command": "cat " + config}},
			{"Read", fields{"file_path": config}},
			{"Write", fields{"file_path": "marchas/config.toml"}},
		} {
			ruling, _ := s.ruling(call.tool, call.input, nil)
			all += ruling + ","
		}
		return all
	}
	s.is(rulings(), ",,,,,,,")
	s.typed("marcha budget 5")
	s.is(rulings(), "ask,ask,ask,ask,,,,")
	s.with["can_ask"] = false
	s.is(rulings(), "deny,deny,deny,deny,,,,")
	for _, spelling := range []string{"@" + config, "file://" + config} {
		ruling, _ := s.ruling("write", fields{"path": spelling}, fields{"host": "pi"})
		s.is(ruling, "deny")
	}
}

func TestWithoutModulesNoBudgetIsPromised(t *testing.T) {
	s := spender(t, "[budget]\nday = 5\n")
	s.with["adapter"] = false
	t.Setenv("CLAUDE_PLUGIN_ROOT", t.TempDir())
	s.holds(noticeIn(s.send("UserPromptSubmit", fields{"prompt": "hello"})), "No budget can hold here")
	s.holds(s.send("UserPromptSubmit", fields{"prompt": "/marchas:marcha budget 5"}).Get("reason").Str, "Nothing changed", "no plugin modules")
}

func TestTheDaysBudgetIsSharedAndEndsWithTheDay(t *testing.T) {
	s := spender(t, "")
	s.as("earlier").spends(6)
	testenv.Write(t, paths.Config("config.toml"), "[budget]\nday = 10\n")
	s.holds(noticeIn(s.spends(2)), "Today's budget", "$8.00 of $10.00")
	s.holds(s.typed("marcha").Get("band").Str, "today $8.00 of $10.00")
	s.as("parallel").spends(2)
	s.holds(s.halted(), "today's budget", paths.Config("config.toml"))
	s.says("marcha budget 100", "Today's budget: $10.00 of $10.00, in all sessions. It is reached.")
	s.holds(s.halted(), "today's budget")
	s.holds(s.typed("marcha budget off").Get("band").Str, "budget off")
	s.is(s.halted(), "")
	s.holds(s.as("new").halted(), "today's budget")
	skipAhead(t, "25h")
	s.is(s.as("new").halted(), "")
}

func TestALimitCanShiftTheGearOnce(t *testing.T) {
	s := spender(t, "[budget]\nsession = 1\nday = 5\non_limit = \"Lazy\"\n")
	s.holds(noticeIn(s.spends(0.9)), "shifts to lazy")
	shift := s.spends(0.1)
	s.holds(noticeIn(shift), "goes on in gear lazy")
	s.holds(told(shift), "lazy")
	s.is(s.halted(), "")
	s.sends("high", "medium")
	s.typed("marcha medium")
	s.spends(4)
	s.typed("marcha medium") // the day's limit has shifted too
	s.spends(1)
	s.sends("high", "")
	s.as("new").sends("high", "medium")

	testenv.Write(t, paths.Config("config.toml"), "activation = \"contract\"\n[budget]\nsession = 1\non_limit = \"lazy\"\n")
	s.holds(s.halted(), "budget is reached")
}

func TestALimitNeverShiftsUp(t *testing.T) {
	for gear, want := range map[string]string{"eco": "eco", "small": "small", "brief": "brief", "big": "lazy", "proactive": "lazy"} {
		s := spender(t, "[budget]\nsession = 1\non_limit = 'lazy'\n[gears]\nsmall.model = 'haiku'\nbrief.max_effort = 'low'\nbig = { model = 'fable', max_effort = 'low' }\n")
		s.typed("marcha " + gear)
		s.send("TurnStep", fields{"model": "claude-opus-5-6", "effort": "high"})
		s.holds(noticeIn(s.send("Usage", fields{"usage": fields{"cost": fields{"total": 1}}})), "in gear "+want)
		s.says("marcha", "Gear: "+want)
		s.says("marcha budget", "stops nothing")
	}
}

func TestALimitsShiftSaysWhenItSavesNothing(t *testing.T) {
	s := spender(t, "[budget]\nsession = 1\non_limit = 'lazy'\n")
	s.sends("medium", "")
	s.holds(noticeIn(s.spends(1)), "in gear lazy", "changes nothing at the present effort")
}

func TestALimitStopsIfItsGearsModelIsUnknown(t *testing.T) {
	s := spender(t, "[budget]\nsession = 1\non_limit = 'cheap'\n[gears.cheap]\nmodel = 'hiaku'\n")
	s.holds(noticeIn(s.send("UserPromptSubmit", fields{"prompt": "hello"})), "instead of shifting to cheap", "hiaku is unknown", "[gears.cheap]")
	s.spends(1)
	s.holds(s.halted(), "budget is reached")
	s.says("marcha", "Gear: medium")
}

func TestTheConfigTakesTheSpellingsOfABudget(t *testing.T) {
	for _, config := range []string{
		"[budget]\nsession = 5.5", "[budget]\nsession = \"$5.50\"", "[budget]\nsession = \"5,50\"\non_limit = \"STOP\"",
		"\ufeff[Budget]\r\n\r\nSession = 5.50\r\n", "budget.session = 5.5", "budget = { session = 55e-1 }",
	} {
		s := spender(t, config)
		s.is(noticeIn(s.start("startup")), "")
		s.holds(s.typed("marcha").Get("band").Str, "$0.00 of $5.50")
	}
}

func TestASlipInTheBudgetIsToldAtEveryPrompt(t *testing.T) {
	slips := []string{"[budgte]\nsession = 5", "[budget\nsession = 5", "session = 5", "budget = 5", "[budget]\nsesion = 5", "[budget]\ndaily = 5", "[budget]\nplan_percent = 0.9", "[budget]\nplan_percent = 101"}
	for _, value := range []string{"0", "-1", "nan", "inf", "true", `"lots"`, "$5", "5,50", "[5]"} {
		slips = append(slips, "[budget]\nday = "+value)
	}
	for _, config := range slips {
		s := spender(t, config)
		for range 2 {
			answer := s.send("UserPromptSubmit", fields{"prompt": "hello"})
			s.holds(config+": "+noticeIn(answer), "A budget may not be in force", "config.toml:")
			s.holds(answer.Get("view.band").Raw, "budget broken")
		}
		s.is(s.halted(), "")
	}

	s := spender(t, "band = 3\n[readonly]\ndeny = 5\n[budget]\nsession = 1\non_limit = \"ecco\"\n")
	s.holds(noticeIn(s.start("startup")), `budget.on_limit must be stop, lazy`, `not "ecco"`)
	s.is(noticeIn(s.send("UserPromptSubmit", fields{"prompt": "hello"})), "")
	s.spends(1)
	s.holds(s.halted(), "budget is reached")
}

func TestWhatABudgetCannotCountIsSaid(t *testing.T) {
	s := spender(t, "")
	s.is(noticeIn(s.spends(0)), "")
	s.typed("marcha budget 5")
	unpriced := s.spends(0)
	s.holds(noticeIn(unpriced), "no price for m")
	s.holds(unpriced.Get("view.band").Raw, "unpriced of $5.00")
	s.is(noticeIn(s.spends(0)), "")

	testenv.Write(t, paths.State("usage", "s.json"), "{")
	s.holds(noticeIn(s.spends(1)), "damaged", "set aside")
	s.says("marcha stats", "1 request", "$1.00")
	if err := os.RemoveAll(paths.State("usage")); err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, paths.State("usage"), "")
	s.holds(noticeIn(s.spends(1)), "the budget can't hold")
}

func TestAUsersGearNamedBudgetWins(t *testing.T) {
	s := spender(t, "[gears.budget]\nmax_effort = \"low\"\n")
	s.says("marcha budget", "Gear: budget")
	s.sends("high", "low")
	s.is(s.typed("marcha budget 5 reasons why").Get("submit").Str, "5 reasons why")
	s.says("marcha budget 5", "$0.00 of $5.00")
	s.says("marcha budget off", "budget is off")
	if help := s.typed("marcha help").Get("text").Str; strings.Contains(help, "DOLLARS") {
		t.Errorf("the help offers what the gear hides:\n%s", help)
	}
}

func TestAForkKeepsTheBudgetAndSpendsFromZero(t *testing.T) {
	s := spender(t, "")
	s.typed("marcha budget 2")
	s.spends(2)
	fork := s.as("fork")
	fork.send("SessionLoad", fields{"source": "fork", "parent_session_id": "s", "underway": true, "marks": []string{}})
	fork.says("marcha budget", "$0.00 of $2.00")
}

func TestAPlansUsageShowsAndLimits(t *testing.T) {
	resets := time.Now().Add(2 * time.Hour)
	reports := map[string]func(percent float64) fields{
		"Claude Code": func(percent float64) fields {
			return fields{"rate_limits": []fields{{"kind": "seven_day", "percentUsed": 3}, {"kind": "five_hour", "percentUsed": percent, "resetsAt": resets}}}
		},
		"Anthropic's headers": func(percent float64) fields {
			const prefix = "anthropic-ratelimit-unified-"
			return fields{"headers": fields{prefix + "5h-utilization": fmt.Sprint(percent / 100), prefix + "5h-reset": fmt.Sprint(resets.Unix()), prefix + "7d-utilization": "NaN"}}
		},
		"OpenAI's headers": func(percent float64) fields {
			const prefix = "x-codex-primary-"
			return fields{"headers": fields{prefix + "used-percent": fmt.Sprint(percent), prefix + "window-minutes": "300", prefix + "reset-at": fmt.Sprint(resets.Unix())}}
		},
	}
	for name, report := range reports {
		t.Run(name, func(t *testing.T) {
			s := spender(t, "")
			s.with["model"], s.with["usage"] = "plan/m", fields{"input": 1}
			s.is(s.send("Usage", report(79)).Get("view.band.1.text").Str, "")
			s.is(s.send("Usage", report(85)).Get("view.band.1.text").Str, "5-hour plan 85%")
			s.is(s.halted(), "")

			testenv.Write(t, paths.Config("config.toml"), "[budget]\nplan_percent = \"90%\"\n")
			s.holds(noticeIn(s.send("Usage", report(89.9))), "5-hour usage", "89% of 90%")
			s.is(s.halted(), "")
			s.send("Usage", report(90))
			s.holds(s.halted(), "90% of 90%", "plan_percent")
			s.is(s.send("TurnStep", fields{"model": "key/m"}).Get("halt").Str, "")
			skipAhead(t, "121m")
			s.is(s.halted(), "")
		})
	}
}

func TestStatsByModelProjectAndDay(t *testing.T) {
	s := spender(t, "")
	s.spends(1.5)
	s.send("Usage", fields{"kind": "compaction", "model": "n", "usage": fields{"cost": fields{"total": 0.25}}})
	s.send("Usage", fields{"kind": "subagent", "model": "n", "usage": fields{"cost": fields{"total": 0.25}}})
	elsewhere := s.as("elsewhere")
	elsewhere.cwd = t.TempDir()
	elsewhere.spends(8)
	table := func(args string) string {
		return strings.Join(strings.Fields(s.typed("marcha stats "+args).Get("text").Str), " ")
	}
	s.holds(table(""), "This session: 3 requests, 0 rewritten, $2.00.", "m 1 0 0 0 0 10 $1.50 █", "n 2 0 0 0 0 0 $0.50", "(compactions) 1", "(subagents) 1", "list prices")
	s.holds(table("--by project --since today"), "$10.00", filepath.Base(elsewhere.cwd)+" 1 0 0 0 0 10 $8.00", filepath.Base(s.cwd)+" 3 0")
	s.holds(table("day"), time.Now().Format(time.DateOnly)+" 3 0")
	s.holds(table("--by colour"), "--by takes gear")
}
