package auto

import (
	"strings"
	"testing"
	"time"
)

func TestGreenTip(t *testing.T) {
	green, red := Unit{Title: "a", Commit: "c1"}, Unit{Title: "b", Skipped: "red", Ref: "refs/saved"}
	empty, checks := Unit{Title: "c", Skipped: "unfinished at wrap-up"}, []string{"make test"}
	for name, test := range map[string]struct {
		run         Run
		tip, whyNot string
	}{
		"green":                  {Run{Verifier: checks, Units: []Unit{green}}, "c1", ""},
		"green after a red":      {Run{Verifier: checks, Units: []Unit{red, green}}, "c1", ""},
		"a last unit of nothing": {Run{Verifier: checks, Units: []Unit{green, empty}}, "c1", ""},
		"red at the end":         {Run{Verifier: checks, Units: []Unit{green, red}}, "", "last unit, b"},
		"still open":             {Run{Verifier: checks, Units: []Unit{green, {Title: "d"}}}, "", "last unit, d"},
		"no work":                {Run{Verifier: checks}, "", "committed nothing"},
		"no verifier":            {Run{Units: []Unit{green}}, "", "no verifier"},
		"stopped":                {Run{Verifier: checks, Units: []Unit{green}, Stopped: time.Unix(1, 0)}, "", "cut short"},
		"died":                   {Run{Verifier: checks, Units: []Unit{green}, Reason: Died}, "", "cut short"},
	} {
		if tip, whyNot := test.run.GreenTip(); tip != test.tip || !strings.Contains(whyNot, test.whyNot) {
			t.Errorf("%s: got %q, %q", name, tip, whyNot)
		}
	}
}
