// Package view works out what a host shows of a session: the band, the keys and the completions.
package view

import (
	"cmp"
	"fmt"
	"strings"

	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/sys/text"
)

// BandLine is the band without its colours.
func BandLine(d *decision.Decision) string {
	var parts []string
	for _, span := range Band(d) {
		parts = append(parts, span.Text)
	}
	return strings.Join(parts, " · ")
}

// Band is the line above the prompt that says what is in force. It is empty if the config turns it off.
func Band(d *decision.Decision) []event.Span {
	settings, record := d.Facts.Settings(), &d.Record
	band := []event.Span{}
	if !settings.User.Band {
		return band
	}
	add := func(words, color string) { band = append(band, event.Span{Text: words, Color: color}) }

	g, request := gearhook.Gear(d), gearhook.Request(d)
	if settings.GearsOff() == "" {
		add("gear "+g.Name, cmp.Or(g.Color, "cyan"))
		if gearhook.PostureLost(d) {
			add("posture lost: repeat /marcha "+g.Name, "error")
		}
	}
	gearHasBounds := g.Min != "" || g.Max != ""
	switch sent := g.Effort(request); {
	case sent != request.Session && request.Session != "":
		add(fmt.Sprintf("effort %s (session %s)", sent, request.Session), "")
	case request.Manual && request.Agent == "" && gearHasBounds:
		add("effort set by hand", "")
	}
	if record.Agent != "" {
		add("agent "+text.Line(record.Agent), "text")
	}
	if record.Active.Model != "" {
		add("model "+text.Line(record.Active.Model), "")
	}
	if record.Active.ReadOnly {
		add("read-only", "warning")
	}
	if record.Blocked != "" {
		add("no tool runs until you choose with /agent", "error")
	}
	return band
}
