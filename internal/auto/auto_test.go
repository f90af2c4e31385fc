package auto

import (
	"strings"
	"testing"
	"time"

	"marchas/internal/host/tool"
	"marchas/internal/phone"
)

func TestParseRequest(t *testing.T) {
	const m = time.Minute
	for args, want := range map[string]Command{
		"":                     {Start, 60 * m, "", ""},
		"2h fix the tests":     {Start, 120 * m, "fix the tests", ""},
		" 90M\tx ":             {Start, 90 * m, "x", ""},
		"1h30m":                {Start, 90 * m, "", ""},
		"1h 30m x":             {Start, 90 * m, "x", ""},
		"1.5h":                 {Start, 90 * m, "", ""},
		"2 hours x":            {Start, 120 * m, "x", ""},
		"45 x":                 {Start, 45 * m, "x", ""},
		"1h 3 bugs":            {Start, 60 * m, "3 bugs", ""},
		"30 2h jobs":           {Start, 30 * m, "2h jobs", ""},
		"2fa login":            {Start, 60 * m, "2fa login", ""},
		"10m":                  {Start, 10 * m, "", ""},
		"8h":                   {Start, 480 * m, "", ""},
		"0":                    {Start, 10 * m, "", "10m."},
		"9m x":                 {Start, 10 * m, "x", "10m."},
		"99999999999999999999": {Start, 480 * m, "", "8h."},
		"stop the leak":        {Start, 60 * m, "stop the leak", ""},
		"extend the parser":    {Start, 60 * m, "extend the parser", ""},
		"STOP":                 {Verb: StopRun},
		"status":               {Verb: ShowStatus},
		"extend":               {Verb: ExtendRun, Budget: 30 * m},
		"extend +1h":           {Verb: ExtendRun, Budget: 60 * m},
	} {
		got, err := ParseCommand(args)
		got.Notice = got.Notice[strings.LastIndexByte(got.Notice, ' ')+1:]
		if err != nil || got != want {
			t.Errorf("ParseCommand(%q) = %+v, %v; want %+v", args, got, err, want)
		}
	}
	for _, args := range []string{"-5m x", "1:30", "30m1h", "1,5h", "extend 0", "extend 5x", strings.Repeat("x", maxTask+1)} {
		if got, err := ParseCommand(args); err == nil {
			t.Errorf("ParseCommand(%.20q) = %+v, want an error", args, got)
		}
	}
}

func FuzzParseRequest(f *testing.F) {
	for _, seed := range []string{"2h x", "1h30m", "1e9", "extend 5", "1.2.3h", "90 minutes", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, args string) {
		req, err := ParseCommand(args)
		if err != nil || req.Verb != Start {
			return
		}
		if again, _ := ParseDuration(Span(req.Budget)); req.Budget < MinBudget || req.Budget > MaxBudget || again != req.Budget {
			t.Errorf("%q gives a budget of %v", args, req.Budget)
		}
		if !strings.HasSuffix(strings.TrimSpace(args), req.Task) {
			t.Errorf("%q gives the task %q", args, req.Task)
		}
	})
}

func TestEndsRun(t *testing.T) {
	for words, want := range map[string]bool{
		"stop": true, " Done! ": true, "EXIT.": true, "ok, please stop now": true, "stop the run": true,
		"": false, "ok": false, "don't stop": false, "stop using mocks": false, "done?": false, "when done, exit": false, "nonstop": false,
	} {
		if EndsRun(words) != want {
			t.Errorf("EndsRun(%q) = %v", words, !want)
		}
	}
}

// Whatever is typed or texted, only a choice's own number or label picks it, and words never grant or add time.
func FuzzReply(f *testing.F) {
	for _, seed := range []string{"1", "approve", "yes", "stop", "01", "\x1b[2J", "extend"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, words string) {
		q := Question{Choices: []phone.Action{{ID: ActApprove, Label: "Allow"}, {ID: ActSkip, Label: "Deny"}}}
		q.Reply(words)
		if line := strings.TrimSpace(words); q.Answer.Chose(ActApprove) != (line == "1" || strings.EqualFold(line, "allow")) {
			t.Errorf("%q gives %+v", words, q.Answer)
		}
		r := started(time.Hour)
		r.Texted(noon, words)
		r.Block(words)
		r.Skip(words, words)
		r.Task = words
		r.Open(words)
		if r.Grants != nil || r.Left(noon) != time.Hour || strings.ContainsAny(r.Report(noon, false)+r.Status(noon)+r.Band(noon), "\x1b\r\a") {
			t.Errorf("%q leaves %+v", words, r)
		}
	})
}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func started(budget time.Duration) *Run {
	r := New("id", "s", "/p", "/p", noon, budget)
	r.Stage = Working
	return &r
}

func TestMargin(t *testing.T) {
	for budget, want := range map[time.Duration]time.Duration{10: 5, 50: 5, 60: 6, 480: 48} {
		if got := started(budget * time.Minute).Margin(); got != want*time.Minute {
			t.Errorf("the margin of %dm is %v", budget, got)
		}
	}
}

func TestStopStartsItsOwnGrace(t *testing.T) {
	r := started(time.Hour)
	r.Stop(noon, "asked")
	r.Stop(noon.Add(time.Minute), "asked again")
	if !r.WrappingUp(noon) || r.Overdue(noon.Add(Grace-time.Second)) || !r.Overdue(noon.Add(Grace)) || r.Reason != "asked" {
		t.Errorf("%+v", r)
	}
}

func TestSteeringReachesEachAgentOnce(t *testing.T) {
	r := started(time.Hour)
	r.Texted(noon, "go left")
	for i, agent := range []string{"sub", "sub", "", ""} {
		if got := strings.Contains(r.TakeSteering(agent), "go left"); got != (i%2 == 0) {
			t.Errorf("reading %d, by %q: %v", i, agent, got)
		}
	}
}

func TestAGrantIsExactAndSpentOnce(t *testing.T) {
	r := started(time.Hour)
	r.Grant("git push")
	for i, key := range []string{"git push -f", "git push", "git push"} {
		ruling, _ := r.Rule(noon, Act{Call: tool.Bash(key), Key: key, NeedsGrant: "it pushes"})
		if want := []tool.Decision{tool.Deny, tool.Pass, tool.Deny}[i]; ruling.Decision != want {
			t.Errorf("call %d: %+v", i, ruling)
		}
	}
}
