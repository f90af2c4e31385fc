package auto

import (
	"strings"
	"testing"
	"time"

	"marchas/internal/host/tool"
	"marchas/internal/phone"
)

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
