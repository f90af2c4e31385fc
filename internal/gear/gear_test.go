package gear

import (
	"strings"
	"testing"

	"marchas/internal/host/effort"
)

func levels(names string) []effort.Level {
	var list []effort.Level
	for name := range strings.FieldsSeq(names) {
		list = append(list, effort.Level(name))
	}
	return list
}

func TestEffort(t *testing.T) {
	const every = "off minimal low medium high xhigh max"
	set := BuiltIn().With(Gear{Name: "steady", Min: effort.Medium, Max: effort.High})
	for _, row := range []struct {
		gear, levels   string
		session, agent effort.Level
		manual         bool
		want           effort.Level
	}{
		{Lazy, every, "max", "", false, "medium"},
		{Lazy, every, "off", "", false, "off"},
		{Lazy, "off low high", "high", "", false, "low"},
		{Lazy, "high max", "max", "", false, "max"}, // a cap never rounds up
		{Medium, every, "minimal", "", false, "minimal"},
		{Proactive, every, "off", "", false, "xhigh"},
		{Proactive, every, "max", "", false, "max"},
		{Proactive, "low high max", "low", "", false, "high"},
		{Proactive, "low high max", "high", "", false, "high"},
		{Proactive, "off", "off", "", false, "off"},
		{"steady", "low high max", "low", "", false, "high"},
		{Lazy, every, "max", "", true, "max"},
		{Lazy, every, "max", "high", true, "medium"},
		{Medium, "low medium high", "high", "off", false, "low"},
		{Medium, "off low high", "high", "minimal", false, "low"},
		{Medium, "low high max", "low", "xhigh", false, "high"},
		{Lazy, every, "", "", false, ""},
	} {
		got := set.Get(row.gear).Effort(Request{Session: row.session, Agent: row.agent, Manual: row.manual, Levels: levels(row.levels)})
		if got != row.want {
			t.Errorf("%+v: got %q", row, got)
		}
	}
}

func TestANewBoundDisplacesOneThatItCrosses(t *testing.T) {
	set := BuiltIn().With(Gear{Name: Lazy, Min: effort.High}).With(Gear{Name: Proactive, Max: effort.High})
	if got := set.Get(Lazy).Bounds() + "; " + set.Get(Proactive).Bounds(); got != "min effort: high; max effort: high" {
		t.Error(got)
	}
}
