package auto

import (
	"strings"
	"testing"
	"time"
)

var evening = time.Date(2026, 1, 14, 23, 30, 0, 0, time.Local)

func TestADurationAndATask(t *testing.T) {
	for args, want := range map[string]string{
		"":                            "1h|",
		"2h fix the tests":            "2h|fix the tests",
		" 90M\tx ":                    "1h30m|x",
		"1h30m":                       "1h30m|",
		"1h 30m x":                    "1h30m|x",
		"1.5h":                        "1h30m|",
		"45":                          "45m|",
		"2h one\n  two":               "2h|one\n  two",
		"for 8h fix it":               "8h|fix it",
		"For 2 Hours, fix it":         "2h|fix it",
		"2 hours x":                   "2h|x",
		"90 min x":                    "1h30m|x",
		"start":                       "1h|",
		"start 2h fix x":              "2h|fix x",
		"start 3 workers":             "1h|start 3 workers",
		"show the status in the bar":  "1h|show the status in the bar",
		"2h, fix x":                   "2h|fix x",
		"2h - fix x":                  "2h|fix x",
		"1 hour and 30 minutes x":     "1h30m|x",
		"an hour and a half x":        "1h30m|x",
		"half an hour x":              "30m|x",
		"two hours and fix it":        "2h|and fix it",
		"overnight fix it":            "8h|fix it",
		"until 7am fix it":            "7h30m|fix it",
		"until 7 AM: fix it":          "7h30m|fix it",
		"till 6:45 a.m. fix it":       "7h15m|fix it",
		"until 7":                     "7h30m|",
		"until 07:00 tomorrow":        "7h30m|",
		"until midnight x":            "30m|x",
		"until 23:45":                 "15m|",
		"1h 3 bugs":                   "1h|3 bugs",
		"3d viewer for the map":       "1h|3d viewer for the map",
		"404s on login":               "1h|404s on login",
		"2fa login":                   "1h|2fa login",
		"a m2 build":                  "1h|a m2 build",
		"for 30 failing tests, a fix": "1h|for 30 failing tests, a fix",
		"until the tests pass, fix":   "1h|until the tests pass, fix",
		"retry for 30 seconds":        "1h|retry for 30 seconds",
		`"404 page is broken"`:        "1h|404 page is broken",
		"“2h timer for 3 hours”":      "1h|2h timer for 3 hours",
		`3h 'stop'`:                   "3h|stop",
		`"a" becomes "b"`:             `1h|"a" becomes "b"`,
		`2h "drop the old --json"`:    "2h|drop the old --json",
		"-- 404 page":                 "1h|404 page",
		"add a --verbose flag":        "1h|add a --verbose flag",
		"add support for --json":      "1h|add support for --json",
		"stop the leak":               "1h|stop the leak",
		"extend the parser":           "1h|extend the parser",
		"report generator crashes":    "1h|report generator crashes",
		"export":                      "1h|export",
	} {
		got, err := ParseCommand(args, evening)
		if err != nil || got.Verb != Start || got.Notice != "" || got.NoPhone || Span(got.Budget)+"|"+got.Task != want {
			t.Errorf("%q gives %+v, %v; want %q", args, got, err, want)
		}
	}
}

func TestTheReplySaysHowDoubtfulWordsWereRead(t *testing.T) {
	for args, want := range map[string][]string{
		"404 page is broken":   {"6h44m|page is broken", `"404" was read as the duration, 404 minutes`, `/hwip-auto "404 page is broken"`},
		"2 failing tests":      {"10m|failing tests", "2 minutes", `"2 failing tests"`, "this one lasts 10m."},
		"30 2h jobs":           {"30m|2h jobs", `"30 2h jobs"`},
		"fix x for 2 hours":    {"2h|fix x for 2 hours", `"for 2 hours" was read as the duration`, "in quotes"},
		"fix x overnight":      {"8h|fix x overnight", "overnight"},
		"until 9am":            {"8h|", "this one lasts 8h."},
		"0":                    {"10m|", "this one lasts 10m."},
		"3d":                   {"8h|", "this one lasts 8h."},
		"99999999999999999999": {"8h|", "this one lasts 8h."},
	} {
		got, err := ParseCommand(args, evening)
		if err != nil || Span(got.Budget)+"|"+got.Task != want[0] {
			t.Errorf("%q gives %+v, %v", args, got, err)
		}
		for _, part := range want[1:] {
			if !strings.Contains(got.Notice, part) {
				t.Errorf("%q: %q is not in %q", args, part, got.Notice)
			}
		}
	}
}

func TestAFlagStandsBeforeOrAfterTheTask(t *testing.T) {
	for _, args := range []string{"--no-phone 2h fix x", "2h --no-phone fix x", "2h fix x --no-phone", "—no-phone for 2 hours fix x", `2h "fix x" --NO-PHONE`} {
		if got, err := ParseCommand(args, evening); err != nil || got != (Command{Verb: Start, Budget: 2 * time.Hour, Task: "fix x", NoPhone: true}) {
			t.Errorf("%q gives %+v, %v", args, got, err)
		}
	}
}

