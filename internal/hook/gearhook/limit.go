package gearhook

import (
	"slices"
	"strings"

	"marchas/internal/agent"
	"marchas/internal/hook/decision"
)

// ShiftDown makes a budget's shift to the gear of that name, and says what comes of it.
// A session that is in a cheaper gear keeps that one, since a limit must not raise the spending.
func ShiftDown(d *decision.Decision, name string) string {
	outcome := "The session goes on in gear " + name + "."
	if present := d.Record.Name(); isCheaper(d, present, name) {
		name, outcome = present, "The session stays in gear "+present+", which is cheaper than "+name+"."
	}
	d.Record.Shift(name)
	d.Record.ShiftedMidTurn = true
	d.Record.Touch(d.Now)
	if attempt := d.Record.Loans.Attempt; attempt != "" {
		return outcome + " The run's present attempt stays in " + attempt + "."
	}
	sentences := []string{outcome, Idle(d), modelNote(d)}
	return strings.Join(slices.DeleteFunc(sentences, func(s string) bool { return s == "" }), " ")
}

// isCheaper reports whether one gear is known to cost less than another: by its model, or on the same one by its cap.
func isCheaper(d *decision.Decision, one, other string) bool {
	modelIn := func(name string) string {
		tried := *d
		tried.Record.Shift(name)
		tried.Record.Loans.Attempt = ""
		return NextModel(&tried)
	}
	if model, otherModel := modelIn(one), modelIn(other); !sameModel(model, otherModel) {
		return agent.Cheaper(model, otherModel)
	}
	gears := d.Facts.Settings().Gears
	limit, otherLimit := gears.Get(one).Max, gears.Get(other).Max
	return limit != "" && (otherLimit == "" || limit.Below(otherLimit))
}
