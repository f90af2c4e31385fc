package auto

import (
	"strings"
	"testing"
	"time"

	"marchas/internal/sys/money"
)

func TestTheBudgetFlag(t *testing.T) {
	for _, args := range []string{"--budget 20 2h fix it", "2h --budget=$20 fix it", "2h fix it --Budget 20,00", "—budget 20 2h fix it"} {
		if c, err := ParseCommand(args, time.Now()); err != nil || c.Dollars != 20*money.One || c.Budget != 2*time.Hour || c.Task != "fix it" {
			t.Errorf("%q: got %+v, %v", args, c, err)
		}
	}
	for _, args := range []string{"--budget", "--budget 0 fix it", "--budget -1 fix it", "--budget NaN", "--budget=Inf", "--budget 2h fix it", "--budget fix it"} {
		if c, err := ParseCommand(args, time.Now()); err == nil || !strings.Contains(err.Error(), "--budget") {
			t.Errorf("%q: got %+v, %v", args, c, err)
		}
	}
}

func TestASpentBudgetWrapsTheRunUp(t *testing.T) {
	now := time.Now()
	r := New("id", "s", "p", "root", now, 2*time.Hour)
	r.Stage, r.Units = Working, []Unit{{Commit: "abcdef123"}}
	r.SetBudget(12 * money.One)
	holds := func(text, part string) {
		t.Helper()
		if !strings.Contains(text, part) {
			t.Errorf("want %q in %q", part, text)
		}
	}
	if r.AddCost(now, money.Of(11.99), false); r.WrappingUp(now) {
		t.Fatal("it wraps up with money left")
	}
	for _, shown := range []string{r.TakeHeartbeat(now), r.Band(now), r.Status(now), r.Report(now, false)} {
		holds(shown, "$11.99 of $12.00")
	}
	r.AddCost(now, money.Of(0.01), false)
	holds(r.Next(now), "its budget of $12.00 is spent. Only wrap-up may run")
	if r.Overdue(now) || !r.Overdue(now.Add(Grace)) {
		t.Error("the model does not get the deadline's grace")
	}
	r.AddCost(now, money.One, true)
	holds(r.Report(now, false), "$13.00 + unpriced of $12.00, at list prices; another 30m would allow $3.00 more")

	r.Extend(now, Extension)
	if r.AddCost(now, money.One, false); r.WrappingUp(now) || r.Spending.Budget != 16*money.One {
		t.Errorf("after an extension: %+v", r.Spending)
	}
	if r.CutOff(now, "today's budget is reached"); !r.Overdue(now) {
		t.Error("a run that gets no more requests waits for the model")
	}
}
