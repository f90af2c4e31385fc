// Package view works out what a host shows of a session: the band, the keys and the completions.
package view

import (
	"cmp"
	"fmt"
	"strings"

	"marchas/internal/gear"
	"marchas/internal/hook/budgethook"
	"marchas/internal/hook/decision"
	"marchas/internal/hook/event"
	"marchas/internal/hook/gearhook"
	"marchas/internal/sys/text"
)

// BandLine is the band without its colours.
func BandLine(d *decision.Decision) string {
	var parts []string
	for _, span := range Band(d, gearhook.Request(d)) {
		parts = append(parts, span.Text)
	}
	return strings.Join(parts, " · ")
}

// Band is the line above the prompt that says what is in force. It is empty if the config turns it off.
func Band(d *decision.Decision, request gear.Request) []event.Span {
	settings, record := d.Facts.Settings(), &d.Record
	band := []event.Span{}
	if !settings.User.Band {
		return band
	}
	add := func(words, color string) { band = append(band, event.Span{Text: words, Color: color}) }

	g := gearhook.Gear(d)
	if settings.GearsOff() == "" {
		add("gear "+g.Name+gearhook.LoanSpan(d), cmp.Or(g.Color, "cyan"))
		if gearhook.PostureLost(d) {
			add("posture lost: repeat /marcha "+g.Name, "error")
		}
	}
	chooser := "session"
	if record.Virtual {
		chooser = "router"
	}
	switch sent := g.Effort(request); {
	case sent != request.Session && request.Session != "":
		add(fmt.Sprintf("effort %s (%s %s)", sent, chooser, request.Session), "")
	case request.Manual && request.Agent == "" && g.BoundsEffort():
		add("effort set by hand", "")
	}
	if record.Agent != "" {
		add("agent "+text.Line(record.Agent), "text")
	}
	if model := cmp.Or(record.Active.Model, gearhook.Model(d)); model != "" {
		add("model "+text.Line(model), "")
	}
	if record.Active.ReadOnly {
		add("read-only", "warning")
	}
	if record.Blocked != "" {
		add("no tool runs until you choose with /agent", "error")
	}
	return append(band, budgethook.Band(d)...)
}