func TestVerbs(t *testing.T) {
	for args, want := range map[string]string{
		"STOP": "stop 0m", "Stop now": "stop 0m", "stop.": "stop 0m", "stop the run 🛑": "stop 0m", "stop all": "stop all 0m",
		"status?": "status 0m", "--status": "status 0m", "report please": "report 0m", "--help": "help 0m", "-h": "help 0m", "--no-phone stop": "stop 0m",
		"please stop": "stop 0m", "show me the report": "report 0m", "status of the run": "status 0m",
		"extend": "extend 30m", "extend +1h": "extend 1h", "extend 1 hour": "extend 1h", "Extend by 30 min": "extend 30m",
		"extend the run by an hour": "extend 1h", "extend 45 more minutes": "extend 45m",
	} {
		if got, err := ParseCommand(args, evening); err != nil || string(got.Verb)+" "+Span(got.Budget) != want {
			t.Errorf("%q gives %+v, %v", args, got, err)
		}
	}
}

func TestWhatNeverStartsARun(t *testing.T) {
	for args, want := range map[string]string{
		"stat": "/hwip-auto status", "statsu": "/hwip-auto status", "status --json": "/hwip-auto status", "sotp now": "/hwip-auto stop",
		"stop shop": "in quotes", "report 2": "/hwip-auto report", "extend to 7am": "not a duration",
		"cancel": "/hwip-auto stop", "reprot": "/hwip-auto report", "extnd 1h": "/hwip-auto extend",
		"--nophone 2h x": "--no-phone", "2h --dry-run x": "not a flag", "2h x --no-fone": "--no-phone", "fix the tests --dry-run": "in quotes", "-n 2h x": "not a flag",
		"--no-phone=no x": "no value", "2h x --escalate": "needs a value", "--escalate= 2h x": "needs a gear",
		"-5m x": "not a duration", "1:30": "not a duration", "30m1h": "not a duration", "1,5h": "not a duration", "for 1:30 x": "not a duration",
		"until 25:00 x": "not a time", "until morning x": "not a time", "extend 0": "not a duration", "extend 5x": "not a duration", "extend until 7am": "not a duration",
		strings.Repeat("x", maxTask+1): "longer than",
	} {
		if got, err := ParseCommand(args, evening); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gives %+v, %v; want an error with %q", args, got, err, want)
		}
	}
}

func FuzzParseCommand(f *testing.F) {
	for _, seed := range []string{"2h x", "1h30m", "1e9", "extend 5", "1.2.3h", "90 minutes", "\xff", `"`, "--", "until 0 x x --no-phone", ". , for"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, args string) {
		c, err := ParseCommand(args, evening)
		if err != nil || c.Verb != Start {
			return
		}
		if c.Budget < MinBudget || c.Budget > MaxBudget {
			t.Errorf("%q gives a budget of %v", args, c.Budget)
		}
		if !strings.Contains(args, c.Task) {
			t.Errorf("%q gives the task %q", args, c.Task)
		}
	})
}

func TestEndsRun(t *testing.T) {
	for _, words := range []string{"stop", " Done! ", "EXIT.", "ok, please stop now", "stop the run", "stop 🛑", "Done 👍", "“stop”", "🛑", "⛔️", "we’re done", "*stop*"} {
		if !EndsRun(words) || StopsAll(words) {
			t.Errorf("%q must end one run", words)
		}
	}
	for _, words := range []string{"", "ok", "👍", "don't stop", "stop using mocks", "done?", "when done, exit", "nonstop", "stop 2"} {
		if EndsRun(words) {
			t.Errorf("%q ends the run", words)
		}
	}
	for words, want := range map[string]bool{"stop all": true, "Stop everything!": true, "stop all runs 🛑": true, "all done": false, "stop all logging": false} {
		if StopsAll(words) != want {
			t.Errorf("StopsAll(%q) = %v", words, !want)
		}
	}
}

func TestConsentOf(t *testing.T) {
	for want, answers := range map[Consent][]string{
		Declines: {"no", "No!", "nope 👎", "👎", "don't start", "Don’t start it", "do not start", "no thanks", "never mind", "no, don't start"},
		Waits:    {"wait", "Wait...", "wait a sec ✋", "hold on", "not yet", "later", "no, use Postgres", "No - only the parser", "wait until I'm home", "no wait", "don't start before lunch", "wait?"},
		Agrees:   {"yes", "ok", "Go ahead!", "start", "do it", "👍"},
		Amends:   {"no new packages", "don't touch the docs", "yes, but no pushes", "start with the parser", "leave the docs alone", "never use mocks"},
	} {
		for _, words := range answers {
			if got := ConsentOf(words); got != want {
				t.Errorf("ConsentOf(%q) = %d, want %d", words, got, want)
			}
		}
	}
}
